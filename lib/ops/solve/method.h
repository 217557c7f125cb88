/* The Krylov methods, as the launches that make up a cycle of each. */
#ifndef SOLVE_METHOD_H
#define SOLVE_METHOD_H

#include <ops/precondition/preconditioner.h>

#include <kernels/solve/krylov.h>

typedef builtin_work krylov_kernel(int32_t dtype, const krylov_arguments *job);

/* What a method works on. */
typedef struct krylov_system {
    const csr *matrix;
    const preconditioner *preconditioner; /* null for none */
    krylov_arguments job;
    const preconditioner *product; /* if not null, it stands for the matrix, which has no entries */
    mailbox *waiting_mail;         /* over ranks, for sums that can wait for the next */
} krylov_system;

/* Follows the launch of a kernel that has sums, and whose argument begins with its
 * krylov_arguments. Over ranks, it has the kernel draw its conclusion from the totals. */
gsh_status krylov_conclude(const krylov_system *system, stream *queue, builtin_work work);

/* Each function queues launches. Only `iterate` is never null. */
typedef struct method {
    const char *name;
    const char *advice; /* for when it does not converge */
    gsh_status (*open)(const krylov_system *system, stream *queue);
    gsh_status (*iterate)(const krylov_system *system, stream *queue);
    gsh_status (*close)(const krylov_system *system, stream *queue); /* brings x up to date */
    bool symmetric; /* it needs that of the matrix and of M, so it cannot scale the rows alone */
    bool restarts;  /* its basis grows, so a cycle has at most `restart` iterations */
} method;

const method *method_of(int32_t constant);

#endif
