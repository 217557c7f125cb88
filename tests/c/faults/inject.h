/* Makes the library's host allocations and backend calls fail, and counts what they hold. Each is
 * a point, and the points of one watch are numbered from 1, over all threads. */
#ifndef TESTS_INJECT_H
#define TESTS_INJECT_H

#include <stdbool.h>
#include <stdint.h>

typedef enum point_kind { HOST_ALLOCATION, BACKEND_CALL, POINT_KINDS } point_kind;

/* Watches the library until inject_end, and fails point `number`, or none for 0. If the fault is
 * `lasting`, every later point of the same kind fails too. */
void inject_begin(int64_t number, bool lasting);

/* Gives the name of the first point that failed, or null. */
const char *inject_end(void);

/* For slow calls on one thread: only the first turn of a loop has points. */
void inject_thin(bool on);

/* While the first is on, only threads that have called the second have points. What the others take
 * is still counted. */
void inject_confine(bool on);
void inject_choose_thread(void);

/* While this is on, a GPU that is asked says that its work is not done. */
void inject_busy(bool on);

typedef struct holdings {
    int64_t blocks, block_bytes; /* of the host's heap, taken during a watch */
    int64_t objects;             /* a backend's: memory, streams, events, arrays and so on */
    int64_t lifelong;            /* threads, stacks and built-in kernels */
} holdings;

holdings inject_holdings(void);

/* The points of that kind in all watches so far. */
int64_t inject_count(point_kind kind);

/* The rest is for the wrappers. */

/* Passes a point, and says whether it is to fail. */
bool point_fails(point_kind kind, const char *name);
bool is_watching(void);

extern _Atomic int64_t held_blocks, held_block_bytes, held_objects, held_lifelong;

/* Calls now inside CUDA or its simulation, whose own use of the heap is left alone. */
extern _Atomic int calls_in_driver;

void wrap_backends(void);

#endif
