# The demo's rotation, and a kernel from source. Prints the library that did the work.

using GPUShim

# A linear filter reproduces a linear ramp, so a formula gives what each voxel must hold.
ramp(i) = 3i[1] + 2i[2] - i[3]
dims = (40, 48, 32)
volume = Float32[ramp(i) for i in CartesianIndices(dims)]

about_x(a) = [1 0 0; 0 cosd(a) -sind(a); 0 sind(a) cosd(a)]
about_y(a) = [cosd(a) 0 sind(a); 0 1 0; -sind(a) 0 cosd(a)]
about_z(a) = [cosd(a) -sind(a) 0; sind(a) cosd(a) 0; 0 0 1]
turn = about_z(10) * about_y(30) * about_x(20)
centre = [(n + 1) / 2 for n in dims]
offset = centre - turn * centre

rotated = Texture(volume; filter=:linear, address=:clamp) do texture
    Array(resample(texture, turn, offset))
end
source_of(i) = clamp.(turn * collect(Tuple(i)) + offset, 1, dims)
expected = [ramp(source_of(i)) for i in CartesianIndices(dims)]
# On each axis the filter's weight can be off by 1/256.
@assert maximum(abs, rotated - expected) <= (3 + 2 + 1) / 256

squares = zeros(device(), Int32, 100)
program = compile("__global__ void square(int *a) { a[threadIdx.x] = threadIdx.x * threadIdx.x; }")
kernel(program, "square")(squares; grid=1, block=100)
@assert squares == (0:99) .^ 2

print(GPUShim.Raw.library)
