#include "../suite.h"
#include "../team.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>

static const char *fail_in_own_words(int rank, void *shared) {
    (void)shared;
    static const char *const keys[THREADS] = {"alpha",   "bravo", "charlie", "delta",
                                              "foxtrot", "golf",  "hotel",   "india"};
    if (gsh_error_get_message(NULL, 0) != 0 || *message())
        return "a new thread began with a message";
    for (int i = 0; i < 1000; i++) {
        gsh_device_get_integer(device, keys[rank], &(int64_t){0});
        sched_yield();
        if (!strstr(message(), keys[rank]))
            return "another thread replaced the message";
    }
    return NULL;
}

TEST(each_thread_has_its_own_message) {
    REFUSED(GSH_NOT_FOUND, gsh_device_get_integer(device, "echo", &(int64_t){0}));
    run_together(fail_in_own_words, NULL);
    MESSAGE_HAS("echo");
}

/* Allocates, uploads backwards, downloads and releases, on memory that differs with the rank. */
static const char *make_round_trips(int rank, void *shared) {
    int64_t n = *(int64_t *)shared;
    int32_t *sent = malloc(4 * (size_t)n), *received = calloc((size_t)n, 4);
    const char *fault = NULL;
    for (int round = 0; round < (n < MIB ? 50 : 2) && !fault; round++) {
        for (int64_t i = 0; i < n; i++)
            sent[i] = (int32_t)((i * THREADS + rank) ^ round);
        gsh_buffer_desc desc = {.struct_size = sizeof desc, .memory = rank % 3};
        gsh_buffer buffer;
        if (gsh_buffer_allocate(stream, 4 * n, &desc, &buffer) ||
            copy(STRIDED(BUFFER(buffer, GSH_INT32, n), 4 * n - 4, -4), HOST(sent, GSH_INT32, n)) ||
            copy(HOST(received, GSH_INT32, n), BUFFER(buffer, GSH_INT32, n)) ||
            gsh_device_report_memory(device, NULL, 0, NULL) || gsh_buffer_release(buffer))
            fault = "a call failed";
        for (int64_t i = 0; i < n && !fault; i++)
            if (received[i] != sent[n - 1 - i])
                fault = "the data changed";
    }
    free(sent);
    free(received);
    return fault;
}

TEST_EACH(new_threads_copy_small_and_large_data_at_the_same_time, 2) {
    int64_t n = _i ? 5 * MIB / 2 + 1 : 1001;
    run_together(make_round_trips, &n);
}

enum { RACED = 100000 };

typedef struct race {
    gsh_buffer buffer;
    gsh_texture texture;
    const float *values;
    atomic_int calls, releases;
} race;

/* Two threads release an object once it is in use. The others use it until it is gone. */
static const char *use_or_release(int rank, void *shared) {
    race *state = shared;
    if (rank < 2) {
        while (atomic_load(&state->calls) < 2)
            sched_yield();
        gsh_status status = state->buffer.id ? gsh_buffer_release(state->buffer)
                                             : gsh_texture_release(state->texture);
        atomic_fetch_add(&state->releases, status == GSH_OK);
        return status == GSH_OK || status == GSH_INVALID_HANDLE ? NULL : "a release failed";
    }
    float *received = malloc(sizeof(float) * RACED);
    gsh_view out = HOST(received, GSH_FLOAT32, RACED);
    gsh_status status;
    do {
        memset(received, 0, sizeof(float) * RACED);
        atomic_fetch_add(&state->calls, 1);
        status = state->buffer.id
                     ? copy(out, BUFFER(state->buffer, GSH_FLOAT32, RACED))
                     : gsh_texture_resample(stream, state->texture, &(double){1}, NULL, &out);
    } while (status == GSH_OK &&
             memcmp((void *)received, (const void *)state->values, sizeof(float) * RACED) == 0);
    free(received);
    if (status == GSH_INVALID_HANDLE)
        return NULL;
    return status == GSH_OK ? "a call succeeded with wrong data" : "a call failed in another way";
}

TEST_EACH(a_handle_released_in_mid_call_gives_the_right_result_or_a_status, 2) {
    float *values = new_host(sizeof(float) * RACED);
    for (int i = 0; i < RACED; i++)
        values[i] = (float)i;
    gsh_view source = HOST(values, GSH_FLOAT32, RACED);
    for (int round = 0; round < 20; round++) {
        race state = {.values = values};
        if (_i) {
            OK(gsh_texture_upload(stream, &source, NULL, NULL, &state.texture));
        } else {
            OK(gsh_buffer_allocate(stream, sizeof(float) * RACED, NULL, &state.buffer));
            OK(copy(BUFFER(state.buffer, GSH_FLOAT32, RACED), source));
        }
        run_together(use_or_release, &state);
        ck_assert_int_eq(state.releases, 1);
    }
}

/* Two threads lock and unlock the memory that the others upload through its bare address. */
static const char *register_or_upload(int rank, void *host) {
    for (int round = 0; round < 100; round++) {
        gsh_view locked = {.struct_size = sizeof locked};
        gsh_array array;
        int32_t values[LINE];
        if (rank < 2 ? gsh_view_register(stream, AT(line_at(host)), NULL, &locked) ||
                           gsh_buffer_release(locked.buffer)
                     : gsh_array_create(stream, AT(line_at(host)), NULL, &array) ||
                           gsh_array_read(stream, array, NULL, AT(line_at(values))) ||
                           gsh_array_release(array))
            return "a call failed";
        if (rank >= 2 && value_at(values) != 9)
            return "the data changed";
    }
    return NULL;
}

TEST(a_registration_may_end_while_another_thread_copies_from_its_memory) {
    void *host = new_host(LINE_BYTES);
    fill(cpu_stream, line_at(host), 9);
    run_together(register_or_upload, host);
}
