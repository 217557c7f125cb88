if !isnothing(Sys.which("mpirun"))
    test("two ranks solve together, and what fails on one fails on both") do
        # Containers run as root, have few cores, and let no process read another's memory.
        mpirun = `timeout 300 mpirun --allow-run-as-root --oversubscribe --mca mpi_yield_when_idle 1
                  --mca btl_vader_single_copy_mechanism none -n 2`
        rank = `$(Base.julia_cmd()) --project=$(Base.active_project()) $(@__DIR__)/ranks.jl`
        printed = read(addenv(`$mpirun $rank`, "GPUSHIM_THREADS" => "1"), String)
        @test count("done", printed) == 2
        @test count("relative residual", printed) == 2  # before the one iteration, and after it
    end
end
