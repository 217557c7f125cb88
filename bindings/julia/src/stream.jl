# Streams, events, and waits that let other tasks and Ctrl-C in.

"""
    Stream(device=device(); non_blocking=false)
    Stream(native::Ptr, device=device())

A queue of work that runs in order. The second form adopts another library's `cudaStream_t`, which
must outlive it.
"""
struct Stream <: Resource
    handle::Handle
    device::Device
end

"A point in a stream, from `record`."
struct Event <: Resource
    handle::Handle
    device::Device
end

function Stream(given::Union{Nothing,Device}=nothing; device=given, non_blocking::Bool=false)
    dev = find_device(device)
    desc = gsh_stream_desc(flags=non_blocking ? GSH_STREAM_NON_BLOCKING : 0)
    return Stream(create(gsh_stream, gsh_stream_release, gsh_stream_create, dev, Ref(desc)), dev)
end

Stream(foreign::Ptr, dev::Device=device()) =
    Stream(create(gsh_stream, gsh_stream_release, gsh_stream_adopt, dev, foreign), dev)

"Gives the stream that calls use unless they are given `stream=`."
default_stream(dev::Device=device()) =
    Stream(Handle(read_out(gsh_stream, gsh_device_get_stream, dev).id, identity, true), dev)

"Gives an event that is done when the work queued so far is."
record(stream::Stream) =
    Event(create(gsh_event, gsh_event_release, gsh_event_record, stream), stream.device)

"Makes the stream's later work wait for an event, or for another stream's work so far."
wait_for(stream::Stream, event::Event) = call(gsh_stream_wait_event, stream, event)
wait_for(stream::Stream, other::Stream) = record(event -> wait_for(stream, event), other)

"Waits for both events, and gives the time from `start` to `event`."
function seconds_since(event::Event, start::Event)
    foreach(synchronize, (start, event))
    return read_out(Float64, gsh_event_measure, start, event)
end

native(stream::Stream) = read_out(Ptr{Cvoid}, gsh_stream_get_native, stream)
native(event::Event) = read_out(Ptr{Cvoid}, gsh_event_get_native, event)

# Julia switches tasks and delivers Ctrl-C only between C calls.
const SLICE_SECONDS = 0.02

poll_function(::Device) = gsh_device_poll
poll_function(::Stream) = gsh_stream_poll
poll_function(::Event) = gsh_event_poll

is_done(what, seconds) = read_out(Int32, poll_function(what), what, seconds) != 0

function wait_until_done(what, timeout::Real=Inf)
    start, left = time_ns(), Float64(timeout)
    # A negative or NaN time-out gets through `min`, for C to refuse.
    while !is_done(what, min(left, SLICE_SECONDS))
        left = timeout - (time_ns() - start) / 1e9
        left > 0 || throw(WaitTimeoutError(timeout))
        yield()
    end
end

"""
    synchronize(device_stream_or_event=device(); timeout=Inf)

Waits for the work, while other tasks run. After `timeout` seconds it throws a `WaitTimeoutError`.
"""
function synchronize(what::Union{Device,Stream,Event}=device(); timeout::Real=Inf)
    wait_until_done(what, timeout)
    # Unlike a poll, these report overruns, and the first covers other libraries' streams.
    what isa Device && call(gsh_device_synchronize, what)
    what isa Stream && call(gsh_stream_synchronize, what)
    return nothing
end

Base.wait(what::Union{Stream,Event}) = synchronize(what)
Base.isready(what::Union{Stream,Event}) = is_done(what, 0.0)
