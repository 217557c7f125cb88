# Long work in tiles: its bar, and Ctrl-C.

const INTERRUPTED = Int32(-1)

# An exception must not unwind through C, so it is let in only here, and becomes a status.
function check_interrupt(::Ptr{Cvoid}, ::Float64)::Int32
    try
        reenable_sigint(GC.safepoint)
        return GSH_OK
    catch
        return INTERRUPTED
    end
end

"Gives a descriptor's fields for progress, for a call that `run_watched` makes."
watching(bar::Bool) =
    (progress=@cfunction(check_interrupt, Int32, (Ptr{Cvoid}, Float64)), progress_bar=bar)

"As `run_into`, and Ctrl-C ends it between tiles."
function run_watched(out::Data, f, queue::Stream, arguments...)
    function watched(given...)
        status = disable_sigint(() -> f(given...))
        return status == INTERRUPTED ? throw(InterruptException()) : status
    end
    return run_into(out, watched, queue, arguments...)
end
