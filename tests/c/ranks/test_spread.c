/* Systems that are spread over ranks. */
#include "ring.h"

#include <math.h>

static job all;

static const char *const settings[] = {
    "-ksp_type cg -pc_type none",       "-ksp_type cg -pc_type amg",
    "-ksp_type bicgstab -pc_type ainv", "-ksp_type minres -pc_type jacobi",
    "-ksp_type gmres -pc_type amg",     "-ksp_type fgmres -pc_type jacobi -ksp_gmres_restart 4"};

/* Each rank's rows, and the count of ranks. */
static const int64_t layouts[][MAX_RANKS + 1] = {
    {90, 110, 0, 2}, {0, 199, 1, 3}, {70, 0, 130, 3}, {150, 0, 0, 2}};

TEST_EACH(every_method_solves_and_takes_new_values, 2 * COUNT(settings)) {
    const int64_t *rows = layouts[(_i + _i / COUNT(layouts)) % COUNT(layouts)];
    open_job(&all, (int)rows[MAX_RANKS], _i % 2 ? GSH_COMMUNICATOR_DEVICE_POINTERS : 0);
    lay_out_ring(&all, rows, 3, settings[_i / 2]);
    ALL_OK(&all, make_matrix);
    ALL_OK(&all, make_solver);
    ALL_OK(&all, solve);
    expect_solution(&all);
    set_diagonal(&all, 4);
    ALL_OK(&all, update_values);
    ALL_OK(&all, solve);
    expect_solution(&all);
    release_ring(&all);
    close_job(&all);
}

/* With so many rows, two ranks share the first coarse level. */
TEST_EACH(messages_are_in_host_memory_unless_device_pointers_are_allowed, 2) {
    open_job(&all, 3, _i ? GSH_COMMUNICATOR_DEVICE_POINTERS : 0);
    all.inspects = true;
    lay_out_ring(&all, INDICES(2000, 0, 2200), 2.01, "-pc_type amg");
    ALL_OK(&all, make_matrix);
    ALL_OK(&all, make_solver);
    ALL_OK(&all, solve);
    expect_solution(&all);
    ck_assert_int_lt(slabs[0].report.iterations, 30);
    for (int r = 0; r < 3; r += 2)
        ck_assert_int_eq(all.ranks[r].device_messages > 0, _i && is_gpu(device));
    release_ring(&all);
    close_job(&all);
}

static const char *const differences[] = {"-ksp_type cg", "-pc_type jacobi", "-ksp_rtol 1e-3",
                                          "-ksp_atol 1e-3", "-ksp_max_it 7"};

TEST_EACH(a_setting_that_differs_on_one_rank_is_refused, COUNT(differences)) {
    open_job(&all, 3, 0);
    lay_out_ring(&all, INDICES(5, 4, 3), 3, NULL);
    ALL_OK(&all, make_matrix);
    slabs[2].settings.options = differences[_i];
    ALL_GIVE(&all, make_solver, GSH_INVALID_ARGUMENT, "rank 2");
    release_ring(&all);
    close_job(&all);
}

TEST(bad_data_on_one_rank_is_refused_on_all_and_does_no_harm) {
    open_job(&all, 3, 0);
    lay_out_ring(&all, INDICES(5, 4, 3), 3, "-pc_type jacobi");
    slabs[1].columns[4] += 1LL << 32;
    ALL_GIVE(&all, make_matrix, GSH_OUT_OF_RANGE, "rank 1: ");
    slabs[1].columns[4] -= 1LL << 32;
    slabs[2].total++;
    run_step(&all, make_matrix);
    ck_assert_int_ne(all.ranks[0].status, GSH_OK);
    expect_alike(&all, "columns", all.ranks[0].status, "rank 2");
    slabs[2].total--;
    ALL_OK(&all, make_matrix);
    ALL_OK(&all, make_solver);
    slabs[2].values[3] = 0;
    ALL_GIVE(&all, update_values, GSH_INVALID_ARGUMENT, "rank 2: ");
    CONTAINS(all.ranks[0].message, "row 10");
    slabs[1].b[2] = NAN;
    ALL_GIVE(&all, solve, GSH_INVALID_ARGUMENT, "rank 1: ");
    set_diagonal(&all, 3);
    ALL_OK(&all, solve);
    expect_solution(&all);
    release_ring(&all);
    close_job(&all);
}
