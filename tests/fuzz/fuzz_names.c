/* Device names, compute capabilities, sizes and counts. What is accepted must match the grammar
 * that the manual gives, which is written here as regular expressions. */
#include "fuzz.h"

#include <compiler/cache.h>
#include <core/device/device.h>
#include <regex.h>
#include <stdio.h>

enum { GPU_COUNT = 3 };

static gsh_status check(backend_device *native) {
    return GSH_OK;
}

/* These stand in for the devices, which would bring in the whole library. */
device *device_at(int32_t index) {
    static const backend table = {.check = check};
    static device devices[1 + GPU_COUNT];
    devices[index] = (device){.backend = &table, .index = index};
    return &devices[index];
}

gsh_status device_count_gpus(int32_t *count) {
    *count = GPU_COUNT;
    return GSH_OK;
}

gsh_device device_handle(const device *self) {
    return (gsh_device){(uint64_t)self->index + 1};
}

gsh_status device_resolve(gsh_device handle, device **out) {
    return GSH_INVALID_HANDLE;
}

void gpu_get_versions(int32_t *toolkit, int32_t *driver) {
    *toolkit = *driver = 0;
}

#define BLANKS "[[:space:]]*"
#define WHOLE(pattern) "^" BLANKS "(" pattern ")" BLANKS "$"

enum { DEVICE, CAPABILITY, SIZE, NUMBER, GRAMMARS };

static bool matches(int grammar, const char *text) {
    static const char *const patterns[GRAMMARS] = {
        [DEVICE] = WHOLE("|cpu|cuda|cuda:" BLANKS "0*[0-2]"),
        [CAPABILITY] = WHOLE("[0-9]{1,3}(\\.[0-9]{1,3})?|sm_[0-9]{1,3}"),
        [SIZE] = WHOLE("|[0-9]+ *(b|[kmgt](i?b)?)?"),
        [NUMBER] = WHOLE("[0-9]+")};
    static regex_t compiled[GRAMMARS];
    if (!compiled[grammar].re_nsub)
        EXPECT(regcomp(&compiled[grammar], patterns[grammar], REG_EXTENDED | REG_ICASE) == 0);
    return regexec(&compiled[grammar], text, 0, NULL, 0) == 0;
}

void fuzz(char *input, int64_t nbytes) {
    gsh_device found;
    const gsh_status status = gsh_device_find(input, &found);
    if (accepted(status == GSH_NO_DEVICE ? GSH_INVALID_ARGUMENT : status, GSH_INVALID_ARGUMENT))
        EXPECT(matches(DEVICE, input));

    int32_t major, minor;
    if (accepted(gsh_capability_parse(input, &major, &minor), GSH_INVALID_ARGUMENT))
        EXPECT(matches(CAPABILITY, input) && major >= 0 && minor >= 0);

    int64_t count;
    if (text_parse_count(input, &count))
        EXPECT(matches(NUMBER, input) && count == strtoll(input, NULL, 10));

    __attribute__((cleanup(cache_close))) cache store;
    EXPECT(!setenv("GPUSHIM_CACHE_DIR", ".", 1));
    /* setenv would keep every value for ever. */
    static char setting[8192];
    snprintf(setting, sizeof setting, "GPUSHIM_CACHE_SIZE=%s", input);
    EXPECT(!putenv(setting));
    if (accepted(cache_open(&store), GSH_INVALID_ARGUMENT))
        EXPECT(matches(SIZE, input) && store.limit >= strtoll(input, NULL, 10));
}
