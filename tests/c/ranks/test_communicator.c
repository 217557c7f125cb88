/* The promises of communicator.h. */
#include "ring.h"

static job all;

static gsh_status meet(rank *self) {
    gsh_communicator_begin(self->ranks);
    return gsh_communicator_end(self->ranks, GSH_OK, NULL);
}

static gsh_status fail_but_on_first(rank *self) {
    gsh_communicator_begin(self->ranks);
    return gsh_communicator_end(self->ranks,
                                INDICES(GSH_OK, GSH_READ_ONLY, GSH_NOT_FOUND)[self->number],
                                self->number == 1 ? "100%s of é is gone" : "the second failure");
}

TEST(the_first_rank_that_fails_gives_all_its_status_and_text) {
    open_job(&all, 3, 0);
    ALL_GIVE(&all, fail_but_on_first, GSH_READ_ONLY, "rank 1: 100%s of é is gone");
    ALL_OK(&all, meet);
    close_job(&all);
}

static gsh_status fail_in_a_call_of_its_own(rank *self) {
    gsh_device found;
    gsh_communicator_begin(self->ranks);
    return gsh_communicator_end(self->ranks,
                                gsh_device_find(self->number ? "abacus" : "cpu", &found), NULL);
}

TEST(with_no_text_the_threads_last_message_is_told) {
    open_job(&all, 2, 0);
    run_step(&all, fail_in_a_call_of_its_own);
    ck_assert_int_ne(all.ranks[1].status, GSH_OK);
    expect_alike(&all, "", all.ranks[1].status, "abacus");
    close_job(&all);
}

static gsh_status later[MAX_RANKS][2];

static gsh_status leave_early_in_a_nest(rank *self) {
    gsh_communicator_begin(self->ranks);
    if (self->number == 2)
        return gsh_communicator_end(self->ranks, GSH_INTERRUPTED, "Ctrl-C");
    later[self->number][0] = meet(self);
    later[self->number][1] = make_matrix(self);
    return gsh_communicator_end(self->ranks, GSH_OK, NULL);
}

TEST(a_rank_that_has_failed_may_leave_out_the_calls_up_to_the_end) {
    open_job(&all, 3, 0);
    lay_out_ring(&all, INDICES(2, 2, 2), 3, NULL);
    ALL_GIVE(&all, leave_early_in_a_nest, GSH_INTERRUPTED, "rank 2: Ctrl-C");
    for (int i = 0; i < 4; i++)
        ck_assert_int_eq(later[i / 2][i % 2], GSH_INTERRUPTED);
    ALL_OK(&all, make_matrix);
    release_ring(&all);
    close_job(&all);
}

TEST(an_end_needs_a_begin_on_the_same_thread_which_has_the_communicator_to_itself) {
    open_job(&all, 1, 0);
    const gsh_communicator ranks = all.ranks[0].ranks;
    REFUSED(GSH_INVALID_ARGUMENT, gsh_communicator_end(ranks, GSH_OK, NULL));
    OK(gsh_communicator_begin(ranks));
    ALL_GIVE(&all, meet, GSH_INVALID_ARGUMENT, "has not called gsh_communicator_begin");
    lay_out_ring(&all, INDICES(3), 3, NULL);
    ALL_GIVE(&all, make_matrix, GSH_INVALID_ARGUMENT, "another thread");
    OK(gsh_communicator_end(ranks, GSH_OK, NULL));
    ALL_OK(&all, meet);
    close_job(&all);
}

TEST_EACH(a_function_that_fails_once_fails_the_call_on_all_ranks, CALLBACKS) {
    open_job(&all, 3, 0);
    lay_out_ring(&all, INDICES(5, 4, 3), 3, NULL);
    ALL_OK(&all, make_matrix);
    ALL_OK(&all, make_solver);
    all.ranks[1].refusals[_i] = 1;
    ALL_GIVE(&all, solve, GSH_NOT_FOUND, "rank 1: the communicator's");
    ALL_OK(&all, solve);
    expect_solution(&all);
    release_ring(&all);
    close_job(&all);
}

TEST(a_function_that_fails_twice_is_never_called_again) {
    open_job(&all, 2, 0);
    all.ranks[0].refusals[SUM] = all.ranks[1].refusals[SUM] = 3;
    for (int again = 0; again < 2; again++) {
        run_step(&all, meet);
        for (int r = 0; r < 2; r++) {
            ck_assert_int_eq(all.ranks[r].status, GSH_NOT_FOUND);
            CONTAINS(all.ranks[r].message, "cannot be told");
            ck_assert_int_eq(all.ranks[r].refusals[SUM], 1);
        }
    }
    close_job(&all);
}

static gsh_status solve_or_multiply(rank *self) {
    return self->number == 1 ? multiply(self) : solve(self);
}

TEST(ranks_in_different_calls_are_told_so) {
    open_job(&all, 3, 0);
    lay_out_ring(&all, INDICES(5, 4, 3), 3, NULL);
    ALL_OK(&all, make_matrix);
    ALL_OK(&all, make_solver);
    ALL_GIVE(&all, solve_or_multiply, GSH_INVALID_ARGUMENT, "not in the same call");
    ALL_OK(&all, solve);
    expect_solution(&all);
    release_ring(&all);
    close_job(&all);
}

TEST_EACH(a_wrong_descriptor_on_one_rank_is_refused_on_all_and_deletes_nothing, 5) {
    describe_job(&all, 3, 0);
    gsh_communicator_desc *desc = &all.ranks[1].desc;
    desc->send = _i == 0 ? NULL : desc->send;
    desc->receive = _i == 1 ? NULL : desc->receive;
    desc->wait = _i == 2 ? NULL : desc->wait;
    desc->flags = _i == 3 ? 2 : 0;
    desc->reserved = _i == 4;
    ALL_GIVE(&all, create_communicator, GSH_INVALID_ARGUMENT, "rank 1: ");
    for (int r = 0; r < 3; r++)
        ck_assert(all.ranks[r].ranks.id == 0 && all.ranks[r].deletions == 0);
}

TEST_EACH(ranks_that_disagree_on_their_numbers_are_all_refused, 4) {
    describe_job(&all, 3, 0);
    all.ranks[1].desc.rank = (int32_t)INDICES(2, 3, 1, 1)[_i];
    all.ranks[1].desc.size = (int32_t)INDICES(3, 3, 4, 2)[_i];
    run_step(&all, create_communicator);
    ck_assert_ptr_null(all.fault);
    for (int r = 0; r < 3; r++) {
        ck_assert_int_eq(all.ranks[r].status, GSH_INVALID_ARGUMENT);
        CONTAINS(all.ranks[r].message, "number themselves");
    }
}

TEST(the_deleter_runs_once_the_last_user_is_released) {
    open_job(&all, 2, 0);
    lay_out_ring(&all, INDICES(5, 4), 3, NULL);
    ALL_OK(&all, make_matrix);
    for (int r = 0; r < 2; r++)
        OK(gsh_communicator_release(all.ranks[r].ranks));
    ALL_OK(&all, make_solver);
    ALL_OK(&all, release_matrix);
    ALL_OK(&all, solve);
    expect_solution(&all);
    for (int r = 0; r < 2; r++) {
        ck_assert_int_eq(all.ranks[r].deletions, 0);
        OK(release_solver(&all.ranks[r]));
        ck_assert_int_eq(all.ranks[r].deletions, 1);
    }
}

static gsh_communicator_info describe(const rank *self) {
    gsh_communicator_info info = {.struct_size = sizeof info};
    OK(gsh_communicator_get_info(self->ranks, &info));
    return info;
}

TEST(a_product_sends_each_neighbour_its_one_entry_and_is_counted) {
    open_job(&all, 3, 0);
    lay_out_ring(&all, INDICES(50, 40, 30), 3, NULL);
    ALL_OK(&all, make_matrix);
    const rank before = all.ranks[1], *after = &all.ranks[1];
    const gsh_communicator_info old = describe(after);
    ALL_OK(&all, multiply);
    expect_product(&all);
    const gsh_communicator_info new = describe(after);
    ck_assert(new.rank == 1 && new.size == 3 && new.flags == 0);
    ck_assert_int_eq(after->calls[SEND] - before.calls[SEND], 2);
    ck_assert_int_eq(after->sent_bytes - before.sent_bytes, 2 * sizeof(double));
    ck_assert_int_eq(new.messages - old.messages, 2);
    ck_assert_int_eq(new.message_bytes - old.message_bytes, 2 * sizeof(double));
    ck_assert_int_eq(new.sums - old.sums, after->calls[SUM] - before.calls[SUM]);
    release_ring(&all);
    close_job(&all);
}
