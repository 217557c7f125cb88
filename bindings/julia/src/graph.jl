# Graphs: launches, copies, fills and formulas that are recorded once and replayed in one call.

"""
    Graph(device=device())

A list of steps, from `push!(graph, launch)`, `add_copy!`, `add_fill!` and `add_formula!`. Adding a
step runs nothing, and keeps what it names alive. `graph(; stream)` queues them all; it then takes
no more.
"""
struct Graph <: Resource
    handle::Handle
    device::Device
end

function Graph(given::Union{Nothing,Device}=nothing; device=given)
    dev = find_device(device)
    return Graph(create(gsh_graph, gsh_graph_release, gsh_graph_create, dev), dev)
end

(graph::Graph)(; stream=nothing) = call(gsh_graph_run, queue_for(stream, nothing, graph), graph)

Base.push!(graph::Graph, launch::Launch) = (call(gsh_graph_add_launch, graph, launch); graph)

"Adds a copy between Buffers of the same size and element type."
function add_copy!(graph::Graph, target::Buffer, source::Buffer)
    check_sizes(target, source)
    call(gsh_graph_add_copy, graph, input(target), input(source))
    return graph
end

"Adds a step that sets every element of a Buffer."
function add_fill!(graph::Graph, target::Buffer{T}, value) where {T}
    call(gsh_graph_add_fill, graph, input(target), c_element(T, value))
    return graph
end

"Adds `evaluate!(out, text; operands...)` as a step. Numbers keep the values that they have now."
function add_formula!(graph::Graph, out::Buffer, text::AbstractString; operands...)
    call(gsh_graph_add_formula, graph, c_formula(text, Operands(operands))..., input(out))
    return graph
end
