/* For a Python binding over ctypes: what cannot be written in Python, where it would lose an
 * exception or a Ctrl-C, or run after the interpreter has gone. */
#ifndef GPUSHIM_PYTHON_H
#define GPUSHIM_PYTHON_H

#include "view.h"

/* The addresses of CPython's functions, from ctypes.pythonapi. The last four are needed only by
 * the callbacks below, and no other may be null. */
typedef struct gsh_python_api {
    int64_t struct_size;
    void *is_initialized;      /* Py_IsInitialized */
    void *gil_ensure;          /* PyGILState_Ensure */
    void *gil_release;         /* PyGILState_Release */
    void *decref;              /* Py_DecRef */
    void *error_fetch;         /* PyErr_Fetch */
    void *error_restore;       /* PyErr_Restore */
    void *capsule_is_valid;    /* PyCapsule_IsValid */
    void *capsule_get_pointer; /* PyCapsule_GetPointer */
    void *call;                /* PyObject_CallNoArgs */
    void *long_as_pointer;     /* PyLong_AsVoidPtr */
    void *check_signals;       /* PyErr_CheckSignals */
    void *call_with;           /* PyObject_CallFunction */
} gsh_python_api;

/* Gives the addresses of two functions. `object_deleter` is a gsh_deleter whose context is a
 * PyObject, of which it drops one reference. `capsule_destructor` is for PyCapsule_New, and deletes
 * the tensor of a capsule that is still named "dltensor" or "dltensor_versioned". */
GSH_API gsh_status gsh_python_connect(const gsh_python_api *api, void **object_deleter,
                                      void **capsule_destructor);

/* A gsh_stream_getter whose context is a Python callable, which returns the stream as an int.
 * If that raises, this fails with GSH_BACKEND_ERROR, and keeps the exception for the thread. */
GSH_API gsh_status gsh_python_get_stream(void *callable, void **native);

/* A gsh_progress that runs Python's signal handlers. If one raises, as Ctrl-C's does, this fails
 * and keeps the exception in the same way. */
GSH_API gsh_status gsh_python_check_signals(void *unused, double done);

/* A gsh_operator_function whose context is a Python callable, which gets the ids of the two
 * buffers. It fails and keeps an exception in the same way. */
GSH_API gsh_status gsh_python_apply(void *callable, const gsh_view *x, const gsh_view *y);

/* Raises the exception that was kept, if there is one. The caller holds the GIL. */
GSH_API void gsh_python_raise(void);

/* A finalizer: releases a handle of any kind. Once the interpreter is shutting down it does
 * nothing, so that GPUSHIM_LEAKS can list what was alive. */
GSH_API void gsh_python_release(uint64_t id);

#endif
