/* The map that a gsh_operator names: a preconditioner with its matrix, or a user's function. */
#ifndef OPS_PRECONDITION_OPERATOR_H
#define OPS_PRECONDITION_OPERATOR_H

#include "preconditioner.h"

#include <ops/sparse/traits.h>

/* What to set up. */
typedef struct preconditioner_recipe {
    int32_t kind;  /* a GSH_PRECONDITIONER_ constant */
    bool positive; /* Jacobi's is to be definite, whatever the diagonal */
    preconditioner_options options;
} preconditioner_recipe;

typedef struct linear_operator {
    object base;
    device *device;
    record origin; /* only its label and site */
    csr matrix;    /* for a function, only its type, shape and index base */

    int32_t kind, sign;    /* of its recipe, or 0 */
    preconditioner *built; /* null for a function, and if there are no rows */
    int64_t stamp;         /* from ranks_stamp */
    _Atomic int user;      /* of its scratch: 0, or one more than the forks before that turn */

    gsh_operator_function function;
    gsh_deleter deleter;
    void *context;
} linear_operator;

/* Gives a reference, to be dropped after a failure too. Refuses one that is not on the stream's
 * device. */
gsh_status operator_resolve(gsh_operator handle, const stream *queue, linear_operator **out);

gsh_status operator_allocate(device *owner, const char *label, const char *site,
                             linear_operator **out);

/* Of setup.c. Sets `self` up for a square matrix. It keeps the structure of `earlier`, which may be
 * null, where it can. That must have had the same pattern and, but for the sign, recipe. */
gsh_status operator_set_up(linear_operator *self, stream *queue, const csr *matrix,
                           const matrix_traits *traits, const preconditioner_recipe *recipe,
                           const linear_operator *earlier);

/* A preconditioner has one set of scratch, so its users take turns. The first waits for one. The
 * second waits for the stream, ends the turn, and gives `status` unless only the wait has failed.
 * Nothing between them may run a user's code. */
void operator_begin_turn(linear_operator *self);
gsh_status operator_end_turn(linear_operator *self, stream *queue, gsh_status status);

/* Calls its function on a copy of `x`, and waits for that. Gives the product in a new span, which
 * the caller drops after a failure too. The function may talk to the other `ranks` itself, so it
 * runs on all of them or on none. */
gsh_status operator_call(const linear_operator *self, stream *queue, communicator *ranks,
                         const span *x, span *product);

#endif
