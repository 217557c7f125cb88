/* Counted objects, and the table of checked handles to them. */
#ifndef BASE_HANDLE_H
#define BASE_HANDLE_H

#include "host.h"

#include <stdatomic.h>
#include <stdbool.h>

/* The first member of everything that a handle names. Without `destroy` it lives for ever. */
typedef struct object {
    _Atomic int64_t references;
    void (*destroy)(void *self);
} object;

void object_init(object *self, void (*destroy)(void *self));

/* Runs `destroy`, which cannot change the thread's error message. */
void object_destroy(object *self);

/* Both take null. No lock may be held at a drop, which can run a user's deleter. */
static inline void *object_hold(void *self) {
    object *base = self;
    if (base && base->destroy)
        atomic_fetch_add_explicit(&base->references, 1, memory_order_relaxed);
    return self;
}

static inline void object_drop(void *self) {
    object *base = self;
    if (base && base->destroy &&
        atomic_fetch_sub_explicit(&base->references, 1, memory_order_acq_rel) == 1)
        object_destroy(base);
}

/* For an object found in a list that it leaves only while it is being destroyed. */
bool object_hold_if_alive(void *self);

/* `HELD buffer *b = NULL;` drops its reference on every way out of the scope. */
void object_drop_at(void *variable);
#define HELD __attribute__((cleanup(object_drop_at)))

#define KIND_TABLE(X)                                                                              \
    X(DEVICE, "device")                                                                            \
    X(STREAM, "stream")                                                                            \
    X(EVENT, "event")                                                                              \
    X(MAPPING, "mapping")                                                                          \
    X(BUFFER, "buffer")                                                                            \
    X(ARRAY, "array")                                                                              \
    X(TEXTURE, "texture")                                                                          \
    X(SURFACE, "surface")                                                                          \
    X(MODULE, "module")                                                                            \
    X(KERNEL, "kernel")                                                                            \
    X(LAUNCH, "launch")                                                                            \
    X(GRAPH, "graph")                                                                              \
    X(SNAPSHOT, "snapshot")                                                                        \
    X(CSR, "sparse matrix")                                                                        \
    X(SOLVER, "solver")                                                                            \
    X(OPERATOR, "operator")                                                                        \
    X(COMMUNICATOR, "communicator")

#define KIND_CONSTANT(kind, name) KIND_##kind,
typedef enum handle_kind { KIND_TABLE(KIND_CONSTANT) KIND_COUNT } handle_kind;

/* Makes a handle, which holds a reference of its own. */
gsh_status handle_create(handle_kind kind, void *self, uint64_t *id);

/* Sets the pointer at `variable` to the handle's object, with a reference for the caller. */
gsh_status handle_resolve(handle_kind kind, uint64_t id, void *variable);

/* These never write the error message. The second gives the caller the handle's reference, or null
 * if there is no such handle. */
gsh_status handle_release(handle_kind kind, uint64_t id);
void *handle_take(handle_kind kind, uint64_t id);

/* The kind that `id` is of if it is a handle at all. */
handle_kind handle_get_kind(uint64_t id);

const char *handle_kind_name(handle_kind kind);

/* Devices and their default streams have fixed handles outside the table. */
uint64_t handle_fixed(handle_kind kind, int32_t index);
bool handle_is_fixed(handle_kind kind, uint64_t id, int32_t *index);

/* Says why `id` names no live object of that kind. */
gsh_status handle_refuse(handle_kind kind, uint64_t id);

#endif
