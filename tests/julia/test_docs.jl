"Runs a page's blocks in order, and counts them."
function run_blocks(text::String, page::String)
    scope, blocks = Module(), collect(eachmatch(r"^```julia\n(.*?)^```$"ms, text))
    for block in blocks
        # Errors then give the page's own line numbers.
        include_string(scope, "\n"^count('\n', text[1:block.offset]) * "\n" * block[1], page)
    end
    return length(blocks)
end

test("the manual's blocks run in order") do
    page = joinpath(ROOT, "docs", "julia.md")
    @test run_blocks(read(page, String), page) > 0
end

const FIRST_MANUAL = "f086343:docs/julia.md"

# A copy of the tree, or a shallow clone, lacks it.
if !isnothing(Sys.which("git")) && success(`git -C $ROOT cat-file -e $FIRST_MANUAL`)
    test("the blocks of release 1.0's manual still run") do
        @test run_blocks(read(`git -C $ROOT show $FIRST_MANUAL`, String), FIRST_MANUAL) == 6
    end
end
