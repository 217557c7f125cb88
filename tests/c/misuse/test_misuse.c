/* GPUSHIM_TEST_SEED and GPUSHIM_TEST_MOVES give another walk, or a longer one. */
#include "walk.h"

#include <stdlib.h>

static int64_t setting(const char *name, int64_t otherwise) {
    const char *text = getenv(name);
    if (!text || !*text)
        return otherwise;
    char *end = NULL;
    const int64_t value = strtoll(text, &end, 10);
    ck_assert_msg(!*end && value > 0, "%s is \"%s\"; give a whole number from 1", name, text);
    return value;
}

TEST(random_calls_with_one_flaw_are_refused_cleanly_and_sound_ones_succeed) {
    enum { USUAL_MOVES = 30000 };
    const int64_t moves = setting("GPUSHIM_TEST_MOVES", USUAL_MOVES);
    const uint64_t seed = (uint64_t)setting("GPUSHIM_TEST_SEED", 1);
    walk(seed, moves / 2, other_stream());
    walk(~seed, moves / 2, is_gpu(device) ? cpu_stream : (gsh_stream){0});
    /* Chance may have passed a move by, but it will not do so for long. */
    for (uint64_t more = 1; more <= 50 && find_untried_move(); more++)
        walk(seed + (more << 32), USUAL_MOVES / 5, other_stream());
    ck_assert_msg(!find_untried_move(), "%s went only one way", find_untried_move());
}
