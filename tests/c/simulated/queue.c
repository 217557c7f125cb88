#include "queue.h"

#include "controls.h"
#include <base/error.h>
#include <base/workers.h>

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

/* A real queue is finite too. Past these, queueing waits for the stream. */
enum { MAX_QUEUED = 4096, MAX_HELD_BYTES = 256 << 20 };

enum { QUERIES_UNTIL_DONE = 3 };

/* Another library's graph. Its last step, which is this, tells the watcher that it is gone. */
typedef struct capture {
    work base;
    uint64_t id;
    bool broken;
    work *first, *last;
    void (*ended)(void *context);
    void *context;
} capture;

/* Streams are never freed, since queued work and events may name a destroyed one. */
struct native_stream_s {
    backend_device *device;
    bool is_default, blocking, destroyed;
    work *first, *last;
    int64_t queued, held_bytes;
    int queries; /* that found work undone, since any last ran */
    capture *capture;
    pthread_t thread; /* whose per-thread stream it is, or 0 */
    native_stream next;
};

/* A stream's work up to a ticket. Tickets grow over all streams, in the order of queueing. */
typedef struct mark {
    native_stream stream;
    uint64_t ticket;
} mark;

struct native_event_s {
    backend_device *device;
    mark recorded;
    bool timed;
    double seconds; /* when it was recorded, as its work takes no time of its own */
};

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static native_stream streams, spent_streams;
static uint64_t last_ticket, last_capture;
static _Atomic int capture_count;

void report_broken(const char *rule) {
    fprintf(stderr, "simulated GPU: a rule was broken: %s\n", rule);
    abort();
}

void *checked_calloc(size_t nbytes) {
    void *block = calloc(1, nbytes);
    demand(block != NULL, "the host has memory for the simulation");
    return block;
}

/* Keeps the list that all work walks short. */
static void set_aside_spent_streams(void) {
    for (native_stream *link = &streams, each; (each = *link);) {
        if (!each->destroyed || each->first) {
            link = &each->next;
            continue;
        }
        *link = each->next;
        each->next = spent_streams;
        spent_streams = each;
    }
}

static native_stream add_stream(backend_device *device) {
    set_aside_spent_streams();
    native_stream stream = checked_calloc(sizeof *stream);
    *stream = (struct native_stream_s){.device = device, .next = streams};
    return streams = stream;
}

static native_stream resolve(backend_device *device, native_stream stream) {
    if (stream == PER_THREAD_STREAM) {
        for (stream = streams; stream; stream = stream->next)
            if (stream->device == device && stream->thread == pthread_self())
                return stream;
        stream = add_stream(device);
        stream->blocking = true;
        stream->thread = pthread_self();
    }
    if (stream) {
        demand(stream->device == device && !stream->destroyed,
               "a stream is its device's, and live");
        return stream;
    }
    for (stream = streams; stream; stream = stream->next)
        if (stream->device == device && stream->is_default)
            return stream;
    stream = add_stream(device);
    stream->is_default = true;
    return stream;
}

static bool wait_for_each_other(native_stream a, native_stream b) {
    return a->device == b->device &&
           ((a->is_default && b->blocking) || (a->blocking && b->is_default));
}

static bool is_done(mark point) {
    return !point.stream || !point.stream->first || point.stream->first->ticket > point.ticket;
}

static work *take_first(native_stream stream) {
    work *item = stream->first;
    stream->first = item->next;
    item->next = NULL;
    stream->queued--;
    stream->held_bytes -= item->held_bytes;
    stream->queries = 0;
    return item;
}

/* Work depends only on earlier tickets, so the recursion ends. */
static void run_until(mark point) {
    while (!is_done(point)) {
        native_stream stream = point.stream;
        work *item = take_first(stream);
        for (native_stream other = streams; other; other = other->next)
            if (wait_for_each_other(stream, other))
                run_until((mark){other, item->ticket});
        if (item->run)
            item->run(item);
        free(item);
    }
}

static mark append(backend_device *device, native_stream stream, work *item) {
    stream = resolve(device, stream);
    capture *graph = stream->capture;
    if (graph) {
        *(graph->first ? &graph->last->next : &graph->first) = item;
        graph->last = item;
        return (mark){0};
    }
    if (stream->queued > MAX_QUEUED || stream->held_bytes > MAX_HELD_BYTES)
        run_until((mark){stream, last_ticket});
    item->device = device;
    item->ticket = ++last_ticket;
    *(stream->first ? &stream->last->next : &stream->first) = item;
    stream->last = item;
    stream->queued++;
    stream->held_bytes += item->held_bytes;
    return (mark){stream, item->ticket};
}

void enqueue(backend_device *device, native_stream stream, work *item) {
    pthread_mutex_lock(&mutex);
    append(device, stream, item);
    pthread_mutex_unlock(&mutex);
}

static gsh_status unlocked(void) {
    pthread_mutex_unlock(&mutex);
    return GSH_OK;
}

gsh_status check_uncaptured(backend_device *device, native_stream stream) {
    if (capture_count == 0)
        return GSH_OK;
    pthread_mutex_lock(&mutex);
    stream = resolve(device, stream);
    bool captured = stream->capture;
    for (native_stream other = streams; other && stream->is_default; other = other->next)
        captured |= other->capture && wait_for_each_other(stream, other);
    pthread_mutex_unlock(&mutex);
    return captured ? fail(GSH_CAPTURING, "another library is capturing the stream") : GSH_OK;
}

/* Asking once leaves the work undone, as on a busy GPU, but a loop of queries must end. */
static bool query(mark point) {
    if (!is_done(point) && ++point.stream->queries == QUERIES_UNTIL_DONE)
        run_until(point);
    return is_done(point);
}

static gsh_status drain(backend_device *device) {
    pthread_mutex_lock(&mutex);
    for (native_stream stream = streams; stream; stream = stream->next)
        if (stream->device == device)
            run_until((mark){stream, last_ticket});
    return unlocked();
}

static gsh_status synchronize(backend_device *device) {
    TRY(check_uncaptured(device, NULL));
    pthread_mutex_lock(&mutex);
    for (native_stream stream = streams; stream; stream = stream->next)
        if (stream->device == device && stream->capture)
            stream->capture->broken = true;
    pthread_mutex_unlock(&mutex);
    return drain(device);
}

static gsh_status stream_create(backend_device *device, bool blocking, native_stream *stream) {
    pthread_mutex_lock(&mutex);
    *stream = add_stream(device);
    (*stream)->blocking = blocking;
    return unlocked();
}

static gsh_status stream_inspect(backend_device *device, native_stream stream, bool *blocking) {
    demand(stream != NULL, "the default stream is not inspected");
    if (stream->device != device)
        return fail(GSH_WRONG_DEVICE, "the stream is of %s, not %s", stream->device->id,
                    device->id);
    pthread_mutex_lock(&mutex);
    *blocking = resolve(device, stream)->blocking;
    return unlocked();
}

static gsh_status stream_destroy(backend_device *device, native_stream stream) {
    demand(stream != NULL, "the default stream is not destroyed");
    pthread_mutex_lock(&mutex);
    resolve(device, stream)->destroyed = true;
    return unlocked();
}

static gsh_status stream_synchronize(backend_device *device, native_stream stream) {
    TRY(check_uncaptured(device, stream));
    pthread_mutex_lock(&mutex);
    /* Waiting for the default stream is waiting for the blocking ones too, even if it is empty. */
    run_until(stream ? (mark){resolve(device, stream), last_ticket}
                     : append(device, NULL, checked_calloc(sizeof(work))));
    return unlocked();
}

static gsh_status stream_query(backend_device *device, native_stream stream, bool *done) {
    TRY(check_uncaptured(device, stream));
    pthread_mutex_lock(&mutex);
    *done = query((mark){resolve(device, stream), last_ticket});
    for (native_stream other = streams; other && !stream && *done; other = other->next)
        if (other->device == device && other->blocking)
            *done = query((mark){other, last_ticket});
    return unlocked();
}

typedef struct wait_work {
    work base;
    mark awaited;
} wait_work;

static void run_wait(work *self) {
    run_until(((wait_work *)self)->awaited);
}

static gsh_status stream_wait(backend_device *device, native_stream stream, native_event event) {
    TRY(check_uncaptured(device, stream));
    wait_work *item = checked_calloc(sizeof *item);
    pthread_mutex_lock(&mutex);
    *item = (wait_work){{.run = run_wait}, event->recorded};
    append(device, stream, &item->base);
    return unlocked();
}

static gsh_status event_create(backend_device *device, bool timed, native_event *event) {
    *event = checked_calloc(sizeof **event);
    **event = (struct native_event_s){.device = device, .timed = timed};
    return GSH_OK;
}

static gsh_status event_destroy(backend_device *device, native_event event) {
    (void)device;
    free(event);
    return GSH_OK;
}

static gsh_status event_record(backend_device *device, native_stream stream, native_event event) {
    TRY(check_uncaptured(device, stream));
    demand(event->device == device, "an event is recorded on a stream of its own device");
    pthread_mutex_lock(&mutex);
    event->recorded = append(device, stream, checked_calloc(sizeof(work)));
    event->seconds = clock_seconds();
    return unlocked();
}

static gsh_status event_synchronize(backend_device *device, native_event event) {
    (void)device;
    pthread_mutex_lock(&mutex);
    run_until(event->recorded);
    return unlocked();
}

static gsh_status event_query(backend_device *device, native_event event, bool *done) {
    (void)device;
    pthread_mutex_lock(&mutex);
    *done = query(event->recorded);
    return unlocked();
}

static gsh_status event_measure(backend_device *device, native_event start, native_event end,
                                double *seconds) {
    (void)device;
    pthread_mutex_lock(&mutex);
    demand(start->timed && start->recorded.stream && is_done(start->recorded) && end->timed &&
               end->recorded.stream && is_done(end->recorded),
           "only timed events that were recorded and are done are measured");
    *seconds = end->seconds - start->seconds;
    return unlocked();
}

static gsh_status stream_get_capture(backend_device *device, native_stream stream, uint64_t *id) {
    demand(stream != NULL, "the default stream is not asked for its capture");
    pthread_mutex_lock(&mutex);
    const capture *graph = resolve(device, stream)->capture;
    *id = graph ? graph->id : 0;
    return unlocked();
}

static gsh_status capture_watch(backend_device *device, native_stream stream,
                                void (*ended)(void *context), void *context,
                                native_stream *witness) {
    pthread_mutex_lock(&mutex);
    capture *graph = resolve(device, stream)->capture;
    demand(graph && !graph->ended, "a capture is watched once, while it lasts");
    graph->ended = ended;
    graph->context = context;
    *witness = add_stream(device);
    (*witness)->capture = graph;
    return unlocked();
}

static void end_graph(work *self) {
    const capture *graph = (capture *)self;
    if (graph->ended)
        graph->ended(graph->context);
}

void simulated_begin_capture(int gpu, void *stream) {
    capture *graph = checked_calloc(sizeof *graph);
    pthread_mutex_lock(&mutex);
    *graph = (capture){{.run = end_graph}, .id = ++last_capture};
    resolve(gpu_at(gpu), stream)->capture = graph;
    capture_count++;
    pthread_mutex_unlock(&mutex);
}

void *simulated_end_capture(int gpu, void *stream) {
    pthread_mutex_lock(&mutex);
    capture *graph = resolve(gpu_at(gpu), stream)->capture;
    for (native_stream each = streams; each; each = each->next)
        if (each->capture == graph)
            each->capture = NULL;
    capture_count--;
    pthread_mutex_unlock(&mutex);
    return graph->broken ? NULL : graph;
}

void simulated_run_graph(int gpu, void *stream, void *graph) {
    capture *steps = graph;
    for (work *each = steps->first, *next; each; each = next) {
        next = each->next;
        each->next = NULL;
        enqueue(gpu_at(gpu), stream, each);
    }
    enqueue(gpu_at(gpu), stream, &steps->base);
}

void simulated_synchronize(int gpu, void *stream) {
    demand(stream_synchronize(gpu_at(gpu), stream) == GSH_OK, error_message());
}

void install_queues(backend *table) {
    table->drain = drain;
    table->stream_get_capture = stream_get_capture;
    table->capture_watch = capture_watch;
    table->synchronize = synchronize;
    table->stream_create = stream_create;
    table->stream_inspect = stream_inspect;
    table->stream_destroy = stream_destroy;
    table->stream_synchronize = stream_synchronize;
    table->stream_query = stream_query;
    table->stream_wait = stream_wait;
    table->event_create = event_create;
    table->event_destroy = event_destroy;
    table->event_record = event_record;
    table->event_synchronize = event_synchronize;
    table->event_query = event_query;
    table->event_measure = event_measure;
}
