/* Versions, properties by key, and compute capabilities. */
#include "device.h"
#include <backend/discover.h>
#include <base/descriptor.h>
#include <base/error.h>
#include <base/reply.h>
#include <base/text.h>

#include <string.h>

#define PROPERTY_ROW(key, name, unit, type, ...) {#key, name, unit, GSH_PROPERTY_##type},
static const struct {
    const char *key, *name, *unit;
    int32_t type;
} rows[] = {PROPERTY_TABLE(PROPERTY_ROW)};

void gsh_library_get_version(int32_t *major, int32_t *minor, int32_t *patch) {
    if (major)
        *major = GSH_VERSION_MAJOR;
    if (minor)
        *minor = GSH_VERSION_MINOR;
    if (patch)
        *patch = GSH_VERSION_PATCH;
}

void gsh_cuda_get_versions(int32_t *toolkit, int32_t *driver) {
    int32_t unwanted;
    gpu_get_versions(toolkit ? toolkit : &unwanted, driver ? driver : &unwanted);
}

int32_t gsh_property_get_count(void) {
    return PROPERTY_COUNT;
}

gsh_status gsh_property_get_info(int32_t index, gsh_property_info *info) {
    if (index < 0 || index >= PROPERTY_COUNT)
        return fail(GSH_OUT_OF_RANGE, "there is no property %d: they are numbered 0 to %d", index,
                    PROPERTY_COUNT - 1);
    gsh_property_info value = {.type = rows[index].type};
    text_copy(rows[index].key, value.key, sizeof value.key);
    text_copy(rows[index].name, value.name, sizeof value.name);
    text_copy(rows[index].unit, value.unit, sizeof value.unit);
    return WRITE_DESCRIPTOR(gsh_property_info, info, &value);
}

static gsh_status read_property(gsh_device handle, const char *key, bool as_text,
                                property_value *value) {
    device *self;
    TRY(device_resolve(handle, &self));
    int index = 0;
    while (index < PROPERTY_COUNT && strcmp(rows[index].key, key) != 0)
        index++;
    if (index == PROPERTY_COUNT)
        return fail(GSH_NOT_FOUND, "no property has the key \"%.200s\"; gpuinfo --json lists them",
                    key);
    if ((rows[index].type == GSH_PROPERTY_TEXT) != as_text)
        return fail(GSH_TYPE_MISMATCH, "property \"%s\" is %s", key,
                    as_text ? "an integer; read it with gsh_device_get_integer"
                            : "text; read it with gsh_device_get_text");
    TRY(CALL(self, get_property, index, value));
    if (!value->known)
        return fail(GSH_NOT_SUPPORTED, "device %s has no property \"%s\"", self->id, key);
    return GSH_OK;
}

gsh_status gsh_device_get_integer(gsh_device device, const char *key, int64_t *value) {
    REQUIRE(key);
    REQUIRE(value);
    property_value found = {0};
    TRY(read_property(device, key, false, &found));
    *value = found.number;
    return GSH_OK;
}

gsh_status gsh_device_get_text(gsh_device device, const char *key, char *text, int64_t capacity,
                               int64_t *length) {
    REQUIRE(key);
    property_value found = {0};
    TRY(read_property(device, key, true, &found));
    return text_return(found.text, text, capacity, length);
}

/* Reads one to three digits. */
static bool take_number(const char **at, int32_t *number) {
    const size_t digits = strspn(*at, "0123456789");
    if (digits < 1 || digits > 3)
        return false;
    *number = 0;
    for (size_t i = 0; i < digits; i++)
        *number = 10 * *number + (*(*at)++ - '0');
    return true;
}

gsh_status gsh_capability_parse(const char *text, int32_t *major, int32_t *minor) {
    REQUIRE(text);
    REQUIRE(major);
    REQUIRE(minor);
    const phrase word = text_trim_lower(text);
    const bool prefixed = strncmp(word.chars, "sm_", 3) == 0;
    const char *at = word.chars + (prefixed ? 3 : 0);
    int32_t first = 0, second = 0;
    bool valid = take_number(&at, &first);
    if (valid && !prefixed && *at == '.') {
        at++;
        valid = take_number(&at, &second);
    } else if (prefixed || first >= 20) {
        /* "10" and "12" are majors; the generations once written that way are long gone. */
        second = first % 10;
        first /= 10;
    }
    if (!valid || *at != '\0')
        return fail(GSH_INVALID_ARGUMENT,
                    "\"%.200s\" is no compute capability; write one such as 8.6 or sm_86", text);
    *major = first;
    *minor = second;
    return GSH_OK;
}

gsh_status gsh_device_has_capability(gsh_device device, int32_t major, int32_t minor,
                                     int32_t *answer) {
    REQUIRE(answer);
    struct device *self;
    TRY(device_resolve(device, &self));
    if (major < 0 || minor < 0)
        return fail(GSH_INVALID_ARGUMENT, "compute capability %d.%d is negative", major, minor);
    const int64_t own = device_limit(self, PROPERTY_compute_capability_major);
    const int64_t own_minor = device_limit(self, PROPERTY_compute_capability_minor);
    *answer = own > 0 && (own > major || (own == major && own_minor >= minor));
    return GSH_OK;
}
