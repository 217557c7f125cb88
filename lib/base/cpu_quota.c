#include "cpu_quota.h"

#include "host.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int32_t lesser(int32_t most, int64_t count) {
    return count < most ? (int32_t)count : most;
}

/* Reads the first two numbers of a group's file. Each that is not there, as in "max", is 0. */
static void read_numbers(const char *folder, const char *name, int64_t numbers[2]) {
    char path[PATH_MAX], line[64] = "", *rest;
    const bool fits = snprintf(path, sizeof path, "%s/%s", folder, name) < PATH_MAX;
    FILE *file = fits ? fopen(path, "re") : NULL;
    if (file && !fgets(line, sizeof line, file))
        line[0] = '\0';
    if (file)
        fclose(file);
    numbers[0] = strtoll(line, &rest, 10);
    numbers[1] = strtoll(rest, NULL, 10);
}

/* A group may run for so many microseconds in each period of so many. */
static int32_t heed_group(const char *folder, bool unified, int32_t most) {
    int64_t times[3];
    read_numbers(folder, unified ? "cpu.max" : "cpu.cfs_quota_us", times);
    if (!unified)
        read_numbers(folder, "cpu.cfs_period_us", times + 1);
    return times[0] > 0 && times[1] > 0 ? lesser(most, (times[0] - 1) / times[1] + 1) : most;
}

/* At `place` is mounted the part of the hierarchy from the group `root` down. */
static int32_t heed_ancestors(const char *place, const char *root, const char *group, bool unified,
                              int32_t most) {
    const size_t hidden = strcmp(root, "/") == 0 ? 0 : strlen(root);
    if (strncmp(group, root, hidden) != 0)
        return most;
    const char *below = group + hidden;
    char folder[PATH_MAX];
    /* A group outside the process's namespace begins with "/../". */
    if ((*below && *below != '/') || strncmp(below, "/../", 4) == 0 ||
        snprintf(folder, sizeof folder, "%s%s", place, below) >= PATH_MAX)
        return most;
    for (char *end = strchr(folder, '\0'); end; end = strrchr(folder + strlen(place), '/')) {
        *end = '\0';
        most = heed_group(folder, unified, most);
    }
    return most;
}

static bool lists_cpu(char *names) {
    for (const char *name; (name = strsep(&names, ","));)
        if (strcmp(name, "cpu") == 0)
            return true;
    return false;
}

/* The list of mounts writes a space as \040, and likewise a tab, a newline and a backslash. */
static const char *unescape(char *path) {
    char *to = path;
    for (const char *from = path; *from; from++) {
        const bool escaped = *from == '\\' && strspn(from + 1, "01234567") >= 3;
        *to++ = (char)(escaped ? (from[1] & 7) << 6 | (from[2] & 7) << 3 | (from[3] & 7) : *from);
        from += escaped ? 3 : 0;
    }
    *to = '\0';
    return path;
}

/* Gives the field after the next `skipped`, and moves past it. */
static char *take_field(char **line, int skipped) {
    while (skipped-- > 0)
        strsep(line, " \n");
    return strsep(line, " \n");
}

/* A line is "id parent device root place options... - type source controllers". */
static int32_t heed_mounts(const char *group, bool unified, int32_t most) {
    FILE *file = fopen("/proc/self/mountinfo", "re");
    if (!file)
        return most;
    OWNED char *line = NULL;
    for (size_t room = 0; getline(&line, &room, file) > 0;) {
        char *head = line, *tail = strstr(line, " - ");
        const char *type = take_field(&tail, 2);
        char *controllers = take_field(&tail, 1);
        char *root = take_field(&head, 3), *place = take_field(&head, 0);
        if (type && place && strcmp(type, unified ? "cgroup2" : "cgroup") == 0 &&
            (unified || lists_cpu(controllers)))
            most = heed_ancestors(unescape(place), unescape(root), group, unified, most);
    }
    fclose(file);
    return most;
}

/* A line is "id:controllers:group". The unified hierarchy, of version 2, names no controllers. */
int32_t cpu_quota_count_cores(int32_t most) {
    FILE *file = fopen("/proc/self/cgroup", "re");
    if (!file)
        return most;
    OWNED char *line = NULL;
    for (size_t room = 0; getline(&line, &room, file) > 0;) {
        char *group = line;
        line[strcspn(line, "\n")] = '\0';
        strsep(&group, ":");
        char *controllers = strsep(&group, ":");
        if (!group)
            continue;
        const bool unified = !*controllers;
        if (unified || lists_cpu(controllers))
            most = heed_mounts(group, unified, most);
    }
    fclose(file);
    return most;
}
