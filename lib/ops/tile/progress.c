#include "progress.h"

#include <base/error.h>
#include <base/workers.h>
#include <stdio.h>

enum { BAR_WIDTH = 40 };

gsh_status progress_check(const progress_settings *settings) {
    if (settings->progress_bar != 0 && settings->progress_bar != 1)
        return fail(GSH_INVALID_ARGUMENT, "progress_bar must be 0 or 1, not %lld",
                    (long long)settings->progress_bar);
    return GSH_OK;
}

void progress_begin(progress *self, const progress_settings *settings, int64_t total) {
    *self = (progress){.settings = *settings,
                       .caller = pthread_self(),
                       .total = total,
                       .began = clock_seconds(),
                       .drawn = -1};
}

static void draw(progress *self, double done) {
    const int percent = (int)(100 * done);
    if (!self->settings.progress_bar || percent == self->drawn)
        return;
    self->drawn = percent;
    char bar[BAR_WIDTH + 1] = {0};
    for (int i = 0; i < BAR_WIDTH; i++)
        bar[i] = i < percent * BAR_WIDTH / 100 ? '#' : '.';
    const double spent = clock_seconds() - self->began;
    char time[40] = "";
    if (percent == 100)
        snprintf(time, sizeof time, "in %.0f s", spent);
    else if (percent > 0)
        snprintf(time, sizeof time, "%.0f s left", spent * (1 - done) / done);
    fprintf(stderr, "\r[%s] %3d%% %-14s", bar, percent, time);
}

typedef struct question {
    const progress_settings *settings;
    double done;
    gsh_status answer;
} question;

static void ask(void *context) {
    question *self = context;
    self->answer = self->settings->progress(self->settings->progress_context, self->done);
}

gsh_status progress_report(progress *self) {
    if (!pthread_equal(pthread_self(), self->caller))
        return GSH_OK;
    question asked = {&self->settings, (double)self->done / (double)self->total, GSH_OK};
    draw(self, asked.done);
    if (self->settings.progress)
        error_shelter(ask, &asked);
    if (asked.answer == GSH_OK)
        return GSH_OK;
    return fail(asked.answer, "the progress function ended the work at %d%%",
                (int)(100 * asked.done));
}

void progress_end(progress *self, bool is_complete) {
    if (is_complete)
        draw(self, 1);
    if (self->drawn >= 0)
        fputc('\n', stderr);
}
