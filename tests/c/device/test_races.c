/* Threads that make, use, replace and release the same objects at once. `tools/dev races` runs this
 * under ThreadSanitizer. What two streams may do at once is only read, or added to atomically, so
 * the kernels' own data has no race. */
#include "../kernels.h"
#include "../team.h"

#include <math.h>
#include <stdatomic.h>
#include <stdio.h>

enum { ROUNDS = 40, ROWS = 50, VALUE = 5 };
enum { QUEUE, EVENT, SOURCE, TEXTURE, BOUND, GRAPH, MATRIX, SOLVER, SLOTS };

/* Any thread may put a new object in a slot, and release the one that others are using. */
typedef struct board {
    _Atomic uint64_t slots[SLOTS];
    _Atomic int64_t successes[SLOTS];
    gsh_kernel sum, tally;
    gsh_launch idle;
    int32_t host[LINE];
} board;

#define STEP(call)                                                                                 \
    do {                                                                                           \
        const gsh_status stepped = (call);                                                         \
        if (stepped != GSH_OK)                                                                     \
            return stepped;                                                                        \
    } while (0)

/* Not the library's: a call succeeded with a wrong result. */
enum { WRONG_RESULT = -1 };

static gsh_status release(int slot, uint64_t id) {
    return slot == QUEUE     ? gsh_stream_release((gsh_stream){id})
           : slot == EVENT   ? gsh_event_release((gsh_event){id})
           : slot == SOURCE  ? gsh_buffer_release((gsh_buffer){id})
           : slot == TEXTURE ? gsh_texture_release((gsh_texture){id})
           : slot == BOUND   ? gsh_launch_release((gsh_launch){id})
           : slot == GRAPH   ? gsh_graph_release((gsh_graph){id})
           : slot == MATRIX  ? gsh_csr_release((gsh_csr){id})
                             : gsh_solver_release((gsh_solver){id});
}

static gsh_status make_source(board *shared, gsh_stream queue, int32_t variant, gsh_buffer *out) {
    const gsh_buffer_desc desc = {sizeof desc, .memory = variant % BUFFER_MEMORIES};
    if (variant % 4 == 3) {
        gsh_view view = {.struct_size = sizeof view};
        const gsh_status status = gsh_view_register(queue, AT(line_at(shared->host)), NULL, &view);
        *out = view.buffer;
        return status;
    }
    STEP(gsh_buffer_allocate(queue, LINE_BYTES, &desc, out));
    STEP(gsh_view_fill(queue, AT(line_in(*out)), &(int32_t){VALUE}));
    return gsh_stream_synchronize(queue);
}

static gsh_status make_matrix(gsh_stream queue, gsh_csr *out) {
    int32_t counting[ROWS + 1];
    double diagonal[ROWS];
    for (int i = 0; i <= ROWS; i++)
        counting[i] = i, diagonal[i % ROWS] = 1 + i % ROWS;
    return gsh_csr_create(queue, ROWS, ROWS, AT(HOST(counting, GSH_INT32, ROWS + 1)),
                          AT(HOST(counting, GSH_INT32, ROWS)),
                          AT(HOST(diagonal, GSH_FLOAT64, ROWS)), NULL, out);
}

static gsh_status make(board *shared, gsh_stream queue, int slot, int32_t variant, void *out) {
    const gsh_solver_desc settings = {sizeof settings, .method = 1 + variant % GSH_METHOD_GMRES,
                                      .preconditioner = 1 + variant % GSH_PRECONDITIONER_AMG};
    switch (slot) {
    case QUEUE:
        return gsh_stream_create(
            device, &(gsh_stream_desc){sizeof(gsh_stream_desc), .flags = variant % 2}, out);
    case EVENT:
        return gsh_event_record(queue, out);
    case SOURCE:
        return make_source(shared, queue, variant, out);
    case TEXTURE:
        STEP(gsh_texture_upload(queue, AT(line_at(shared->host)), NULL, NULL, out));
        return gsh_stream_synchronize(queue);
    case BOUND:
        return gsh_launch_create(shared->tally, ONE_THREAD, ARGUMENTS(INTEGER(1)), out);
    case GRAPH:
        STEP(gsh_graph_create(device, out));
        return gsh_graph_add_launch(*(gsh_graph *)out, (gsh_launch){shared->slots[BOUND]});
    case MATRIX:
        return make_matrix(queue, out);
    default:
        return gsh_solver_create(queue, (gsh_csr){shared->slots[MATRIX]}, &settings, out);
    }
}

static gsh_status replace(board *shared, gsh_stream queue, int slot, int32_t variant) {
    uint64_t id = 0;
    const gsh_status status = make(shared, queue, slot, variant, &id);
    if (status == GSH_OK)
        id = atomic_exchange(&shared->slots[slot], id);
    return release(slot, id) == GSH_OK ? status : WRONG_RESULT;
}

static gsh_status use_source(board *shared, gsh_stream queue, gsh_view source, gsh_view own) {
    int32_t values[LINE];
    gsh_mapping mapping;
    STEP(gsh_mapping_create(queue, &source, GSH_ACCESS_READ, NULL, &mapping));
    STEP(gsh_mapping_release(mapping));
    STEP(gsh_view_sort(queue, &source, GSH_ORDER_ASCENDING, &own));
    STEP(gsh_kernel_launch(queue, shared->sum, &over_line,
                           ARGUMENTS(MEMORY(own), MEMORY(own), MEMORY(source))));
    STEP(gsh_view_copy(queue, AT(line_at(values)), &own));
    return value_at(values) == 2 * VALUE ? GSH_OK : WRONG_RESULT;
}

/* A solver that is busy, or a graph that has run, turns a call away as one that has gone does. */
static gsh_status unless_too_late(gsh_status status, const char *reason) {
    return status == GSH_INVALID_ARGUMENT && strstr(message(), reason) ? GSH_INVALID_HANDLE
                                                                       : status;
}

static gsh_status use_sparse(int slot, gsh_stream queue, uint64_t id) {
    double ones[ROWS], result[ROWS];
    for (int i = 0; i < ROWS; i++)
        ones[i] = 1;
    const gsh_view b = HOST(ones, GSH_FLOAT64, ROWS), x = HOST(result, GSH_FLOAT64, ROWS);
    const gsh_status status =
        slot == MATRIX ? gsh_csr_multiply(queue, (gsh_csr){id}, 1, &b, 0, &x)
                       : gsh_solver_solve(queue, (gsh_solver){id}, &b, NULL, NULL, &x, NULL);
    STEP(unless_too_late(status, "another thread"));
    for (int i = 0; i < ROWS; i++)
        if (!(fabs((slot == MATRIX ? result[i] / (1 + i) : result[i] * (1 + i)) - 1) < 1e-6))
            return WRONG_RESULT;
    return GSH_OK;
}

static gsh_status use(board *shared, gsh_stream queue, int slot, gsh_view own) {
    const uint64_t id = shared->slots[slot];
    double sampled = 0;
    switch (slot) {
    case QUEUE:
        STEP(gsh_device_report_memory(device, NULL, 0, NULL));
        STEP(gsh_device_poll(device, 0, &(int32_t){0}));
        return gsh_stream_synchronize((gsh_stream){id});
    case EVENT:
        STEP(gsh_stream_wait_event(queue, (gsh_event){id}));
        return gsh_event_synchronize((gsh_event){id});
    case SOURCE:
        return use_source(shared, queue, line_in((gsh_buffer){id}), own);
    case TEXTURE:
        STEP(gsh_texture_sample(queue, (gsh_texture){id}, AT(HOST(&(float){7}, GSH_FLOAT32, 1, 1)),
                                AT(HOST(&sampled, GSH_FLOAT64, 1))));
        return sampled == VALUE ? GSH_OK : WRONG_RESULT;
    case BOUND:
        STEP(gsh_launch_set_argument((gsh_launch){id}, 0, &INTEGER(1)));
        return gsh_launch_run(queue, (gsh_launch){id});
    case GRAPH:
        return gsh_graph_run(queue, (gsh_graph){id});
    default:
        return use_sparse(slot, queue, id);
    }
}

/* Changes, or asks about, what other threads are running. */
static gsh_status meddle(board *shared, gsh_stream queue, int slot) {
    const gsh_solver solver = {shared->slots[SOLVER]};
    switch (slot) {
    case GRAPH:
        return unless_too_late(
            gsh_graph_add_launch((gsh_graph){shared->slots[GRAPH]}, shared->idle), "has run");
    case MATRIX:
        return unless_too_late(
            gsh_solver_set_matrix(queue, solver, (gsh_csr){shared->slots[MATRIX]}),
            "another thread");
    case SOLVER:
        return unless_too_late(gsh_solver_get_info(solver, SIZED(gsh_solver_info)),
                               "another thread");
    case SOURCE:
        return gsh_buffer_get_pointer((gsh_buffer){shared->slots[SOURCE]}, &(void *){NULL});
    case TEXTURE:
        return gsh_texture_get_native((gsh_texture){shared->slots[TEXTURE]}, &(uint64_t){0});
    default:
        return gsh_device_trim(device);
    }
}

static gsh_status take_turn(board *shared, int slot, int32_t variant) {
    const gsh_stream queue = variant % 3 ? (gsh_stream){shared->slots[QUEUE]} : stream;
    if (variant % 5 == 0)
        return replace(shared, queue, slot, variant / 5);
    if (variant % 7 == 0)
        return meddle(shared, queue, slot);
    gsh_buffer own;
    STEP(gsh_buffer_allocate(queue, LINE_BYTES, NULL, &own));
    const gsh_status status = use(shared, queue, slot, line_in(own));
    shared->successes[slot] += status == GSH_OK;
    return gsh_buffer_release(own) == GSH_OK ? status : WRONG_RESULT;
}

static const char *share_everything(int rank, void *shared) {
    static char faults[THREADS][1024];
    for (int32_t turn = 0; turn < ROUNDS * SLOTS; turn++) {
        const int slot = (turn + rank / 2) % SLOTS;
        const gsh_status status = take_turn(shared, slot, turn / SLOTS + 11 * rank + slot);
        if (status != GSH_OK && status != GSH_INVALID_HANDLE) {
            snprintf(faults[rank], sizeof faults[rank], "slot %d gave status %d: %.900s", slot,
                     status, message());
            return faults[rank];
        }
    }
    return NULL;
}

TEST(threads_that_share_replace_and_release_objects_get_right_results_or_a_status) {
    const gsh_module module = new_module();
    board *shared = new_host(sizeof *shared);
    shared->sum = kernel_in(module, "sum");
    shared->tally = kernel_in(module, "tally");
    OK(gsh_launch_create(shared->tally, ONE_THREAD, ARGUMENTS(INTEGER(0)), &shared->idle));
    *kept_launch() = shared->idle;
    for (int i = 0; i < LINE; i++)
        shared->host[i] = VALUE;
    for (int slot = 0; slot < SLOTS; slot++)
        OK(replace(shared, stream, slot, 0));

    run_together(share_everything, shared);

    for (int slot = 0; slot < SLOTS; slot++) {
        OK(release(slot, shared->slots[slot]));
        ck_assert_int_gt(shared->successes[slot], 0);
    }
    int32_t total = 0;
    OK(gsh_device_synchronize(device));
    OK(copy(HOST(&total, GSH_INT32, 1),
            in_buffer(variable_in(module, "total").buffer, DENSE(GSH_INT32, 1))));
    ck_assert_int_eq(total, 3 + shared->successes[BOUND] + shared->successes[GRAPH]);
}
