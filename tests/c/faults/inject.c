#include "inject.h"

#include <execinfo.h>
#include <stddef.h>
#include <string.h>

_Atomic int64_t held_blocks, held_block_bytes, held_objects, held_lifelong;
_Atomic int calls_in_driver;

static _Atomic bool watching, lasts, broken[POINT_KINDS];
static _Atomic int64_t countdown, passed[POINT_KINDS];
static const char *_Atomic culprit;

enum { FRAMES = 8, SITES = 1 << 12 };
static bool thinned;
static struct site {
    uintptr_t hash;
    int visits;
} sites[SITES];

void inject_thin(bool on) {
    thinned = on;
}

static _Atomic bool confined;
static _Thread_local bool chosen;

void inject_confine(bool on) {
    confined = on;
}

void inject_choose_thread(void) {
    chosen = true;
}

static bool is_repeat(void) {
    void *frames[FRAMES];
    uintptr_t hash = 1;
    for (int i = backtrace(frames, FRAMES); i-- > 0;)
        hash = hash * 1000003 + (uintptr_t)frames[i];
    uintptr_t slot = hash % SITES;
    while (sites[slot].visits && sites[slot].hash != hash)
        slot = (slot + 1) % SITES;
    sites[slot].hash = hash;
    return sites[slot].visits++ > 0;
}

void inject_begin(int64_t number, bool lasting) {
    if (thinned)
        memset(sites, 0, sizeof sites);
    wrap_backends();
    countdown = number;
    lasts = lasting;
    broken[HOST_ALLOCATION] = broken[BACKEND_CALL] = false;
    culprit = NULL;
    watching = true;
}

const char *inject_end(void) {
    watching = false;
    return culprit;
}

bool is_watching(void) {
    return watching;
}

bool point_fails(point_kind kind, const char *name) {
    if (!watching || (confined && !chosen))
        return false;
    passed[kind]++;
    if (countdown <= 0 || (thinned && is_repeat()) || --countdown != 0)
        return broken[kind];
    culprit = name;
    broken[kind] = lasts;
    return true;
}

holdings inject_holdings(void) {
    return (holdings){held_blocks, held_block_bytes, held_objects, held_lifelong};
}

int64_t inject_count(point_kind kind) {
    return passed[kind];
}
