#include "inject.h"

#include <stddef.h>

_Atomic int64_t held_blocks, held_block_bytes, held_objects, held_lifelong;
_Atomic int calls_in_driver;

static _Atomic bool watching, lasts, broken[POINT_KINDS];
static _Atomic int64_t countdown, passed[POINT_KINDS];
static const char *_Atomic culprit;

void inject_begin(int64_t number, bool lasting) {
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
    if (!watching)
        return false;
    passed[kind]++;
    if (--countdown != 0)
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
