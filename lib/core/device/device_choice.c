/* Which device a name, or no name, means. */
#include "device.h"

#include <backend/discover.h>
#include <base/error.h>
#include <base/text.h>
#include <base/workers.h>

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static bool read_rank(const char *variable, int64_t *rank) {
    const char *value = getenv(variable);
    return value && text_parse_count(value, rank);
}

/* The innermost launcher counts, so those that run inside others come first. Containers copy
 * Slurm's rank to LOCAL_RANK, so that comes before MPI's only when torchrun has set it. */
static int64_t local_rank(void) {
    static const char *const variables[] = {"OMPI_COMM_WORLD_LOCAL_RANK",
                                            "MV2_COMM_WORLD_LOCAL_RANK",
                                            "MPI_LOCALRANKID",
                                            "PALS_LOCAL_RANKID",
                                            "PMI_LOCAL_RANK",
                                            "FLUX_TASK_LOCAL_ID",
                                            "LOCAL_RANK",
                                            "SLURM_LOCALID"};
    int64_t rank = 0;
    if (getenv("TORCHELASTIC_RUN_ID") && read_rank("LOCAL_RANK", &rank))
        return rank;
    for (size_t i = 0; i < sizeof variables / sizeof *variables; i++)
        if (read_rank(variables[i], &rank))
            return rank;
    return 0;
}

/* GPUs that other processes held are tried last, so that a choice, once made, stays. */
static gsh_status reserve_first_free(device **candidates, int32_t count, device **out) {
    const int64_t first = local_rank() % count;
    gsh_status status = GSH_NO_DEVICE;
    for (int32_t i = 0; status != GSH_OK && i < 2 * count; i++) {
        *out = candidates[(first + i) % count];
        if (i < count && (*out)->was_taken)
            continue;
        status = CALL(*out, reserve);
        (*out)->was_taken = status != GSH_OK;
    }
    return status;
}

/* Ranks go round the usable GPUs. */
static gsh_status choose_gpu(device **out) {
    int32_t count = 0, usable = 0;
    device *candidates[MAX_GPUS];
    TRY(device_count_gpus(&count));
    gsh_status status = GSH_NO_DEVICE;
    error_mute();
    for (int32_t i = 1; i <= count; i++) {
        status = CALL(device_at(i), check);
        if (status == GSH_OK)
            candidates[usable++] = device_at(i);
    }
    if (usable > 0)
        status = reserve_first_free(candidates, usable, out);
    error_unmute();
    return error_raise(status);
}

static gsh_status choose_numbered_gpu(int64_t ordinal, device **out) {
    int32_t count = 0;
    TRY(device_count_gpus(&count));
    if (ordinal >= count)
        return fail(GSH_NO_DEVICE, "there is no cuda:%" PRId64 ": %d GPU%s visible, from cuda:0",
                    ordinal, count, count == 1 ? " is" : "s are");
    *out = device_at((int32_t)ordinal + 1);
    return CALL(*out, check);
}

static gsh_status choose_named(const char *name, device **out) {
    const phrase word = text_trim_lower(name);
    int64_t ordinal;
    if (strcmp(word.chars, "cpu") == 0) {
        *out = device_at(0);
        return GSH_OK;
    }
    if (strcmp(word.chars, "cuda") == 0)
        return choose_gpu(out);
    if (strncmp(word.chars, "cuda:", 5) == 0 && text_parse_count(word.chars + 5, &ordinal))
        return choose_numbered_gpu(ordinal, out);
    return fail(GSH_INVALID_ARGUMENT, "\"%.200s\" names no device; use cpu, cuda or cuda:N", name);
}

static bool is_blank(const char *name) {
    return !name || !text_trim_lower(name).chars[0];
}

static gsh_status choose_default(device **out) {
    const char *setting = getenv("GPUSHIM_DEVICE");
    if (!is_blank(setting)) {
        const gsh_status status = choose_named(setting, out);
        return status == GSH_OK ? GSH_OK : fail(status, "GPUSHIM_DEVICE: %s", error_message());
    }
    error_mute();
    const gsh_status status = choose_gpu(out);
    error_unmute();
    if (status == GSH_NO_DRIVER || status == GSH_NO_DEVICE || status == GSH_NOT_SUPPORTED)
        *out = device_at(0);
    else if (status != GSH_OK)
        return fail(status, "%s. To use the CPU instead, set GPUSHIM_DEVICE=cpu", error_message());
    return GSH_OK;
}

gsh_status device_find_own_gpu(device **out) {
    const char *setting = getenv("GPUSHIM_DEVICE");
    if (!is_blank(setting))
        TRY(choose_default(out));
    return is_blank(setting) || (*out)->backend->is_host ? choose_gpu(out) : GSH_OK;
}

device *device_find_home(device *own, const void *pointer) {
    pointer_place place = {0};
    const bool chosen = CALL(own, owns, pointer, false, &place) && place.anywhere &&
                        place.maker > 0 && device_at(place.maker + 1);
    return chosen ? device_at(place.maker + 1) : own;
}

gsh_status gsh_device_find(const char *name, gsh_device *out) {
    REQUIRE_OUT(out);
    TRY(workers_check_setting());
    device *found = NULL;
    TRY(is_blank(name) ? choose_default(&found) : choose_named(name, &found));
    *out = device_handle(found);
    return GSH_OK;
}

gsh_status gsh_cuda_check(void) {
    device *found;
    return choose_gpu(&found);
}
