include(joinpath(ROOT, "tests", "abi", "julia_surface.jl"))

test("nothing that is pinned has changed") do
    pins = Pins.read_pins()
    @test length(pins) > 400
    @test Pins.find_breaks(pins) == []
end

const TOY = """
module Toy
export Report, grow, shrink
struct Report <: Exception; size::Int; end
grow(a::Vector, by::Integer; options...) = resized(a; options...)
resized(a; fill=0, check::Bool=true) = a
shrink(a) = a
Base.sum(report::Report) = report.size
end
"""

const TOY_PINS = [["export", "shrink"], ["field", "Report", "size"],
                  ["supertype", "Report", "Exception"], ["method", "Tuple{typeof(sum), Report}"],
                  ["method", "Tuple{typeof(grow), Vector, Integer}", "check=true", "fill=0"]]

test("the pins catch a removal or a change, and allow an addition") do
    edits = [(", shrink" => "", "export shrink"), ("shrink(a) = a" => "", "export shrink"),
             ("size::Int" => "count::Int", "field"), (" <: Exception" => "", "supertype"),
             ("Base.sum(" => "total(", "sum"), ("::Integer" => "::Int", "grow"),
             (" fill=0," => "", "grow"), ("fill=0" => "fill=1", "grow"),
             ("fill=0" => "fill=0, needed", "grow"), ("(a; options...)\n" => "(a)\n", "grow"),
             ("fill=0" => "fill=0, more=1", nothing), ("::Integer" => "::Real, more=1", nothing)]
    for (edit, culprit) in edits
        file = joinpath(mktempdir(), "toy.jl")
        write(file, replace(TOY, edit))
        toy = Base.include(Module(), file)
        breaks = @invokelatest Pins.find_breaks(TOY_PINS, toy, [file])
        @test isnothing(culprit) ? isempty(breaks) : occursin(culprit, only(breaks))
    end
end
