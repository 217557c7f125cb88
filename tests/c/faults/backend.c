/* A table that stands between core and each device's own. */
#include "inject.h"

#include <backend/discover.h>
#include <base/error.h>
#include <core/device/device.h>
#include <string.h>

/* What an entry does, which decides how it fails and what it leaves held. */
typedef enum role {
    PLAIN,
    MAKES,
    STORES,   /* makes an object of memory, which can run out */
    DESTROYS, /* does so even when it fails, since nobody can try again */
    WAITS,    /* fails only once no work is running, as on a lost GPU */
    LOADS,    /* for the life of the process */
    HOSTED,   /* is mostly our own code, also for a GPU, so its host allocations fail too */
    HOSTED_MAKES
} role;

typedef gsh_status (*visitor)(void *, const char *);
typedef void (*callback)(void *);

#define ENTRIES(X)                                                                                 \
    X(check, PLAIN)                                                                                \
    X(get_property, PLAIN, property, property_value *)                                             \
    X(reserve, PLAIN)                                                                              \
    X(drain, WAITS)                                                                                \
    X(synchronize, WAITS)                                                                          \
    X(make_current, PLAIN)                                                                         \
    X(allocate, STORES, native_stream, int32_t, int64_t, void **)                                  \
    X(deallocate, DESTROYS, native_stream, int32_t, void *, int64_t)                               \
    X(pool_share, PLAIN)                                                                           \
    X(pool_trim, PLAIN)                                                                            \
    X(pool_count_idle, PLAIN, int64_t *)                                                           \
    X(pin, STORES, void *, int64_t, bool)                                                          \
    X(unpin, DESTROYS, void *)                                                                     \
    X(copy, PLAIN, native_stream, void *, const void *, int64_t)                                   \
    X(copy_host, PLAIN, native_stream, direction, void *, const void *, int64_t)                   \
    X(stream_create, MAKES, bool, native_stream *)                                                 \
    X(stream_inspect, PLAIN, native_stream, bool *)                                                \
    X(stream_destroy, DESTROYS, native_stream)                                                     \
    X(stream_synchronize, WAITS, native_stream)                                                    \
    X(stream_query, WAITS, native_stream, bool *)                                                  \
    X(stream_wait, PLAIN, native_stream, native_event)                                             \
    X(stream_get_capture, PLAIN, native_stream, uint64_t *)                                        \
    X(capture_watch, MAKES, native_stream, callback, void *, native_stream *)                      \
    X(event_create, MAKES, bool, native_event *)                                                   \
    X(event_destroy, DESTROYS, native_event)                                                       \
    X(event_record, PLAIN, native_stream, native_event)                                            \
    X(event_synchronize, WAITS, native_event)                                                      \
    X(event_query, WAITS, native_event, bool *)                                                    \
    X(event_measure, PLAIN, native_event, native_event, double *)                                  \
    X(array_create, STORES, const array_format *, native_array *)                                  \
    X(array_destroy, DESTROYS, native_array)                                                       \
    X(array_copy, PLAIN, native_stream, native_array, const array_format *, const array_region *,  \
      void *, bool)                                                                                \
    X(texture_create, MAKES, const texture_source *, const array_format *, const texture_format *, \
      native_texture *)                                                                            \
    X(texture_destroy, DESTROYS, native_texture)                                                   \
    X(surface_create, MAKES, native_array, const array_format *, native_surface *)                 \
    X(surface_destroy, DESTROYS, native_surface)                                                   \
    X(sort, PLAIN, native_stream, const sort_job *, void *, int64_t *)                             \
    X(scan, PLAIN, native_stream, const scan_job *, void *, int64_t *)                             \
    X(builtin_find, LOADS, const char *, const char *, native_kernel *)                            \
    X(launch, PLAIN, native_stream, native_kernel, const launch_shape *, void **)                  \
    X(compiler_find, HOSTED, compiler_facts *)                                                     \
    X(compile, HOSTED, const compile_request *, program *)                                         \
    X(module_load, HOSTED_MAKES, const void *, int64_t, native_module *)                           \
    X(module_link, HOSTED_MAKES, void *, int64_t, const link_list *, native_module *)              \
    X(module_unload, DESTROYS, native_module)                                                      \
    X(module_visit_kernels, HOSTED, native_module, visitor, void *)                                \
    X(kernel_find, PLAIN, native_module, const char *, native_kernel *, kernel_facts *)            \
    X(variable_find, PLAIN, native_module, const char *, void **, int64_t *, bool *)               \
    X(graph_create, MAKES, const graph_step *, int64_t, native_graph *)                            \
    X(graph_launch, PLAIN, native_stream, native_graph)                                            \
    X(graph_destroy, DESTROYS, native_graph)

/* The others are the flags at the table's head, and is_pinned and owns, which cannot fail. */
#define PLUS_ONE(...) +1
_Static_assert(sizeof(backend) == (3 ENTRIES(PLUS_ONE)) * sizeof(void *),
               "an entry of the backend table is missing from ENTRIES");

/* From a list of types to ", T f, T e" and ", f, e". */
#define EACH_0(F)
#define EACH_1(F, T) F(T, a)
#define EACH_2(F, T, ...) F(T, b) EACH_1(F, __VA_ARGS__)
#define EACH_3(F, T, ...) F(T, c) EACH_2(F, __VA_ARGS__)
#define EACH_4(F, T, ...) F(T, d) EACH_3(F, __VA_ARGS__)
#define EACH_5(F, T, ...) F(T, e) EACH_4(F, __VA_ARGS__)
#define EACH_6(F, T, ...) F(T, f) EACH_5(F, __VA_ARGS__)
#define EIGHTH(a, b, c, d, e, f, g, eighth, ...) eighth
#define EACH(...)                                                                                  \
    EIGHTH(__VA_ARGS__, EACH_6, EACH_5, EACH_4, EACH_3, EACH_2, EACH_1, EACH_0)(__VA_ARGS__)
#define DECLARED(T, name) , T name
#define PASSED(T, name) , name

static int enters_driver(const backend_device *target, role does) {
    return !target->backend->is_host && does != HOSTED && does != HOSTED_MAKES;
}

static gsh_status leave(backend_device *target, role does, const char *name, bool fails,
                        gsh_status status) {
    if (fails && does == WAITS)
        target->backend->drain(target);
    calls_in_driver -= enters_driver(target, does);
    if (status == GSH_OK) {
        held_objects +=
            does == DESTROYS ? -1 : does == MAKES || does == STORES || does == HOSTED_MAKES;
        held_lifelong += does == LOADS;
    }
    if (!fails)
        return status;
    return fail(does == STORES ? GSH_OUT_OF_MEMORY : GSH_BACKEND_ERROR, "an injected fault in %s",
                name);
}

#define DEFINE_ENTRY(name, does, ...)                                                              \
    static gsh_status faulty_##name(backend_device *target EACH(DECLARED, ##__VA_ARGS__)) {        \
        const bool fails = point_fails(BACKEND_CALL, #name);                                       \
        calls_in_driver += enters_driver(target, does);                                            \
        return leave(target, does, #name, fails,                                                   \
                     fails && does != DESTROYS                                                     \
                         ? GSH_BACKEND_ERROR                                                       \
                         : target->backend->name(target EACH(PASSED, ##__VA_ARGS__)));             \
    }
ENTRIES(DEFINE_ENTRY)

static _Atomic bool busy;

void inject_busy(bool on) {
    busy = on;
}

static gsh_status ask_stream(backend_device *target, native_stream asked, bool *done) {
    TRY(faulty_stream_query(target, asked, done));
    *done &= !busy || target->backend->is_host;
    return GSH_OK;
}

static gsh_status ask_event(backend_device *target, native_event asked, bool *done) {
    TRY(faulty_event_query(target, asked, done));
    *done &= !busy || target->backend->is_host;
    return GSH_OK;
}

void wrap_backends(void) {
    static backend tables[1 + MAX_GPUS];
    static int32_t wrapped;
    for (device *each; (each = device_at(wrapped)); wrapped++) {
        backend *table = memcpy(&tables[wrapped], each->backend, sizeof *table);
#define INSTALL(name, ...) table->name = table->name ? faulty_##name : NULL;
        ENTRIES(INSTALL)
        table->stream_query = ask_stream;
        table->event_query = ask_event;
        each->backend = table;
    }
}
