/* Picks the moves, and judges their calls. */
#include "walk.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAX_MOVES = 256, MAX_BLOCKS = 128, MAX_NEW = 4 };

typedef struct move {
    const char *name;
    void (*make)(void);
    unsigned needs;
    int64_t successes, refusals;
} move;

static move moves[MAX_MOVES];
static int move_count;

static struct {
    uint64_t seed;
    int64_t step;
    move *move;
    int odds; /* against each flaw; they vary, so that a late argument has its turn too */
    void *blocks[MAX_BLOCKS];
    int block_count;
    char planted[256];
    uint8_t noise[LAYOUT_BYTES];
} now;

/* What is known of the call that is being put together. */
static struct {
    flaw flaw;
    bool may_fail, must_fail;
    struct {
        kind of;
        const uint64_t *id;
    } outputs[MAX_NEW];
    int output_count, noise_count;
    const void *noises[MAX_BLOCKS];
} call;

entity *made;

void enrol_move(const char *name, void (*make)(void), unsigned needs) {
    if (move_count == MAX_MOVES)
        abort();
    moves[move_count++] = (move){name, make, needs, 0, 0};
}

void object_to(const char *claim) {
    ck_abort_msg("seed %" PRIu64 ", move %" PRId64 ", %s, flaw %d: expected %s. %.900s", now.seed,
                 now.step, now.move->name, call.flaw, claim, message());
}

bool spoils(flaw how) {
    if (call.flaw != SOUND || !chance(now.odds))
        return false;
    call.flaw = how;
    return true;
}

void may_fail(void) {
    call.may_fail = true;
}

void must_fail(void) {
    call.must_fail = true;
}

void *room(int64_t nbytes) {
    EXPECT(now.block_count < MAX_BLOCKS);
    return now.blocks[now.block_count++] = calloc(1, nbytes ? (size_t)nbytes : 1);
}

void *noise(void) {
    void *block = memcpy(room(LAYOUT_BYTES), now.noise, LAYOUT_BYTES);
    call.noises[call.noise_count++] = block;
    return block;
}

static void expect_output(kind of, const uint64_t *id) {
    call.outputs[call.output_count].of = of;
    call.outputs[call.output_count++].id = id;
}

uint64_t *new_id(kind of, bool optional) {
    if (optional ? chance(2) : spoils(WRONG))
        return NULL;
    uint64_t *id = room(sizeof *id);
    *id = UINT64_MAX;
    expect_output(of, id);
    return id;
}

gsh_view *new_view(void) {
    const flaw before = call.flaw;
    gsh_view *view = INFO(gsh_view);
    if (call.flaw != before) {
        /* One that is too short for a whole view is refused too. */
        call.flaw = WRONG;
        return view;
    }
    view->buffer.id = UINT64_MAX;
    expect_output(KIND_buffer, &view->buffer.id);
    return view;
}

static void enter_outputs(void) {
    for (int i = 0; i < call.output_count; i++) {
        made = enter(call.outputs[i].of, *call.outputs[i].id);
        if (call.outputs[i].of == KIND_buffer) {
            gsh_buffer_info info = {.struct_size = sizeof info};
            EXPECT(gsh_buffer_get_info((gsh_buffer){made->id}, &info) == GSH_OK);
            made->count = info.nbytes;
            made->marked = info.flags & GSH_BUFFER_READ_ONLY;
        }
    }
}

bool is_outcome_of_solve(gsh_status status) {
    return status >= GSH_OUT_OF_ITERATIONS && status <= GSH_STAGNATED;
}

static void check_refusal(gsh_status status) {
    EXPECT(call.flaw != SOUND || call.may_fail || call.must_fail);
    EXPECT(call.flaw != BAD_HANDLE || call.may_fail || call.must_fail ||
           status == GSH_INVALID_HANDLE);
    EXPECT(status > 0 && status <= GSH_INTERRUPTED);
    /* These would mean that the call got past its checks. */
    EXPECT(status != GSH_BACKEND_ERROR && status != GSH_DEVICE_LOST && status != GSH_KERNEL_FAILED);
    for (int i = 0; i < call.output_count; i++)
        EXPECT(*call.outputs[i].id == 0);
    for (int i = 0; i < call.noise_count && !is_outcome_of_solve(status); i++)
        EXPECT(same_bytes(call.noises[i], now.noise, LAYOUT_BYTES));
}

static bool settle(gsh_status status, bool quiet) {
    EXPECT((strcmp(message(), now.planted) == 0) == (quiet || status == GSH_OK) && *message());
    if (status == GSH_OK) {
        EXPECT(call.flaw < WRONG && (!call.must_fail || call.flaw == DUBIOUS));
        enter_outputs();
        now.move->successes++;
    } else {
        check_refusal(status);
        now.move->refusals++;
    }
    memset(&call, 0, sizeof call);
    plant_message();
    return status == GSH_OK;
}

bool judge(gsh_status status) {
    return settle(status, false);
}

bool judge_release(gsh_status status) {
    return settle(status, true);
}

static bool can_make(const move *candidate) {
    for (int of = 0; of < KIND_COUNT; of++)
        if (candidate->needs >> of & 1 && !subject[of]->id)
            return false;
    return true;
}

static void take_step(void) {
    choose_subjects();
    do
        now.move = &moves[random_below(move_count)];
    while (!can_make(now.move));
    now.odds = ANY_OF(int, 4, 16, 64);
    memset(&call, 0, sizeof call);
    now.move->make();
    EXPECT(gsh_library_count_handles() == count_alive());
    while (now.block_count > 0)
        free(now.blocks[--now.block_count]);
}

void walk(uint64_t seed, int64_t count, gsh_stream other) {
    seed_random(now.seed = seed);
    now.move = moves;
    for (int i = 0; i < LAYOUT_BYTES; i++)
        now.noise[i] = (uint8_t)random_below(256);
    open_world(other);
    plant_message();
    snprintf(now.planted, sizeof now.planted, "%s", message());
    for (now.step = 0; now.step < count; now.step++)
        take_step();
    close_world();
}

const char *find_untried_move(void) {
    for (int i = 0; i < move_count; i++)
        if (moves[i].needs & ONE_SIDED ? !moves[i].refusals && !moves[i].successes
                                       : !moves[i].refusals || !moves[i].successes)
            return moves[i].name;
    return NULL;
}
