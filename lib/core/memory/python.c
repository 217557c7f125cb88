/* What a ctypes binding cannot do in Python. The library does not link to Python. */
#include "dlpack.h"
#include <base/descriptor.h>
#include <base/error.h>
#include <base/handle.h>

#include <string.h>

/* gsh_python_api, with its functions' types. */
static struct python {
    int64_t struct_size;
    int (*is_initialized)(void);
    int (*gil_ensure)(void);
    void (*gil_release)(int state);
    void (*decref)(void *object);
    void (*error_fetch)(void **type, void **value, void **traceback);
    void (*error_restore)(void *type, void *value, void *traceback);
    int (*capsule_is_valid)(void *capsule, const char *name);
    void *(*capsule_get_pointer)(void *capsule, const char *name);
    void *(*call)(void *callable);
    void *(*long_as_pointer)(void *number);
    int (*check_signals)(void);
    void *(*call_with)(void *callable, const char *format, ...);
} python;

/* What a callback raised, from then until the binding asks for it. */
static _Thread_local struct raised { void *type, *value, *traceback; } raised;

_Static_assert(sizeof python == sizeof(gsh_python_api), "the two list the same functions");

/* The call may run Python code, which must not see, or clear, an exception that is on its way. */
static void call_with_error_set_aside(void (*function)(void *argument), void *argument) {
    void *type, *value, *traceback;
    python.error_fetch(&type, &value, &traceback);
    function(argument);
    python.error_restore(type, value, traceback);
}

static void drop_object(void *object) {
    if (!python.is_initialized())
        return;
    const int state = python.gil_ensure();
    call_with_error_set_aside(python.decref, object);
    python.gil_release(state);
}

/* A consumer renames the capsule, and then the tensor is its to delete. */
static void destroy_capsule(void *capsule) {
    static const char versioned[] = "dltensor_versioned", unversioned[] = "dltensor";
    if (python.capsule_is_valid(capsule, versioned))
        call_with_error_set_aside(dlpack_delete_versioned,
                                  python.capsule_get_pointer(capsule, versioned));
    else if (python.capsule_is_valid(capsule, unversioned))
        call_with_error_set_aside(dlpack_delete_unversioned,
                                  python.capsule_get_pointer(capsule, unversioned));
}

static gsh_status refuse_partial_api(void) {
    return fail(GSH_INVALID_ARGUMENT, "gsh_python_connect was not given all of gsh_python_api");
}

/* Takes the exception, if there is one, in place of any that nobody asked for. */
static gsh_status keep_exception(void) {
    const struct raised unasked = raised;
    python.error_fetch(&raised.type, &raised.value, &raised.traceback);
    const bool failed = raised.type != NULL;
    python.decref(unasked.type);
    python.decref(unasked.value);
    python.decref(unasked.traceback);
    return failed ? fail(GSH_BACKEND_ERROR, "a Python function raised an exception") : GSH_OK;
}

gsh_status gsh_python_get_stream(void *callable, void **native) {
    REQUIRE(callable);
    REQUIRE(native);
    *native = NULL;
    if (!python.call || !python.long_as_pointer)
        return refuse_partial_api();
    if (!python.is_initialized())
        return GSH_OK;
    const int state = python.gil_ensure();
    void *answer = python.call(callable);
    if (answer)
        *native = python.long_as_pointer(answer);
    const gsh_status status = keep_exception();
    python.decref(answer);
    python.gil_release(state);
    return status;
}

gsh_status gsh_python_check_signals(void *unused, double done) {
    if (!python.check_signals)
        return refuse_partial_api();
    if (!python.is_initialized())
        return GSH_OK;
    const int state = python.gil_ensure();
    python.check_signals();
    const gsh_status status = keep_exception();
    python.gil_release(state);
    return status;
}

gsh_status gsh_python_apply(void *callable, const gsh_view *x, const gsh_view *y) {
    REQUIRE(callable);
    REQUIRE(x);
    REQUIRE(y);
    if (!python.call_with)
        return refuse_partial_api();
    if (!python.is_initialized())
        return fail(GSH_EXITING,
                    "Python has shut down, so an operator's function cannot be called");
    const int state = python.gil_ensure();
    void *answer = python.call_with(callable, "KK", (unsigned long long)x->buffer.id,
                                    (unsigned long long)y->buffer.id);
    const gsh_status status = keep_exception();
    python.decref(answer);
    python.gil_release(state);
    return status;
}

void gsh_python_raise(void) {
    const struct raised kept = raised;
    raised = (struct raised){0};
    if (kept.type)
        python.error_restore(kept.type, kept.value, kept.traceback);
}

void gsh_python_release(uint64_t id) {
    if (python.is_initialized && !python.is_initialized())
        return;
    if (handle_get_kind(id) == KIND_BUFFER)
        gsh_buffer_release((gsh_buffer){id});
    else
        handle_release(handle_get_kind(id), id);
}

gsh_status gsh_python_connect(const gsh_python_api *api, void **object_deleter,
                              void **capsule_destructor) {
    REQUIRE(api);
    REQUIRE(object_deleter);
    REQUIRE(capsule_destructor);
    gsh_python_api given;
    TRY(READ_DESCRIPTOR(gsh_python_api, api, &given));
    if (!given.is_initialized || !given.gil_ensure || !given.gil_release || !given.decref ||
        !given.error_fetch || !given.error_restore || !given.capsule_is_valid ||
        !given.capsule_get_pointer)
        return fail(GSH_INVALID_ARGUMENT, "an address in gsh_python_api is null");
    memcpy(&python, &given, sizeof python);
    *object_deleter = (void *)drop_object;
    *capsule_destructor = (void *)destroy_capsule;
    return GSH_OK;
}
