/* How far a thread has come in its kernel. Watched code lies in the order of its source, so a GPU's
 * warp is imitated by always running the lanes that are furthest behind. An address alone cannot
 * tell which those are, so the calls and the turns of the loops that a thread is in count too. */
#ifndef CPU_WATCH_PROGRESS_H
#define CPU_WATCH_PROGRESS_H

#include <stdbool.h>
#include <stdint.h>

enum { MAX_NESTING = 96 };

/* Code is named by its offset in the module. */
typedef struct nesting {
    uint32_t block; /* the basic block of the call, or the loop's last */
    uint32_t site;  /* the call, or the loop's first block */
    uint64_t turns; /* 0 for a call */
} nesting;

typedef struct progress {
    uint32_t block, site;
    uint32_t depth;
    uint32_t lost_calls; /* those that `levels` had no room for */
    bool has_left;       /* levels[depth] is a loop that the thread seemed to leave */
    nesting levels[MAX_NESTING];
} progress;

void progress_start(progress *self);
void progress_enter_block(progress *self, uint32_t block);
void progress_call(progress *self, uint32_t site);
void progress_return(progress *self);

/* Whether the thread nests too deeply to be compared. */
bool progress_is_lost(const progress *self);

/* Negative if `a` is behind. */
int progress_compare(const progress *a, const progress *b);

#endif
