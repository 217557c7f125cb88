# What all operations share: their stream, and how their operands reach C.

"Gives the stream that C chooses for work on the operands, or for a `copy` between them."
function queue_for(stream::Union{Nothing,Stream}, device, operands...; copy::Bool=false)
    asked = isnothing(device) ? nothing : find_device(device)
    named = filter(each -> each isa Union{Resource,Device}, (operands..., stream, asked))
    handles, home = UInt64[each.handle.id for each in named], Ref(gsh_device(0))
    GC.@preserve named call(gsh_stream_choose, handles, length(handles),
                            copy ? GSH_CHOOSE_FOR_COPY : 0, home, C_NULL)
    return isnothing(stream) ? default_stream(Device(home[])) : stream
end

element_type(buffer::Buffer) = eltype(buffer)

"Describes data for C to read. Host data is converted to `T`; a Buffer's type is for C to check."
input(a::AbstractArray, T::Type=element_type(a)) = host_view(readable(T, a))
input(buffer::Buffer, ::Type=Any) =
    Kept(c_view(eltype(buffer), buffer.layout; buffer=gsh_buffer(buffer.handle.id),
                buffer.readonly), buffer)

"Calls `f` with a view through which C writes to `out`, and gives `out`."
writing(f, out::Buffer, ::Stream) = (f(input(out)); out)

function writing(f, out::AbstractArray, queue::Stream)
    # C would wait for the stream too, but out of Ctrl-C's reach.
    wait_until_done(queue)
    dtype_code(eltype(out))
    direct = !isnothing(locate(out))
    target = direct ? out : Array{eltype(out)}(undef, size(out))
    f(host_view(target))
    return direct ? out : copyto!(out, target)
end

"Gives a result for `f` to fill: a Buffer if any of `inputs` is one, and else an Array."
function new_result(f, T::Type, dims::Dims, queue::Stream, inputs...)
    on_device = any(data -> data isa Buffer, inputs)
    count_bytes(T, dims)
    return filling(f, on_device ? Buffer{T}(undef, dims; stream=queue) : Array{T}(undef, dims))
end

"Makes a call that takes a stream, `arguments`, and then the view of `out`, which it gives."
run_into(out::Data, f, queue::Stream, arguments...) =
    writing(target -> call(f, queue, arguments..., target), out, queue)
