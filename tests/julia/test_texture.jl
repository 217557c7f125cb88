# Interpolation reproduces a linear function, so every expected value is a formula.
ramp(x, y, z) = x + 10y + 100z
const VOLUME = Float32[ramp(x, y, z) for x in 1:5, y in 1:6, z in 1:7]
const SHEAR, SHIFT = [0.5 0.25 0; 0 0.5 0.25; 0.25 0 1], [0.5, 1.0, 0.25]
const SHEARED = [ramp(SHEAR * [x, y, z] + SHIFT...) for x in 1:4, y in 1:3, z in 1:2]

test("a quarter turn through a texture is rotl90 of each slice") do
    Texture(VOLUME; filter=:linear) do texture
        turned = resample(texture, [0 1 0; -1 0 0; 0 0 1], [0, 7, 0]; output_shape=(6, 5, 7))
        @test Array(turned) == mapslices(rotl90, VOLUME; dims=(1, 2))
    end
end

test("resampling takes Julia's indices, in each form of matrix") do
    texture = Texture(VOLUME; filter=:linear)
    @test Array(resample(texture, SHEAR, SHIFT; output_shape=(4, 3, 2))) == SHEARED
    @test resample!(zeros(Float32, 4, 3, 2), texture, [SHEAR SHIFT; 0 0 0 1]) == SHEARED
    @test resample(texture, I) == VOLUME
    @test resample(texture, [1, 2, 3]; output_shape=(5, 3, 2)) == VOLUME[:, 2:2:6, 3:3:6]
    @refuses resample(texture, ones(2, 2)) GSH_SHAPE_MISMATCH "(3, 3)"
    @refuses resample(texture, [SHEAR SHIFT], 1) GSH_INVALID_ARGUMENT "its own offset"
    @refuses resample(texture, I, NaN) GSH_INVALID_ARGUMENT "finite"
end

test("a fetch at (x, y, z) reads data[x, y, z], with an address mode for each axis") do
    texture = Texture(VOLUME; address=(:border, :clamp, :clamp), border=-1)
    @test sample(texture, [(1.5, 3.5, 5.5), (9, 0.5, 0.5), (0.5, 0.5, 99)]) ==
          [VOLUME[2, 4, 6], -1, VOLUME[1, 1, 7]]
    values = sample(texture, upload(Float32[0.5 4.5; 1.5 0.5; 2.5 0.5]))
    @test values isa Buffer && values == [VOLUME[1, 2, 3], VOLUME[5, 1, 1]]
    @test sample(Texture(Float32[2, 4]; filter=:linear), 0.5:0.5:1.5) == [2, 3, 4]
    @test isempty(sample(texture, zeros(3, 0)))
    @refuses sample(texture, zeros(5, 3)) GSH_SHAPE_MISMATCH "takes (3, n)"
    @refuses Texture(VOLUME; filter=:cubic) GSH_INVALID_ARGUMENT ":linear"
    @refuses Texture(VOLUME; address=:wrap) GSH_INVALID_ARGUMENT "normalized"
end

test("channels are the first axis, and layers the last") do
    colours = reshape(Float32.(1:24), 2, 3, 4)
    texture = Texture(colours; channels=2, address=:border, border=(-1, -2))
    @test sample(texture, [(2.5, 1.5), (-5, 0)]) == [colours[:, 3, 2] [-1, -2]]
    @test resample(texture, [0 1; 1 0]; output_shape=(4, 3)) == permutedims(colours, (1, 3, 2))
    layers = Texture(VOLUME; kind=:layered, filter=:linear)
    @test sample(layers, [(1, 0.5, 2)]) == [ramp(1.5, 1, 3)]
    @refuses resample(layers, I) GSH_NOT_SUPPORTED "layer"
end

test("a shared texture reads a pitched buffer in place") do
    image = upload(VOLUME[:, :, 1]; pitched=true)
    texture = Texture(image; share=true)
    image[4, 2] = -3
    @test sample(texture, [(3.5, 1.5), (4.5, 5.5)]) == [-3, VOLUME[5, 6, 1]]
    @refuses Texture(VOLUME[:, :, 1]; share=true) GSH_INVALID_ARGUMENT "host"
end

test("a TextureArray is written and read in regions counted from 1") do
    array, expected = TextureArray(VOLUME), copy(VOLUME)
    copyto!(array, zeros(2, 1, 3); origin=(2, 6, 4))
    expected[2:3, 6, 4:6] .= 0
    @test Array(TextureArray(Texture(array))) == expected
    @test copyto!(zeros(1, 2, 1), array; origin=(5, 1, 7)) == VOLUME[5:5, 1:2, 7:7]
    @test_throws BoundsError copyto!(array, zeros(2, 1, 1); origin=(5, 1, 1))
    @refuses Surface(array) GSH_READ_ONLY
end

test("exact resampling counts from 1, on the host and on the device") do
    @test affine_transform(VOLUME, SHEAR, SHIFT; output_shape=(4, 3, 2), order=1) == SHEARED
    @test Array(affine_transform(upload(VOLUME), I)) ≈ VOLUME
    @test affine_transform([1.0, 2, 3], I, 1; order=0, cval=9) == [2, 3, 9]
    @test affine_transform([1.0, 2, 3], I, 1; order=0, mode=:grid_wrap) == [2, 3, 1]
    @test affine_transform!(zeros(Float32, 2), VOLUME, reshape([1, 2, 3], 3, 1); order=0) ==
          [ramp(1, 2, 3), ramp(2, 4, 6)]
    points, expected = [1 1 1; 2.5 6 3.25], [ramp(1, 1, 1), ramp(2.5, 6, 3.25)]
    @test map_coordinates(VOLUME, points; order=1) == expected
    @test Array(map_coordinates(VOLUME, upload(points); order=1)) == expected
    @refuses map_coordinates(VOLUME, points') GSH_SHAPE_MISMATCH "(n, 3)"
end

test("resampling takes SciPy's keywords and names") do
    a = [1.0, 2, 3, 4]
    moved(mode) = affine_transform(a, [1]; offset=1, output_shape=[4], order=0, mode)
    @test moved("grid-wrap") == moved(:grid_wrap) == [2, 3, 4, 1]
    @test moved("grid-mirror") == [2, 3, 4, 4]
    @test Texture(t -> Array(resample(t, [1]; offset=-1)), a) == [1, 1, 2, 3]
end

test("labels and cval keep 64 bits, and a border that cannot is refused") do
    label = 2^60 + 1
    @test affine_transform([0, label], I, 1; order=0, cval=-label) == [label, -label]
    @refuses Texture([label]; address=:border, border=label) GSH_OUT_OF_RANGE "53 significant"
end

test("a homogeneous matrix may have rounding in its last row, but no perspective") do
    a = [1.0, 2, 3]
    @test affine_transform(a, [1 1; 1e-17 1]; order=0) == [2, 3, 0]
    @test Array(resample(Texture(a), [1 1; 1e-17 1])) == [2, 3, 3]
    @refuses affine_transform(a, [1 1; 1e-3 1]) GSH_INVALID_ARGUMENT "last row"
end
