#include "memory.h"

#include "controls.h"
#include "queue.h"
#include <base/dtype.h>
#include <base/error.h>

#include <pthread.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

/* All ones is a NaN in every floating type. The limit keeps huge buffers from being paged in. */
enum { POISON = 0xFF, MAX_POISONED_BYTES = 64 << 20 };

/* CUDA promises an alignment of only 256 bytes, and an allocation of this size gets no more. */
enum { LOOSELY_ALIGNED_BYTES = 513 };

typedef struct block {
    char *start;
    int64_t nbytes;
    int32_t memory; /* a GSH_MEMORY_ constant */
    backend_device *device;
    bool read_only;
    char *on_device; /* where the GPUs reach locked memory, if not at `start` */
} block;

#define RANGE(first, length) (&(block){.start = (char *)(first), .nbytes = (length)})

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static void *blocks;

/* Blocks are disjoint, and a range equals any that it overlaps. */
static int compare(const void *left, const void *right) {
    const block *a = left, *b = right;
    if ((uintptr_t)a->start + (uintptr_t)a->nbytes <= (uintptr_t)b->start)
        return -1;
    return (uintptr_t)b->start + (uintptr_t)b->nbytes <= (uintptr_t)a->start;
}

/* Does nothing, and gives false, if the block overlaps another. */
static bool try_adding(block added) {
    pthread_mutex_lock(&mutex);
    bool is_free = !tfind(&added, &blocks, compare);
    if (is_free)
        tsearch(memcpy(checked_calloc(sizeof added), &added, sizeof added), &blocks, compare);
    pthread_mutex_unlock(&mutex);
    return is_free;
}

static block add_block(backend_device *device, void *start, int64_t nbytes, int32_t memory) {
    block added = {start, nbytes, memory, device, false, NULL};
    demand(try_adding(added), "host memory is unpinned before it is freed");
    return added;
}

/* The block that holds the byte, or one of no bytes. */
static block find_block(const void *byte) {
    pthread_mutex_lock(&mutex);
    block **node = tfind(RANGE(byte, 1), &blocks, compare);
    block found = node ? **node : (block){0};
    pthread_mutex_unlock(&mutex);
    return found;
}

static bool is_locked(block found) {
    return found.memory == GSH_MEMORY_PINNED || found.memory == GSH_MEMORY_REGISTERED;
}

static bool contains(block whole, const void *start, int64_t nbytes) {
    return whole.nbytes && whole.start <= (const char *)start &&
           (const char *)start + nbytes <= whole.start + whole.nbytes;
}

/* CUDA finds the allocation from a copy's first byte, and refuses a copy that leaves it. */
static gsh_status check_one_range(const void *start, int64_t nbytes) {
    block found = find_block(start);
    if (is_locked(found) && !contains(found, start, nbytes))
        return fail(GSH_NOT_SUPPORTED, "the copy leaves the page-locked range that it starts in");
    return GSH_OK;
}

static void demand_reachable(const void *start, int64_t nbytes) {
    demand(contains(find_block(start), start, nbytes),
           "a queued copy stays within one live allocation of device or pinned memory");
}

static void poison(block target) {
    memset(target.start, POISON,
           (size_t)(target.nbytes < MAX_POISONED_BYTES ? target.nbytes : MAX_POISONED_BYTES));
}

static void remove_block(void *start, int32_t memory) {
    pthread_mutex_lock(&mutex);
    block **node = tfind(RANGE(start, 1), &blocks, compare), *found = node ? *node : NULL;
    demand(found && found->start == start && found->memory == memory,
           "memory is freed once, as the kind that it was allocated as");
    tdelete(found, &blocks, compare);
    pthread_mutex_unlock(&mutex);
    if (memory != GSH_MEMORY_REGISTERED && memory != GSH_MEMORY_IMPORTED)
        poison(*found);
    free(found);
}

void add_variable(backend_device *device, void *start, int64_t nbytes) {
    add_block(device, start, nbytes, GSH_MEMORY_IMPORTED);
}

void remove_variable(void *start) {
    remove_block(start, GSH_MEMORY_IMPORTED);
}

typedef struct block_work {
    work base;
    block subject;
} block_work;

static void enqueue_on_block(backend_device *device, native_stream stream, work base,
                             block subject) {
    block_work *item = checked_calloc(sizeof *item);
    *item = (block_work){base, subject};
    enqueue(device, stream, &item->base);
}

static void run_allocation(work *self) {
    block subject = ((block_work *)self)->subject;
    demand(contains(find_block(subject.start), subject.start, subject.nbytes),
           "pooled memory is freed only after its allocation, in stream order");
    poison(subject);
}

static gsh_status free_host(backend_device *device, block subject) {
    const int64_t shift = (int64_t)((uintptr_t)subject.start % BACKEND_ALIGNMENT);
    return cpu_backend.deallocate(device, NULL, GSH_MEMORY_PLAIN, subject.start - shift,
                                  subject.nbytes + shift);
}

bool has_pools(void) {
    return !getenv("SIMULATED_WITHOUT_POOLS");
}

static void run_free(work *self) {
    const block subject = ((block_work *)self)->subject;
    remove_block(subject.start, GSH_MEMORY_POOLED);
    free_host(self->device, subject);
}

static gsh_status allocate(backend_device *device, native_stream stream, int32_t memory,
                           int64_t nbytes, void **pointer) {
    TRY(device->backend->check(device));
    demand(nbytes > 0, "an allocation has a positive size");
    const bool ordered = memory == GSH_MEMORY_POOLED && has_pools();
    if (ordered)
        TRY(check_uncaptured(device, stream));
    const int64_t shift = nbytes == LOOSELY_ALIGNED_BYTES ? BACKEND_ALIGNMENT / 2 : 0;
    TRY(cpu_backend.allocate(device, NULL, GSH_MEMORY_PLAIN, nbytes + shift, pointer));
    *pointer = (char *)*pointer + shift;
    block added = add_block(device, *pointer, nbytes, memory);
    /* Poisoning in stream order wipes what another stream wrote without waiting. */
    if (ordered)
        enqueue_on_block(device, stream, (work){.run = run_allocation}, added);
    else
        poison(added);
    return GSH_OK;
}

static gsh_status deallocate(backend_device *device, native_stream stream, int32_t memory,
                             void *pointer, int64_t nbytes) {
    block subject = find_block(pointer);
    demand(subject.nbytes == nbytes, "memory is freed with the size that it was allocated with");
    if (memory == GSH_MEMORY_POOLED && has_pools()) {
        TRY(check_uncaptured(device, stream));
        enqueue_on_block(device, stream, (work){.run = run_free, .held_bytes = subject.nbytes},
                         subject);
        return GSH_OK;
    }
    remove_block(pointer, memory);
    return free_host(device, subject);
}

static bool is_pinned(backend_device *device, const void *host, int64_t nbytes) {
    (void)device;
    block found = find_block(host);
    return is_locked(found) && contains(found, host, nbytes);
}

static bool owns(backend_device *device, const void *pointer, bool to_use, pointer_place *place) {
    (void)to_use;
    block found = find_block(pointer);
    if (!found.nbytes)
        return false;
    *place = (pointer_place){.address = (found.on_device ? found.on_device : found.start) +
                                        ((const char *)pointer - found.start),
                             .host_visible = is_locked(found) && !found.on_device,
                             .anywhere = is_locked(found),
                             .maker = (int32_t)(found.device - gpu_at(0))};
    return place->anywhere || (found.device == device && found.memory != GSH_MEMORY_ARRAY);
}

void simulated_lock(int gpu, void *host, void *on_device, int64_t nbytes) {
    block added = {host, nbytes, GSH_MEMORY_REGISTERED, gpu_at(gpu), false, NULL};
    added.on_device = on_device == host ? NULL : on_device;
    demand(try_adding(added), "memory is locked once");
    added.start = on_device;
    demand(on_device == host || try_adding(added), "memory is mapped once");
}

void simulated_unlock(void *host, void *on_device) {
    remove_block(host, GSH_MEMORY_REGISTERED);
    if (on_device != host)
        remove_block(on_device, GSH_MEMORY_REGISTERED);
}

static _Atomic unsigned shared_pools;

static gsh_status pool_share(backend_device *device) {
    shared_pools |= 1U << (device - gpu_at(0));
    return GSH_OK;
}

int simulated_is_pool_shared(int gpu) {
    return (int)(shared_pools >> gpu & 1);
}

/* As with CUDA, a range is exact to the byte, so two may touch or share a page. */
static gsh_status pin(backend_device *device, void *host, int64_t nbytes, bool read_only) {
    TRY(device->backend->check(device));
    demand(nbytes > 0, "a page-locked range has a positive size");
    if (!try_adding((block){host, nbytes, GSH_MEMORY_REGISTERED, device, read_only, NULL}))
        return fail(GSH_NOT_SUPPORTED, "a part of the range is page-locked already");
    return GSH_OK;
}

static gsh_status unpin(backend_device *device, void *host) {
    (void)device;
    remove_block(host, GSH_MEMORY_REGISTERED);
    return GSH_OK;
}

typedef struct copy_work {
    work base;
    void *target;
    const void *source;
    int64_t nbytes;
    bool target_is_host;
    char staged[]; /* the source, if that is pageable */
} copy_work;

static void check_ends(const copy_work *item) {
    demand(!find_block(item->target).read_only, "memory locked for reading is not written");
    if (!item->target_is_host)
        demand_reachable(item->target, item->nbytes);
    if (item->source != item->staged)
        demand_reachable(item->source, item->nbytes);
}

static void run_copy(work *self) {
    copy_work *item = (copy_work *)self;
    check_ends(item);
    memcpy(item->target, item->source, (size_t)item->nbytes);
}

static void enqueue_copy(backend_device *device, native_stream stream, copy_work ends,
                         int64_t staged_bytes) {
    if (ends.nbytes == 0)
        return;
    copy_work *item = checked_calloc(sizeof *item + (size_t)staged_bytes);
    *item = ends;
    item->base = (work){.run = run_copy, .held_bytes = staged_bytes};
    if (staged_bytes)
        item->source = memcpy(item->staged, ends.source, (size_t)staged_bytes);
    check_ends(item);
    enqueue(device, stream, &item->base);
}

static gsh_status copy(backend_device *device, native_stream stream, void *target,
                       const void *source, int64_t nbytes) {
    demand(compare(RANGE(target, nbytes), RANGE(source, nbytes)) != 0,
           "the ends of a copy do not overlap");
    TRY(check_uncaptured(device, stream));
    TRY(check_one_range(target, nbytes));
    TRY(check_one_range(source, nbytes));
    enqueue_copy(device, stream, (copy_work){.target = target, .source = source, .nbytes = nbytes},
                 0);
    return GSH_OK;
}

void simulated_copy(int gpu, void *stream, void *target, const void *source, int64_t nbytes) {
    enqueue_copy(gpu_at(gpu), stream,
                 (copy_work){.target = target, .source = source, .nbytes = nbytes}, 0);
}

/* As with CUDA, an upload has read its source on return but may not have reached the device. */
static gsh_status copy_host(backend_device *device, native_stream stream, direction way,
                            void *target, const void *source, int64_t nbytes) {
    TRY(device->backend->check(device));
    TRY(check_uncaptured(device, stream));
    const void *host = way == TO_HOST ? target : source;
    block found = find_block(host);
    demand(!found.nbytes || is_locked(found), "the host's end is host memory");
    TRY(check_one_range(target, nbytes));
    TRY(check_one_range(source, nbytes));
    copy_work ends = {
        .target = target, .source = source, .nbytes = nbytes, .target_is_host = way == TO_HOST};
    enqueue_copy(device, stream, ends, way == TO_HOST ? 0 : nbytes);
    return way == TO_HOST ? device->backend->stream_synchronize(device, stream) : GSH_OK;
}

static int64_t count_bytes(const array_format *format, const int64_t extent[3]) {
    return format->texel_bytes * extent[0] * extent[1] * extent[2];
}

static gsh_status array_create(backend_device *device, const array_format *format,
                               native_array *array) {
    TRY(device->backend->check(device));
    demand(format->kind < GSH_ARRAY_CUBEMAP ||
               (format->extent[0] == format->extent[1] && format->extent[2] % 6 == 0),
           "a cubemap has square faces, in sixes");
    TRY(cpu_backend.array_create(device, format, array));
    poison(add_block(device, *array, count_bytes(format, format->extent), GSH_MEMORY_ARRAY));
    return GSH_OK;
}

static gsh_status array_destroy(backend_device *device, native_array array) {
    remove_block(array, GSH_MEMORY_ARRAY);
    return cpu_backend.array_destroy(device, array);
}

typedef struct array_work {
    work base;
    native_array array;
    array_format format;
    array_region region;
    void *texels;
    bool into_array;
} array_work;

static void run_array_copy(work *self) {
    array_work *item = (array_work *)self;
    demand_reachable(item->array, count_bytes(&item->format, item->format.extent));
    demand_reachable(item->texels, count_bytes(&item->format, item->region.extent));
    gsh_status status = cpu_backend.array_copy(self->device, NULL, item->array, &item->format,
                                               &item->region, item->texels, item->into_array);
    demand(status == GSH_OK, error_message());
}

static gsh_status array_copy(backend_device *device, native_stream stream, native_array array,
                             const array_format *format, const array_region *region, void *texels,
                             bool into_array) {
    for (int axis = 0; axis < 3; axis++)
        demand(region->origin[axis] >= 0 && region->extent[axis] > 0 &&
                   region->origin[axis] + region->extent[axis] <= format->extent[axis],
               "a region lies within its array");
    demand((uintptr_t)texels % (uintptr_t)format->texel_bytes == 0, "texels are aligned");
    TRY(check_uncaptured(device, stream));
    TRY(check_one_range(texels, count_bytes(format, region->extent)));
    array_work *item = checked_calloc(sizeof *item);
    *item = (array_work){{.run = run_array_copy}, array, *format, *region, texels, into_array};
    enqueue(device, stream, &item->base);
    return GSH_OK;
}

/* What the documentation of cudaCreateTextureObject says that it refuses or ignores. */
static void demand_readable(const texture_source *source, const array_format *format,
                            const texture_format *sampling) {
    const dtype_row *word = dtype_of(format->word_dtype);
    demand(word->size <= 4 && format->words != 3, "a texel is 1, 2 or 4 words of up to 32 bits");
    demand(!sampling->normalized_values || (word->kind != 'f' && word->size <= 2),
           "only 8- and 16-bit integers are read as normalized values");
    demand(!sampling->linear || word->kind == 'f' || sampling->normalized_values,
           "a linear filter gives floats");
    for (int axis = 0; axis < 3; axis++)
        demand(sampling->address[axis] < GSH_ADDRESS_WRAP || sampling->normalized_coords,
               "wrap and mirror have normalized coordinates");
    if (source->array) {
        demand_reachable(source->array, count_bytes(format, format->extent));
        return;
    }
    demand((uintptr_t)source->memory % 512 == 0 && source->pitch % 32 == 0,
           "a texture's memory and pitch are aligned");
    const char *last_row = (const char *)source->memory + source->pitch * (format->extent[1] - 1);
    demand_reachable(source->memory, 1);
    demand_reachable(last_row + format->texel_bytes * format->extent[0] - 1, 1);
}

static gsh_status texture_create(backend_device *device, const texture_source *source,
                                 const array_format *format, const texture_format *sampling,
                                 native_texture *texture) {
    TRY(device->backend->check(device));
    demand_readable(source, format, sampling);
    return cpu_backend.texture_create(device, source, format, sampling, texture);
}

static gsh_status surface_create(backend_device *device, native_array array,
                                 const array_format *format, native_surface *surface) {
    TRY(device->backend->check(device));
    demand(format->writable, "a surface's array was made for loads and stores");
    demand_reachable(array, count_bytes(format, format->extent));
    return cpu_backend.surface_create(device, array, format, surface);
}

void install_memory(backend *table) {
    table->allocate = allocate;
    table->deallocate = deallocate;
    table->pool_share = pool_share;
    table->is_pinned = is_pinned;
    table->owns = owns;
    table->pin = pin;
    table->unpin = unpin;
    table->copy = copy;
    table->copy_host = copy_host;
    table->array_create = array_create;
    table->array_destroy = array_destroy;
    table->array_copy = array_copy;
    table->texture_create = texture_create;
    table->surface_create = surface_create;
}
