/* Communicators of one rank, which sends no messages. */
#include "walk.h"

static gsh_status sum_alone(void *context, double *values, int32_t count) {
    EXPECT(!context && values && count > 0);
    return GSH_OK;
}

static gsh_status never_post(void *context, int32_t rank, void *data, int32_t nbytes) {
    EXPECT(!context && !data && rank < 0 && nbytes < 0);
    return GSH_OK;
}

static gsh_status wait_for_nothing(void *context) {
    EXPECT(!context);
    return GSH_OK;
}

PLAIN_MOVE(0, gsh_communicator_create,
           pointer(DESC(gsh_communicator_desc, spoils(WRONG) ? NULL : sum_alone,
                        spoils(WRONG) ? NULL : never_post, spoils(WRONG) ? NULL : never_post,
                        spoils(WRONG) ? NULL : wait_for_nothing, .rank = constant(0, 0),
                        .size = spoils(WRONG) ? -(int32_t)random_below(2) : 1,
                        .flags = bits(0, GSH_COMMUNICATOR_DEVICE_POINTERS),
                        .reserved = reserved())),
           NEW(communicator))
PLAIN_MOVE(NEEDS(communicator), gsh_communicator_get_info, LOCAL(communicator),
           INFO(gsh_communicator_info))

MOVE(begin_together, NEEDS(communicator)) {
    const gsh_communicator ranks = LOCAL(communicator);
    if (judge(gsh_communicator_begin(ranks)))
        EXPECT(gsh_communicator_end(ranks, GSH_OK, NULL) == GSH_OK);
}

MOVE(end_together, NEEDS(communicator)) {
    const gsh_communicator ranks = LOCAL(communicator);
    const bool begun = !spoils(WRONG), fails = spoils(WRONG);
    if (begun && is_alive(ranks.id) && ranks.id == GOOD(communicator).id)
        EXPECT(gsh_communicator_begin(ranks) == GSH_OK);
    judge(gsh_communicator_end(ranks, fails ? GSH_READ_ONLY : GSH_OK, "a rank's own failure"));
}
