/* One level of smoothed-aggregation multigrid, and the steps of its set-up. */
#ifndef OPS_PRECONDITION_LEVEL_H
#define OPS_PRECONDITION_LEVEL_H

#include "algebra.h"

#include <kernels/precondition/multigrid.h>

/* The labels of its allocations. */
#define MULTIGRID_LEVEL "multigrid level"
#define MULTIGRID_SCRATCH "multigrid set-up"

/* A level has a prolongation, or an inverse, or is one that cannot be coarsened and has neither. */
typedef struct level {
    const csr *matrix; /* the user's, or `own` */
    csr own, prolongation, restriction, inverse;
    span weights, scratch;
    span b, x;     /* on coarse levels */
    bool lopsided; /* far from symmetric, as where convection dominates */
} level;

/* The memory of a level_survey, which only the set-up needs. */
typedef struct survey {
    level_survey rows;
    span mass, diagonal, candidate, row_factors, roles;
} survey;

#define SURVEY_HELD __attribute__((cleanup(survey_clear)))
void survey_clear(survey *self);

/* Also makes the level's weights. Takes over `mass`, which is null on the finest level. */
gsh_status survey_level(stream *queue, level *self, int32_t sign, span *mass, survey *out);

/* Gives the smoother of the prolongation, whose entries are the strong links. Sets `lopsided`. */
gsh_status find_links(stream *queue, level *self, const survey *facts, csr *links);

/* Gives the tentative prolongation, which has a column for each aggregate. */
gsh_status aggregate(stream *queue, const csr *links, const survey *facts, csr *tentative);

/* Makes the level's prolongation and restriction, and the next level's matrix and mass. Makes
 * nothing if that level would be empty, or hardly smaller. */
gsh_status coarsen(stream *queue, level *self, const survey *facts, csr *coarse, span *coarse_mass);

/* Gives a small level's inverse, with every entry stored. Fails with
 * GSH_NOT_POSITIVE_DEFINITE if the level should be definite and clearly is not. */
gsh_status invert_level(stream *queue, const level *self, const survey *facts, csr *inverse);

/* For a kernel of multigrid.cu that writes a row for each of those of `like`. */
static inline csr_recipe multigrid_recipe(const csr *like, int64_t columns) {
    return (csr_recipe){.label = MULTIGRID_SCRATCH,
                        .dtype = like->dtype,
                        .row_count = like->row_count,
                        .column_count = columns};
}

#endif
