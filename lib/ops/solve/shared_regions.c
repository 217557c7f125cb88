/* Floating regions over ranks. Each rank has its pieces of them, and pieces that meet at a ghost
 * pass on the least of their names until all of a region have the same. */
#include "regions.h"

#include <base/error.h>
#include <stdlib.h>

/* A piece's name is the number of its first row in the whole, but for these. */
static const int64_t ANCHORED = -1, NAMELESS = INT64_MAX;

typedef struct pieces {
    const halo *way;
    int32_t *roots;   /* by row, and then by ghost */
    int32_t *numbers; /* by root: its mark, and later its region */
    int64_t *names;   /* by root */
    int64_t *sent, *ghosts;
} pieces;

static void clear_pieces(pieces *self) {
    free(self->roots);
    free(self->numbers);
    free(self->names);
    free(self->sent);
    free(self->ghosts);
}

static gsh_status read_pieces(stream *queue, const span *parents, const span *marks, pieces *self) {
    const numbering *items = &self->way->items;
    const int64_t count = numbering_count(items);
    TRY(ALLOCATE_ARRAY(count, &self->roots));
    TRY(ALLOCATE_ARRAY(count, &self->numbers));
    TRY(ALLOCATE_ARRAY(count, &self->names));
    TRY(ALLOCATE_ARRAY(self->way->sent_count, &self->sent));
    TRY(ALLOCATE_ARRAY(items->ghost_count, &self->ghosts));
    TRY(vector_read(queue, parents, 0, count, self->roots));
    TRY(vector_read(queue, marks, 0, count, self->numbers));
    for (int64_t i = 0; i < count; i++) {
        self->roots[i] = self->roots[self->roots[i]]; /* a parent comes before its child */
        self->names[i] = self->numbers[i] == ROOT_FLOATING   ? items->parts->first + i
                         : self->numbers[i] == ROOT_ANCHORED ? ANCHORED
                                                             : NAMELESS;
    }
    return GSH_OK;
}

/* Of the piece of the i-th row that is sent, or of the i-th ghost. */
static int32_t find_border_root(const pieces *self, bool of_ghost, int64_t i) {
    return self->roots[of_ghost ? self->way->items.parts->own + i : self->way->sent[i]];
}

static int64_t count_border(const pieces *self, bool of_ghosts) {
    return of_ghosts ? self->way->items.ghost_count : self->way->sent_count;
}

static gsh_status pass_names(pieces *self, bool backward, bool *changed) {
    int64_t *given = backward ? self->ghosts : self->sent;
    const int64_t *arrived = backward ? self->sent : self->ghosts;
    for (int64_t i = 0; i < count_border(self, backward); i++)
        given[i] = self->names[find_border_root(self, backward, i)];
    TRY(halo_trade(self->way, backward, self->sent, self->ghosts, sizeof(int64_t)));
    for (int64_t i = 0; i < count_border(self, !backward); i++) {
        int64_t *name = &self->names[find_border_root(self, !backward, i)];
        *changed |= arrived[i] < *name;
        *name = arrived[i] < *name ? arrived[i] : *name;
    }
    return GSH_OK;
}

/* Gives the ascending names of the regions that reach a border, each listed by its first row's
 * rank.
 */
static gsh_status list_shared(pieces *self, int64_t **names, int64_t *total) {
    enum { AT_BORDER = ROOT_ANCHORED + 1 };
    const partition *parts = self->way->items.parts;
    OWNED int64_t *own = NULL;
    OWNED int64_t *starts = NULL;
    int64_t count = 0;
    for (int side = 0; side < 2; side++)
        for (int64_t i = 0; i < count_border(self, side); i++)
            self->numbers[find_border_root(self, side, i)] = AT_BORDER;
    for (int64_t row = 0; row < parts->own; row++)
        if (self->numbers[row] == AT_BORDER && self->names[row] == parts->first + row) {
            TRY(host_grow(&own, count, sizeof *own));
            own[count++] = self->names[row];
        }
    TRY(ranks_find_starts(parts->ranks, count, &starts));
    *total = starts[parts->ranks->desc.size];
    return ranks_gather_lists(parts->ranks, own, sizeof *own, starts, names);
}

static int by_name(const void *left, const void *right) {
    const int64_t a = *(const int64_t *)left, b = *(const int64_t *)right;
    return (a > b) - (a < b);
}

gsh_status regions_number_over_ranks(stream *queue, const halo *way, const span *parents,
                                     const span *marks, region_map *map) {
    __attribute__((cleanup(clear_pieces))) pieces self = {.way = way};
    OWNED int64_t *shared = NULL;
    TRY(read_pieces(queue, parents, marks, &self));
    for (bool changed = true; changed;) {
        changed = false;
        TRY(pass_names(&self, false, &changed));
        TRY(pass_names(&self, true, &changed));
        TRY(ranks_any(halo_ranks(way), &changed));
    }
    TRY(list_shared(&self, &shared, &map->shared));
    map->count = map->shared;
    for (int64_t row = 0; row < way->items.parts->own; row++) {
        if (self.roots[row] != row || self.names[row] == ANCHORED) {
            self.numbers[row] = self.roots[row] != row ? self.numbers[self.roots[row]] : NO_REGION;
            continue;
        }
        const int64_t *found =
            bsearch(&self.names[row], shared, (size_t)map->shared, sizeof *shared, by_name);
        self.numbers[row] = (int32_t)(found ? found - shared : map->count++);
    }
    bool any = map->count > 0;
    TRY(ranks_any(halo_ranks(way), &any));
    map->count += any && map->count == 0;
    return vector_write(queue, marks, 0, way->items.parts->own, self.numbers);
}
