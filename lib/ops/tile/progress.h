/* Tells the caller how far tiled work is, and lets the caller end it. */
#ifndef TILE_PROGRESS_H
#define TILE_PROGRESS_H

#include <gpushim.h>
#include <pthread.h>
#include <stdbool.h>

/* A descriptor's fields of those names. */
typedef struct progress_settings {
    gsh_progress progress;
    void *progress_context;
    int64_t progress_bar;
} progress_settings;

#define PROGRESS_OF(desc)                                                                          \
    ((progress_settings){(desc).progress, (desc).progress_context, (desc).progress_bar})

typedef struct progress {
    progress_settings settings;
    pthread_t caller;
    int64_t total;
    _Atomic int64_t done;
    _Atomic bool has_ended; /* a lane has failed, so the others need not go on */
    double began;
    int drawn; /* the percentage on the bar, or -1 */
} progress;

gsh_status progress_check(const progress_settings *settings);

void progress_begin(progress *self, const progress_settings *settings, int64_t total);

/* Does nothing but on the calling thread. */
gsh_status progress_report(progress *self);

/* Ends the bar's line. */
void progress_end(progress *self, bool is_complete);

#endif
