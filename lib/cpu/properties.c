#include "cpu.h"

#include <base/host.h>
#include <base/text.h>
#include <base/workers.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

/* Finds the line "key : value" in one of the kernel's files. */
static bool read_line(const char *path, const char *key, property_value *value) {
    FILE *file = fopen(path, "re");
    if (!file)
        return false;
    bool found = false;
    for (char line[sizeof value->text]; !found && fgets(line, sizeof line, file);) {
        const char *colon = strchr(line, ':');
        found = colon && strncmp(line, key, strlen(key)) == 0;
        if (found) {
            line[strcspn(line, "\n")] = '\0';
            text_copy(colon + 1 + strspn(colon + 1, " \t"), value->text, sizeof value->text);
        }
    }
    fclose(file);
    return found;
}

static void read_model_name(property_value *value) {
    struct utsname system;
    if (!read_line("/proc/cpuinfo", "model name", value))
        snprintf(value->text, sizeof value->text, "%s CPU",
                 uname(&system) == 0 ? system.machine : "Host");
}

static void read_total_memory(property_value *value) {
    value->number = host_total_memory();
}

static void read_free_memory(property_value *value) {
    value->number = read_line("/proc/meminfo", "MemAvailable", value)
                        ? strtoll(value->text, NULL, 10) * 1024
                        : (int64_t)sysconf(_SC_AVPHYS_PAGES) * sysconf(_SC_PAGESIZE);
}

#define STRING(chars) text_copy(chars, value->text, sizeof value->text)
#define NUMBER(amount) value->number = (amount)
#define READ(name) read_##name(value)
#define NONE value->known = false
#define PROPERTY_CASE(key, name, unit, type, on_gpu, on_cpu)                                       \
    case PROPERTY_##key:                                                                           \
        on_cpu;                                                                                    \
        break;

gsh_status cpu_get_property(backend_device *device, property key, property_value *value) {
    value->known = true;
    switch (key) {
        PROPERTY_TABLE(PROPERTY_CASE) /* NOLINT(bugprone-branch-clone): rows may be alike */
    case PROPERTY_COUNT:
        value->known = false;
    }
    return GSH_OK;
}
