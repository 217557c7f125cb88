test("every size, offset and constant is the C compiler's") do
    python = get(ENV, "GPUSHIM_TEST_PYTHON", "python3")
    answers = split.(eachline(`$python $(joinpath(ROOT, "tools", "bindgen", "probe.py"))`))
    expected = Dict(name => parse(Int, value) for (name, value) in answers)
    found = Dict{String,Int}()
    for name in names(Raw)
        value = getfield(Raw, name)
        value isa Integer && (found["$name"] = value)
        value isa DataType && isconcretetype(value) || continue
        found["$name"] = sizeof(value)
        value <: Raw.gsh_handle && continue
        for (index, field) in enumerate(fieldnames(value))
            found["$name.$(rstrip(String(field), '_'))"] = fieldoffset(value, index)
        end
    end
    @test expected["gsh_view.shape"] == 48
    @test isempty(symdiff(found, expected))
end

test("the package has the library's version and all its element types") do
    @test pkgversion(GPUShim) ==
          VersionNumber(Raw.GSH_VERSION_MAJOR, Raw.GSH_VERSION_MINOR, Raw.GSH_VERSION_PATCH)
    nbytes = Ref{Int64}(0)
    for (T, code) in GPUShim.DTYPES
        @test Raw.gsh_dtype_get_size(code, nbytes) == Raw.GSH_OK && nbytes[] == sizeof(T)
        name = T <: Complex ? "complex$(8sizeof(T))" : lowercase(string(T))
        @test GPUShim.read_text(Raw.gsh_dtype_get_name, code) == name
    end
    @test Raw.gsh_dtype_get_size(length(GPUShim.DTYPES) + 1, nbytes) == Raw.GSH_INVALID_ARGUMENT
end

test("every exported name has a docstring, and no method is ambiguous") do
    @test issubset(EXPORTS, binding.var for binding in keys(Docs.meta(GPUShim)))
    @test isempty(detect_ambiguities(GPUShim))
end
