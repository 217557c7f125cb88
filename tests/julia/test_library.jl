test("a library that cannot be loaded is named, with what to do") do
    message = withenv(() -> refusal(Raw.__init__), "GPUSHIM_LIBRARY" => "/no such/libgpushim.so.1")
    @test occursin("cannot load /no such/libgpushim.so.1: GPUSHIM_LIBRARY names it", message)
end

"Runs `f` in a project whose preference `library` is the TOML `value`, with the variable `given`."
function preferring(f, value::String; given=nothing)
    project = mktempdir()
    write(joinpath(project, "Project.toml"), "[deps]\nGPUShim = \"$(Base.PkgId(GPUShim).uuid)\"\n")
    write(joinpath(project, "LocalPreferences.toml"), "[GPUShim]\nlibrary = $value\n")
    pushfirst!(LOAD_PATH, project)
    try
        return withenv(f, "GPUSHIM_LIBRARY" => given)
    finally
        popfirst!(LOAD_PATH)
    end
end

test("the variable comes before the preference, and that before the loader's path") do
    chosen() = first(Raw.choose_library())
    @test preferring(chosen, "'/a b/lib.so'"; given="/c/lib.so") == "/c/lib.so"
    @test preferring(chosen, "'/a b/lib.so'"; given="") == "/a b/lib.so"
    @test preferring(chosen, "'~/lib.so'") == joinpath(homedir(), "lib.so")
    @test preferring(chosen, "'lib.so'") == "lib.so"
    path, advice = preferring(Raw.choose_library, "''")
    @test path == "libgpushim.so.1" && occursin("tools/dev package --url BASE", advice)
end

test("a preference that names no library is refused, with where to correct it") do
    for value in ("'/no such/lib.so'", "'build/lib.so'", "true")
        message = preferring(() -> refusal(Raw.__init__), value)
        @test occursin(strip(value, '\''), message) && occursin("LocalPreferences.toml", message)
    end
end
