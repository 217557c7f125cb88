# The cases of tests/rules.txt that need a GPU as the default device.

const PLACES = Dict("gpu" => DEV, "cpu" => device("cpu"), "none" => nothing, "host" => nothing)

put(word, values) = word == "host" ? values : upload(values; device=PLACES[word])
stream_on(word) = word == "none" ? nothing : Stream(PLACES[word])

test("work runs where all that it names is") do
    for (source, target, asked, owner, expected) in cases("place")
        data, out, stream = put(source, [1.0, 2, 3]), put(target, zeros(3)), stream_on(owner)
        work() = affine_transform!(out, data, [0.5]; device=PLACES[asked], stream)
        if haskey(PLACES, expected)
            work()
            # The prefilter takes memory from the device that does the work.
            set_memory_limit!(PLACES[expected], 1)
            @test gives(work, "GSH_OUT_OF_MEMORY")
            set_memory_limit!(PLACES[expected], nothing)
        else
            @test gives(work, expected)
        end
    end
end

test("a copy is the work of a GPU that takes part") do
    for (source, target, owner, expected) in cases("copy")
        work() = copyto!(put(target, zeros(3)), put(source, [1.0, 2, 3]); stream=stream_on(owner))
        @test expected == "GSH_OK" ? work() == [1, 2, 3] : gives(work, expected)
    end
end
