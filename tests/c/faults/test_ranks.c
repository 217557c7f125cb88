/* Faults on one rank of several, which must fail the call on all, and harm nothing. */
#include "../ranks/ring.h"
#include "sweep.h"

#include <stdio.h>
#include <stdlib.h>

static job all;

static struct {
    rank_step step;
    int victim;
} attempt;

static gsh_status run_watched(rank *self) {
    if (self->number == attempt.victim)
        inject_choose_thread();
    return attempt.step(self);
}

typedef struct stage {
    const char *name;
    rank_step step;
    gsh_status status;   /* with no fault */
    void (*check)(void); /* after any attempt, which has given `status` or not */
} stage;

static bool succeeded;

/* Gives false once the point is past the step's last. */
static bool try_point(const stage *swept, int64_t point, bool lasting) {
    const int64_t handles = gsh_library_count_handles();
    attempt.step = swept->step;
    inject_confine(true);
    inject_begin(point, lasting);
    run_step(&all, run_watched);
    const char *fault = inject_end();
    inject_confine(false);

    char where[200], blame[16];
    snprintf(where, sizeof where, "%s, with %s fault at rank %d's point %d (%s)", swept->name,
             lasting ? "a lasting" : "one", attempt.victim, (int)point, fault ? fault : "none");
    snprintf(blame, sizeof blame, "rank %d: ", attempt.victim);
    const gsh_status status = all.ranks[attempt.victim].status;
    succeeded = status == swept->status || !fault;
    if (succeeded) {
        expect_alike(&all, where, swept->status, "");
    } else {
        expect_alike(&all, where, status == GSH_OUT_OF_MEMORY ? status : GSH_BACKEND_ERROR, blame);
        ck_assert_msg(gsh_library_count_handles() == handles, "%s: it gave a handle", where);
    }
    /* This watch fails nothing, and sees that what the attempt made is freed. */
    inject_begin(0, false);
    swept->check();
    inject_end();
    return fault;
}

static int64_t choose_stride(int64_t usual) {
#ifdef __SANITIZE_ADDRESS__
    usual = 4 * usual + 1; /* each attempt takes several times as long */
#endif
    const char *given = getenv("GPUSHIM_TEST_STRIDE");
    return given ? strtol(given, NULL, 10) : usual;
}

/* A first use keeps something once, but a leak does so in every round. */
static void sweep_ranks(stage swept, int victim, int64_t usual_stride) {
    const int64_t stride = choose_stride(usual_stride);
    attempt.victim = victim;
    all.takes_turns = true;
    try_point(&swept, 0, false);
    census before, after = take_full_census();
    for (int round = 0; round < 3; round++) {
        before = after;
        int64_t faults = 0;
        for (int lasting = 0; lasting < 2; lasting++)
            for (int64_t point = 1 + lasting * stride / 2; try_point(&swept, point, lasting);
                 point += stride)
                faults++;
        after = take_full_census();
        ck_assert_int_gt(faults, 0);
        ck_assert_int_eq(after.handles, before.handles);
        ck_assert_msg(after.allocations == before.allocations, "%s leaks memory", swept.name);
        if (after.blocks <= before.blocks && after.objects <= before.objects)
            return;
    }
    ck_abort_msg("%s leaks in each round", swept.name);
}

static void release_communicators(void) {
    for (int r = 0; r < all.size; r++) {
        OK(gsh_communicator_release(all.ranks[r].ranks));
        ck_assert_int_eq(all.ranks[r].deletions, succeeded);
        all.ranks[r].deletions = 0;
    }
}

TEST(a_communicator_is_made) {
    describe_job(&all, 3, 0);
    sweep_ranks((stage){"a communicator", create_communicator, .check = release_communicators}, 1,
                1);
}

static void check_product(void) {
    if (!succeeded)
        ALL_OK(&all, multiply);
    expect_product(&all);
}

static void check_matrix(void) {
    if (!succeeded)
        return;
    ALL_OK(&all, multiply);
    expect_product(&all);
    ALL_OK(&all, release_matrix);
}

static gsh_status multiply_in_a_pair(rank *self) {
    gsh_communicator_begin(self->ranks);
    return gsh_communicator_end(self->ranks, multiply(self), NULL);
}

/* Rank 1 has no rows. */
TEST_EACH(a_matrix_is_spread_and_multiplied, 2) {
    open_job(&all, 3, 0);
    lay_out_ring(&all, INDICES(9, 0, 5), 3, NULL);
    sweep_ranks((stage){"a matrix", make_matrix, .check = check_matrix}, 1 + _i, 1);
    ALL_OK(&all, make_matrix);
    sweep_ranks((stage){"a product", multiply_in_a_pair, .check = check_product}, 1 + _i, 1);
    release_ring(&all);
    close_job(&all);
}

static void check_solve(void) {
    if (!succeeded)
        ALL_OK(&all, solve);
    expect_solution(&all);
}

static void check_solver(void) {
    if (!succeeded)
        return;
    ALL_OK(&all, solve);
    expect_solution(&all);
    ALL_OK(&all, release_solver);
}

/* Both leave the couplings strong enough for multigrid to coarsen, and to do so alike. */
static const double diagonals[] = {2.25, 2.5};
static bool updated;

/* An update that fails must leave the old matrix on all ranks. */
static void check_update(void) {
    updated ^= succeeded;
    set_diagonal(&all, diagonals[updated]);
    ALL_OK(&all, solve);
    expect_solution(&all);
    set_diagonal(&all, diagonals[!updated]);
}

static const struct {
    const char *options;
    int64_t rows[MAX_RANKS];
    int victim;
    int32_t reuse;
    int64_t stride;
} systems[] = {
    {"-ksp_type cg -pc_type jacobi", {9, 0, 5}, 2, .stride = 7},
    {"-ksp_type bicgstab -pc_type ainv", {9, 4, 5}, 0, .stride = 11},
    {"-ksp_type gmres -pc_type amg", {90, 0, 70}, 1, .stride = 29},
    /* Two ranks share the first coarse level, and the next is gathered. */
    {"-ksp_type cg -pc_type amg", {1800, 0, 1700}, 0, .reuse = GSH_REUSE_STRUCTURE, .stride = 97},
    {"-ksp_type cg -pc_type amg", {1800, 0, 1700}, 2, .stride = 101},
};

TEST_EACH(a_system_is_set_up_solved_and_updated, COUNT(systems)) {
    const int victim = systems[_i].victim;
    const int64_t stride = systems[_i].stride;
    open_job(&all, 3, 0);
    updated = false;
    lay_out_ring(&all, systems[_i].rows, diagonals[0], systems[_i].options);
    ALL_OK(&all, make_matrix);
    sweep_ranks((stage){"a set-up", make_solver, .check = check_solver}, victim, stride);
    ALL_OK(&all, make_solver);
    sweep_ranks((stage){"a solve", solve, .check = check_solve}, victim, stride);
    for (int r = 0; r < 3; r++)
        slabs[r].update.reuse = systems[_i].reuse;
    set_diagonal(&all, diagonals[1]);
    sweep_ranks((stage){"an update", update_values, .check = check_update}, victim, stride);
    release_ring(&all);
    close_job(&all);
}

/* A solver finds its floating regions only once. */
static gsh_status solve_afresh(rank *self) {
    gsh_status status = make_solver(self);
    if (status == GSH_OK)
        status = solve(self);
    release_solver(self);
    return status;
}

static void check_singular(void) {
    if (!succeeded)
        ALL_GIVE(&all, solve_afresh, GSH_STAGNATED, "");
    for (int r = 0; r < all.size; r++)
        ck_assert_int_eq(slabs[r].report.outcome, GSH_OUTCOME_INCOMPATIBLE);
}

TEST(a_singular_system_is_found_to_have_no_solution) {
    open_job(&all, 3, 0);
    lay_out_ring(&all, INDICES(3, 0, 2), 2, NULL);
    slabs[0].b[0] += 1;
    ALL_OK(&all, make_matrix);
    sweep_ranks((stage){"a singular solve", solve_afresh, GSH_STAGNATED, check_singular}, 2, 13);
    release_ring(&all);
    close_job(&all);
}
