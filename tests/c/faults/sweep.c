#include "sweep.h"

#include <dirent.h>
#include <inttypes.h>
#include <stdlib.h>

enum { MAX_STEPS = 64, MAX_CALLS = 1024, MAX_REPEATS = 4, MAX_ROUNDS = 4 };

typedef struct progress {
    int64_t swept; /* points that have had their fault */
    int repeats;
    bool finished;
} progress;

static struct {
    progress calls[MAX_CALLS];
    int current;
    bool lasting, unfinished;
    int64_t faults;
    int64_t handles, kept; /* before the attempt */
    char message[256];
} state;

static int64_t count_kept(void) {
    const holdings now = inject_holdings();
    return now.blocks + now.objects + now.lifelong;
}

void begin_attempt(uint64_t *id) {
    if (state.current == MAX_CALLS)
        ck_abort_msg("a step has more than %d calls", MAX_CALLS);
    if (id)
        *id = UINT64_MAX;
    plant_message();
    gsh_error_get_message(state.message, sizeof state.message);
    state.handles = gsh_library_count_handles();
    state.kept = count_kept();
    const progress *call = &state.calls[state.current];
    inject_begin(call->finished ? 0 : call->swept + 1, state.lasting);
}

static const char *find_complaint(const uint64_t *id, const char *fault, gsh_status status) {
    const bool wrote = strcmp(message(), state.message) != 0;
    if (status == GSH_OK)
        return wrote ? "it succeeded, but wrote a message" : NULL;
    if (!fault)
        return "it failed by itself";
    if (status != GSH_OUT_OF_MEMORY && status != GSH_BACKEND_ERROR)
        return "its status blames something else";
    if (!wrote || !strstr(message(), status == GSH_BACKEND_ERROR ? "injected" : ""))
        return "its message does not give the cause";
    if ((id && *id != 0) || gsh_library_count_handles() != state.handles)
        return "it failed, but gave a handle";
    return NULL;
}

bool end_attempt(const uint64_t *id, const char *text, gsh_status status) {
    const char *fault = inject_end(), *complaint = find_complaint(id, fault, status);
    progress *call = &state.calls[state.current];
    if (complaint)
        ck_abort_msg("%.200s: with %s fault at point %" PRId64 " (%s), %s. Status %d: %.500s", text,
                     state.lasting ? "a lasting" : "one", call->swept + 1, fault ? fault : "none",
                     complaint, status, message());
    state.current += status == GSH_OK;
    if (!fault) {
        call->finished = true;
        return true;
    }
    state.faults++;
    state.unfinished |= status == GSH_OK;
    /* What a first use has kept is not made again, so the later points move up by one. */
    if (status == GSH_OK || count_kept() <= state.kept || ++call->repeats > MAX_REPEATS)
        *call = (progress){.swept = call->swept + 1};
    return status == GSH_OK;
}

static int64_t count_open_files(void) {
    int64_t count = 0;
    DIR *folder = opendir("/proc/self/fd");
    ck_assert_ptr_nonnull(folder);
    while (readdir(folder))
        count++;
    closedir(folder);
    return count;
}

census take_full_census(void) {
    int64_t allocations = 0;
    const gsh_stream used[] = {stream, other_stream(), cpu_stream};
    for (int i = 0; i < COUNT(used) && used[i].id; i++) {
        gsh_device owner;
        OK(gsh_stream_get_device(used[i], &owner));
        OK(gsh_device_synchronize(owner));
        allocations += stats_of(owner).live_count;
    }
    const holdings held = inject_holdings();
    return (census){
        gsh_library_count_handles(), allocations, held.blocks, held.block_bytes, held.objects,
        count_open_files()};
}

int64_t run_unharmed(void (*step)(int), int variant) {
    for (int i = 0; i < MAX_CALLS; i++)
        state.calls[i].finished = true;
    state.current = 0;
    step(variant);
    return state.current;
}

static struct {
    void (*run)(int);
    int count;
} steps[MAX_STEPS];
static int step_count;

void list_step(void (*step)(int), int count) {
    if (step_count == MAX_STEPS)
        abort();
    steps[step_count].run = step;
    steps[step_count++].count = count;
}

int64_t run_all_steps(void) {
    int64_t calls = 0;
    for (int i = 0; i < step_count; i++)
        for (int variant = 0; variant < steps[i].count; variant++)
            calls += run_unharmed(steps[i].run, variant);
    return calls;
}

static void sweep_once(void (*step)(int), int variant, bool lasting) {
    memset(state.calls, 0, sizeof state.calls);
    state.lasting = lasting;
    do {
        state.current = 0;
        state.unfinished = false;
        step(variant);
    } while (state.unfinished);
}

/* A first use keeps something once, but a leak does so in every round. Lasting faults come first:
 * no call gets past one, so each first use fails before it has succeeded. */
void sweep(void (*step)(int), int variant) {
    census before, after = take_full_census();
    state.faults = 0;
    for (int round = 0; round < MAX_ROUNDS; round++) {
        before = after;
        sweep_once(step, variant, true);
        sweep_once(step, variant, false);
        after = take_full_census();
        ck_assert_int_gt(state.faults, 0);
        ck_assert_int_eq(after.handles, before.handles);
        ck_assert_int_eq(after.allocations, before.allocations);
        if (after.blocks <= before.blocks && after.objects == before.objects &&
            after.files <= before.files)
            return;
    }
    ck_abort_msg(
        "each round leaks: %" PRId64 " host blocks, %" PRId64 " backend objects, %" PRId64 " files",
        after.blocks - before.blocks, after.objects - before.objects, after.files - before.files);
}

gsh_stream make_stream(int32_t flags) {
    const gsh_stream_desc desc = {sizeof desc, .flags = flags};
    gsh_stream made;
    MAKE(made, gsh_stream_create(device, &desc, &made));
    return made;
}

gsh_view make_buffer(gsh_stream on, int32_t memory, gsh_view shape) {
    const gsh_buffer_desc desc = {sizeof desc, "swept", GSH_SITE, .memory = memory};
    int64_t nbytes = 0;
    gsh_dtype_get_size(shape.dtype, &nbytes);
    gsh_view view = dense(shape.dtype, shape.ndim, shape.shape);
    for (int axis = 0; axis < view.ndim; axis++)
        nbytes *= view.shape[axis];
    MAKE(view.buffer, gsh_buffer_allocate(on, nbytes, &desc, &view.buffer));
    return view;
}

gsh_view upload(gsh_view host) {
    const gsh_view view = make_buffer(stream, GSH_MEMORY_POOLED, host);
    DO(copy(view, host));
    return view;
}

void release(gsh_view view) {
    DO(gsh_buffer_release(view.buffer));
}

void set_line(gsh_stream on, gsh_view line, int32_t value) {
    DO(gsh_view_fill(on, &line, &value));
}

void expect_line(gsh_stream on, gsh_view line, int32_t value) {
    int32_t values[LINE] = {0};
    DO(gsh_view_copy(on, AT(line_at(values)), &line));
    ck_assert_int_eq(value_at(values), value);
}
