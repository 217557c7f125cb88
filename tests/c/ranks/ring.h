/* A ring of unknowns, each coupled to its two neighbours by -1, spread over a job's ranks. */
#ifndef TESTS_RANKS_RING_H
#define TESTS_RANKS_RING_H

#include "job.h"

enum { MAX_ROWS = 2400 };

typedef struct slab {
    int64_t first, rows, total;
    int64_t offsets[MAX_ROWS + 1], columns[3 * MAX_ROWS];
    double values[3 * MAX_ROWS], exact[MAX_ROWS], b[MAX_ROWS], x[MAX_ROWS];
    gsh_solver_desc settings;
    gsh_update_desc update;
    gsh_solve_report report;
    gsh_csr matrix;
    gsh_solver solver;
} slab;

extern slab slabs[MAX_RANKS];

/* `rows` has each rank's count. With a diagonal of 2, the ring is singular. */
void lay_out_ring(const job *over, const int64_t *rows, double diagonal, const char *options);

/* Changes the values, and b so that `exact` remains the solution. */
void set_diagonal(const job *over, double diagonal);

gsh_view slab_vector(const slab *own, const double *numbers);

gsh_status make_matrix(rank *self);
gsh_status make_solver(rank *self);
gsh_status multiply(rank *self); /* x = A exact */
gsh_status solve(rank *self);
gsh_status update_values(rank *self);
gsh_status release_matrix(rank *self);
gsh_status release_solver(rank *self);

/* Each checks x, and then spoils it. */
void expect_product(const job *over);
void expect_solution(const job *over);

void release_ring(job *over);

#endif
