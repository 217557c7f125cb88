/* Which parts of a whole program its device code needs.
 *
 * What is marked for the device stays, and so does every declaration of each name that it uses, so
 * that no overload or specialization is lost. Where a function's body must go and its name is used,
 * its declaration stays: a call then fails to link, and cannot pass to another overload. */
#ifndef REVISE_SELECTION_H
#define REVISE_SELECTION_H

#include "outline.h"

typedef enum fate { FATE_DROPPED, FATE_DECLARED, FATE_EMPTIED, FATE_KEPT } fate;

typedef enum policy {
    POLICY_ALL,     /* the source is no whole program */
    POLICY_LENIENT, /* as in any source here, kernels may use what is not marked __device__ */
    POLICY_STRICT   /* as under nvcc, they may not; for host code that only shares a name */
} policy;

/* Start from zero. */
typedef struct selection {
    policy policy;
    fate *fates;  /* for each declaration */
    bool *counts; /* for each directive: whether it bears on what is kept */
} selection;

/* Whether the source has functions that only a host can run. */
bool outline_has_host_code(const outline *self);

/* Whether it has device code, and also host code or the headers for it. */
bool outline_is_program(const outline *self);

/* Also notes in the outline's words which are used. */
gsh_status selection_make(outline *from, policy chosen, const string_list *instances,
                          selection *out);
void selection_clear(selection *self);

/* Whether the token at `i` of the row stays. */
bool selection_keeps(const selection *self, const outline *from, int64_t i);

#endif
