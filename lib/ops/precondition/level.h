/* One level of smoothed-aggregation multigrid, and the steps of its set-up.
 *
 * Over ranks, each step is collective, and but for ties has the result that it has on one: an
 * aggregate may lie across ranks, and belongs to its root's. A level with few rows has them on
 * fewer ranks, and from the level that one rank holds, the others have none and that one works
 * alone. */
#ifndef OPS_PRECONDITION_LEVEL_H
#define OPS_PRECONDITION_LEVEL_H

#include "over_ranks.h"

#include <kernels/precondition/multigrid.h>

/* The labels of its allocations. */
#define MULTIGRID_LEVEL "multigrid level"
#define MULTIGRID_SCRATCH "multigrid set-up"

/* What a set-up decides about a level, and a refresh keeps. Nothing writes to it afterwards. */
typedef struct structure {
    coarse_space space;
    span aggregates, basis;
    int64_t aggregate_count, total_aggregates; /* that this rank numbers, and of all ranks */
    halo *coarse;                              /* of the next level's unknowns, or null */
    span scalings; /* the faults of each guess, on the finest level of a scalar problem */
    csr half;      /* the pattern of A P, once a refresh has needed it */
    bool plain;    /* the prolongation is the tentative one */
} structure;

void structure_clear(structure *self);

/* A level has a prolongation, or an inverse, or is one that cannot be coarsened and has neither. */
typedef struct level {
    const csr *matrix; /* the user's, or `own` */
    csr own, prolongation, restriction, inverse;
    span weights, scratch;
    span b, x; /* on coarse levels */
    structure kept;
    bool lopsided; /* far from symmetric, as where convection dominates */
    bool gathers;  /* it is not smoothed, and the next level is the same matrix on one rank */
} level;

static inline bool has_coarser(const level *self) {
    return self->prolongation.offsets.buffer != NULL;
}

/* It is a rank's share of a level that another holds alone. */
static inline bool is_elsewhere(const level *self) {
    return self->matrix->row_count == 0 && !self->matrix->halo;
}

/* The fewest rows that a rank keeps of a coarse level. With fewer, messages take all the time. */
enum { LEAST_HELD_ROWS = 500 };

/* What a level's set-up takes from the options, or from that of the finer level. */
typedef struct legacy {
    span mass;      /* null on the finest level */
    span near_null; /* as in preconditioner_options */
    int32_t sign, block_size, modes;
    bool system; /* it has blocks or modes; else its one mode is found from the matrix */
} legacy;

#define LEGACY_HELD __attribute__((cleanup(legacy_clear)))
void legacy_clear(legacy *self);

/* The memory of a level_survey, which only the set-up needs. */
typedef struct survey {
    level_survey rows;
    span mass, diagonal, candidate, row_factors, roles;
} survey;

#define SURVEY_HELD __attribute__((cleanup(survey_clear)))
void survey_clear(survey *self);

/* The memory of a link_rows. */
typedef struct links {
    link_rows rows;
    span ends, columns;
} links;

#define LINKS_HELD __attribute__((cleanup(links_clear)))
void links_clear(links *self);

/* Also makes the level's weights. Takes over the legacy's mass, and uses what the level has kept.
 */
gsh_status survey_level(stream *queue, level *self, legacy *given, survey *out);

/* Sets `lopsided` too. */
gsh_status find_links(stream *queue, level *self, const survey *facts, links *out);

/* Only sets `lopsided`. */
gsh_status judge_symmetry(stream *queue, level *self, const survey *facts);

/* Sets the structure's aggregates, for a scalar problem whose basis is the candidate. Over ranks,
 * one that has fewer than `least` gives them away. */
gsh_status aggregate(stream *queue, level *self, const survey *facts, const links *strong,
                     int64_t least);

/* Sets the structure's aggregates and basis for a system, and `lopsided`. Gives the legacy the next
 * level's modes. */
gsh_status aggregate_nodes(stream *queue, level *self, const survey *facts, legacy *given);

gsh_status make_tentative(stream *queue, const level *self, const survey *facts, csr *out);

/* Makes the level's prolongation and restriction, and the next level's matrix and legacy. Makes
 * nothing if that level would be empty, or hardly smaller. Clears the survey, to make room. */
gsh_status coarsen(stream *queue, level *self, survey *facts, legacy *given);

/* Gives a level and the next the structure and patterns of `old`, which has been coarsened, and its
 * next. After a survey, `recoarsen` then does as coarsen did, for new values. */
gsh_status keep_structure(stream *queue, level *self, const level *old);
gsh_status recoarsen(stream *queue, level *self, survey *facts, legacy *given);

/* Makes the next level a copy, on one rank, of a small one that is spread over ranks. */
gsh_status gather_level(stream *queue, level *self);

/* Gives a small level's inverse, with every entry stored. Fails with
 * GSH_NOT_POSITIVE_DEFINITE if the level should be definite and clearly is not. */
gsh_status invert_level(stream *queue, const level *self, const survey *facts, csr *inverse);

/* The same memory, with a reference of its own. */
static inline span span_held(const span *self) {
    object_hold(self->buffer);
    return *self;
}

/* For a kernel of multigrid.cu that writes a row for each of those of `like`. */
static inline csr_recipe multigrid_recipe(const csr *like, int64_t columns) {
    return (csr_recipe){.label = MULTIGRID_SCRATCH,
                        .dtype = like->dtype,
                        .row_count = like->row_count,
                        .column_count = columns};
}

#endif
