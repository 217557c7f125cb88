const MODULE = compile("""
    #include "factor.h"
    struct pair { int count; double weight; };
    __constant__ float table[2][3];
    __global__ void axpy(float *y, const float *x, float a, int n) {
        int i = blockIdx.x * blockDim.x + threadIdx.x;
        if (i < n) y[i] += a * x[i];
    }
    __global__ void echo(double *out, pair p, int2 v, unsigned long long u, double d,
                         const int *maybe) {
        out[0] = p.count * p.weight; out[1] = v.y; out[2] = u; out[3] = d;
        out[4] = maybe ? *maybe : -1;
        out[5] = FACTOR * OFFSET + table[1][0];
    }
    __global__ void twice(cudaSurfaceObject_t out, cudaTextureObject_t in) {
        int x = threadIdx.x, y = threadIdx.y;
        surf2Dwrite(2 * tex2D<float>(in, x + 0.5f, y + 0.5f), out, 4 * x, y);
    }
    """; options="-DOFFSET=7", headers=["factor.h" => "#define FACTOR 100"])
const AXPY = kernel(MODULE, "axpy")

test("a kernel compiles, describes itself and runs on views") do
    @test kernels(MODULE) == ["axpy", "echo", "twice"]
    @test repr(AXPY) == "Kernel(axpy(float *, const float *, float, int), on $(DEV.id))"
    @test properties(AXPY)[:max_block_threads] == 1024
    y, x = zeros(DEV, Float32, 3, 2), upload(Float32, 1:3)
    AXPY(view(y, :, 2), x, 2.0, 3; threads=3)
    AXPY(y, x, 0.5f0, Int32(2); grid=1, block=32)
    @test y == [0.5 2; 1 4; 0 6]
end

test("structs, tuples, large numbers, nothing and variables reach a kernel") do
    out, table = zeros(DEV, Float64, 6), variable(MODULE, :table)
    copyto!(table, [1 4; 2 5; 3 6])
    kernel(MODULE, :echo)(out, (count=Int32(3), weight=0.5), (8, 9), big(2)^63, π, nothing;
                          threads=1)
    @test out == [1.5, 9, 2.0^63, Float64(π), -1, 704]
end

test("a kernel's x is the first axis of a texture and of a surface") do
    image = Float32[1 2 3; 4 5 6]
    out = TextureArray{Float32}(undef, 2, 3; writable=true)
    kernel(MODULE, "twice")(Surface(out), Texture(image); grid=1, block=size(image))
    @test Array(out) == 2image
end

test("a wrong argument is named by its position and type") do
    y = zeros(DEV, Float32, 4)
    @refuses AXPY(y, upload(ones(4)), 1, 4; threads=4) GSH_TYPE_MISMATCH "2 (const float *)"
    @refuses AXPY(y, ones(Float32, 4), 1, 4; threads=4) GSH_TYPE_MISMATCH "upload it"
    @refuses AXPY(y, y, "1", 4; threads=4) GSH_TYPE_MISMATCH "argument 3 (float): got a String"
    @refuses AXPY(view(y, 1:2:3), y, 1, 2; threads=2) GSH_SHAPE_MISMATCH "not dense"
    @refuses AXPY(y, y, 1, 2.5; threads=4) GSH_TYPE_MISMATCH "argument 4"
    @refuses AXPY(y, y, 1, 2^40; threads=4) GSH_OUT_OF_RANGE "argument 4"
    @refuses AXPY(y, y, 1, 4, 5; threads=4) GSH_INVALID_ARGUMENT "5"
    @refuses AXPY(y, y, 1, 4; grid=(1, 0), block=4) GSH_INVALID_ARGUMENT "at least 1"
    @refuses kernel(MODULE, "axpby") GSH_NOT_FOUND "axpy"
    @refuses load_module(UInt8[1, 2, 3]) GSH_INVALID_IMAGE
    @refuses load_module("no such.fatbin") GSH_NOT_FOUND "no such.fatbin"
    @test y == zeros(4)
end

test("an image that was built ahead of time loads from a path and from bytes") do
    name = native(MODULE) == C_NULL ? "ahead.so" : "ahead.fatbin"
    # A second toolkit's build has no tests of its own.
    builds = dirname(realpath(Raw.library)), joinpath(ROOT, "build")
    path = first(filter(isfile, [joinpath(build, "tests", "c", name) for build in builds]))
    for image in (path, read(path))
        add = kernel(load_module(image), "untyped_add"; types="int *, const int *, int")
        numbers = upload(Int32, 1:3)
        add(numbers, numbers, 10; grid=1, block=3)
        @test numbers == [16, 17, 18]
    end
    @test compile_log(MODULE) == ""
end

test("a bound launch and a graph keep their arguments, counted from 1") do
    y, out = zeros(DEV, Float32, 3), zeros(DEV, Float32, 3)
    step = upload(x -> bind(AXPY, y, x, 1, 3; threads=3), Float32[1, 2, 3])
    step()
    step[3] = 10
    step()
    @test y == [11, 22, 33]
    @refuses (step[0] = 1) GSH_OUT_OF_RANGE "1 to 4"
    Graph() do graph
        add_copy!(push!(add_fill!(graph, y, 1), step), out, y)
        @test out == zeros(3)
        graph()
    end
    @test out == [11, 21, 31]
end

test("a checked module reports a write past a buffer") do
    mod = compile("__global__ void k(float *y) { y[3] = 1; }"; check=true)
    @refuses kernel(mod, :k)(upload(Float32[1, 2, 3]); threads=1) GSH_OVERRUN "kernel \"k\""
    close(mod)
end

test("texture and surface references are bound by name") do
    mod = compile("""
        texture<float, 2> image;
        texture<float> gains;
        surface<void, 2> out;
        __global__ void scale() {
            int x = threadIdx.x, y = threadIdx.y;
            surf2Dwrite(tex1Dfetch(gains, x) * tex2D(image, x, y), out, 4 * x, y);
        }""")
    a, gains = Float32[1 2; 3 4; 5 6], Float32[1, 10, 100]
    result = TextureArray(zero(a); writable=true)
    @refuses bind_texture!(mod, :image, Texture(Float64.(a))) GSH_TYPE_MISMATCH "image"
    bind_texture!(mod, :image, Texture(a))
    bind_texture!(mod, "gains", upload(gains))
    bind_surface!(mod, :out, Surface(result))
    kernel(mod, :scale)(; grid=1, block=(3, 2))
    @test Array(result) == gains .* a
    unbind!(mod, :gains)
    @refuses kernel(mod, :scale)(; grid=1, block=1) GSH_INVALID_ARGUMENT "gains"
    close(mod)
end
