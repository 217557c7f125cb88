#include "report.h"

#include "lines.h"

#include <base/error.h>
#include <base/host.h>
#include <compiler/symbol.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* No memory is mapped below this, so such an address comes from a null pointer. */
enum { NULL_REACH = 1 << 22 };

static void add_thread(const party *who, writer *out) {
    const uint32_t *grid = who->launch->grid, *block = who->launch->block;
    writer_add(out, "block (%u, %u, %u), thread (%u, %u, %u)", (uint32_t)(who->block % grid[0]),
               (uint32_t)(who->block / grid[0] % grid[1]),
               (uint32_t)(who->block / grid[0] / grid[1]), who->thread % block[0],
               who->thread / block[0] % block[1], who->thread / block[0] / block[1]);
}

static writer begin(const party *who) {
    writer out = {0};
    lines_describe(who->layout, who->access.site, &out);
    writer_add(&out, ": ");
    add_thread(who, &out);
    return out;
}

static gsh_status finish(writer *text, gsh_status status) {
    error_write("%s", text->failed ? "the checker found a fault, and memory ran out" : text->chars);
    free(text->chars);
    return status;
}

static void add_variable(const char *symbol, writer *out) {
    OWNED char *name = NULL;
    OWNED char *parameters = NULL;
    const char *bare = symbol_split(symbol, &name, &parameters) == GSH_OK ? name : symbol;
    /* A function's variable is spelled "function(parameters)::name". */
    for (const char *scope; (scope = strstr(bare, "::")) && strncmp(symbol, "_ZZ", 3) == 0;)
        bare = scope + 2;
    writer_add(out, "\"%s\"", bare);
}

static void add_name(const region *memory, writer *out) {
    static const char *const kinds[] = {[LIVE_BUFFER] = "an unlabelled buffer",
                                        [LIVE_WRAPPED] = "wrapped memory",
                                        [LIVE_VARIABLE] = "variable ",
                                        [LIVE_CONSTANT] = "__constant__ ",
                                        [LIVE_TEXELS] = "a surface's array"};
    const live_copy *origin = &memory->origin;
    const bool is_variable = origin->kind == LIVE_VARIABLE || origin->kind == LIVE_CONSTANT;
    if (memory->kind == REGION_DYNAMIC_SHARED)
        writer_add(out, "the dynamic shared memory (shared=%" PRIu64 ")", memory->nbytes);
    else if (memory->kind == REGION_HEAP)
        writer_add(out, "a block from malloc");
    else if (memory->kind == REGION_PRIVATE)
        writer_add(out, "the module's literals");
    else if (memory->kind == REGION_SHARED)
        writer_add(out, "__shared__ ");
    else if (origin->label[0] && !is_variable)
        writer_add(out, "\"%s\"", origin->label);
    else
        writer_add(out, "%s", kinds[origin->kind]);
    if (memory->kind == REGION_SHARED || is_variable)
        add_variable(origin->label, out);
    if (origin->site[0])
        writer_add(out, " (%s)", origin->site);
}

/* The memory is counted in elements as large as the access, if it can be. */
static void add_element(memory_access access, const region *memory, writer *out) {
    const int64_t offset = (int64_t)(access.address - memory->start), size = access.nbytes;
    if (size > 1 && offset % size == 0 && memory->nbytes % (uint64_t)size == 0)
        writer_add(out, "%" PRId64 "-byte element %" PRId64 " of %" PRIu64, size, offset / size,
                   memory->nbytes / (uint64_t)size);
    else if (size > 1)
        writer_add(out, "%" PRId64 " bytes at byte %" PRId64 " of %" PRIu64, size, offset,
                   memory->nbytes);
    else
        writer_add(out, "byte %" PRId64 " of %" PRIu64, offset, memory->nbytes);
    writer_add(out, " in ");
    add_name(memory, out);
}

static const char *verb(uint32_t kind, bool is_past) {
    static const char *const verbs[][2] = {{"reads", "read"},
                                           {"writes", "wrote"},
                                           {"atomically reads", "atomically read"},
                                           {"atomically updates", "atomically updated"}};
    return verbs[!!(kind & ACCESS_WRITE) + 2 * !!(kind & ACCESS_ATOMIC)][is_past];
}

static writer begin_access(const party *who, const region *memory) {
    writer out = begin(who);
    writer_add(&out, " %s ", verb(who->access.kind, false));
    add_element(who->access, memory, &out);
    return out;
}

gsh_status report_plain(const party *who, const char *what) {
    writer out = begin(who);
    writer_add(&out, " %s", what);
    return finish(&out, GSH_KERNEL_FAILED);
}

gsh_status report_outside(const party *who, const region *nearest) {
    const memory_access access = who->access;
    const bool is_null = access.address + NULL_REACH < 2UL * NULL_REACH;
    if (is_null || !nearest->start || nearest->kind == REGION_PRIVATE) {
        writer out = begin(who);
        writer_add(&out, " %s address %#" PRIxPTR ", %s", verb(access.kind, false), access.address,
                   is_null ? "through a null pointer" : "which is in no live allocation");
        return finish(&out, GSH_KERNEL_FAILED);
    }
    const uint64_t distance =
        live_distance(nearest->start, nearest->nbytes, access.address, access.nbytes);
    writer out = begin_access(who, nearest);
    writer_add(&out, ", which is out of bounds%s",
               distance > nearest->nbytes + NULL_REACH ? "; or the pointer is stray or freed" : "");
    const bool hits_guard = access.kind & ACCESS_WRITE && nearest->kind == REGION_LIVE &&
                            nearest->origin.kind == LIVE_BUFFER &&
                            distance < (uint64_t)GUARD_BYTES + access.nbytes;
    return finish(&out, hits_guard ? GSH_OVERRUN : GSH_KERNEL_FAILED);
}

gsh_status report_misaligned(const party *who, const region *memory, uint64_t alignment) {
    writer out = begin(who);
    writer_add(&out, " uses a misaligned pointer: its type needs a multiple of %" PRIu64 " bytes",
               alignment);
    if (memory) {
        writer_add(&out, ", and it points to ");
        add_element((memory_access){.address = who->access.address, .nbytes = 1}, memory, &out);
    }
    return finish(&out, GSH_KERNEL_FAILED);
}

gsh_status report_read_only(const party *who, const region *memory) {
    writer out = begin_access(who, memory);
    writer_add(&out, ", which is read-only");
    return finish(&out, GSH_KERNEL_FAILED);
}

gsh_status report_stall(const party *who, const region *memory) {
    writer out = begin_access(who, memory);
    writer_add(&out, " again and again, and seems to wait for a later block. The checker runs "
                     "blocks in order, and a GPU need not run them together either; split the "
                     "kernel there into two launches, or launch one block");
    return finish(&out, GSH_KERNEL_FAILED);
}

gsh_status report_unset(const party *who, const region *memory) {
    writer out = begin_access(who, memory);
    writer_add(&out, ", which nothing has written%s",
               region_is_shared(memory) ? " yet; set it, and wait at a barrier" : "");
    return finish(&out, GSH_KERNEL_FAILED);
}

static void add_other(const party *other, const char *doing, writer *out) {
    add_thread(other, out);
    writer_add(out, " %s at ", doing);
    lines_describe(other->layout, other->access.site, out);
}

gsh_status report_race(const party *who, const party *other, const region *memory) {
    writer out = begin_access(who, memory);
    writer_add(&out, ", which ");
    add_other(other, verb(other->access.kind, true), &out);
    writer_add(&out, ". That is a race: %s",
               who->block == other->block ? "no barrier lies between them"
                                          : "blocks run in any order");
    return finish(&out, GSH_KERNEL_FAILED);
}

gsh_status report_barriers(const party *who, const party *other) {
    writer out = begin(who);
    writer_add(&out, " waits at this barrier, but ");
    add_other(other, "waits at another,", &out);
    return finish(&out, GSH_KERNEL_FAILED);
}
