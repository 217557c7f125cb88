/* Turns edges into ranks of the values' type, and launches kernels/select/histogram.cu. */
#include "bins.h"

#include <base/error.h>
#include <base/exact.h>
#include <base/integers.h>
#include <core/copy/copy.h>
#include <core/device/builtin.h>
#include <kernels/covers.h>
#include <kernels/select/histogram.h>
#include <ops/operand.h>

#include <float.h>
#include <math.h>

/* A block has enough packs to repay clearing its counters, and too few to overflow them. The blocks
 * for each multiprocessor make whole rounds, whether 2, 3 or 4 fit at once. */
enum { MIN_BLOCK_PACKS = 8192, MAX_BLOCK_PACKS = 1 << 26, ROUND_BLOCKS = 12, CPU_BLOCKS = 1024 };

/* A rank, or one step beyond the type's least or greatest. */
__extension__ typedef __int128 bound;

COVERS(gsh_dtype_constant, GSH_BOOL, GSH_COMPLEX128)

gsh_number bins_get_edge(const span *edges, int64_t index) {
    return exact_load(edges->dtype, edges->data + index * dtype_of(edges->dtype)->size);
}

/* The last integer, on one side of a float, that becomes that float when rounded to float64. */
static gsh_number reach_of(gsh_number edge, int side) {
    if (fabs(edge.real) < 0x1p53 || fabs(edge.real) > 0x1p64)
        return edge;
    const double half = (nextafter(edge.real, side * (double)INFINITY) - edge.real) / 2;
    edge.rest = edge.real + half == edge.real ? half : half - side;
    edge.rest = trunc(edge.rest);
    return edge;
}

/* The rank of the last value that is not beyond `edge`, going down if `side` is -1 or up if 1. */
static bound find_bound(int32_t dtype, const key_order *order, gsh_number edge, int32_t edge_dtype,
                        int side) {
    const dtype_row *type = dtype_of(dtype);
    if (type->kind == 'f')
        edge.rest = 0;
    else if (dtype_of(edge_dtype)->kind == 'f')
        edge = reach_of(edge, side);
    uint64_t bits = 0;
    const int edge_side = exact_store_adjacent(&edge, dtype, &bits);
    const bound rank = type->size == 1   ? key_rank_8(order, (uint8_t)bits)
                       : type->size == 2 ? key_rank_16(order, (uint16_t)bits)
                       : type->size == 4 ? key_rank_32(order, (uint32_t)bits)
                                         : key_rank_64(order, bits);
    return edge_side == -side ? rank - side : rank;
}

/* How far, in bins, a guess in float32 can be from the truth. NaN if there is no telling. */
static double measure_doubt(const histogram_arguments *job, const span *edges) {
    const int64_t bins = span_count(edges) - 1;
    double worst = 0;
    for (int64_t i = 0; i <= bins; i++) {
        const double guess =
            (bins_get_edge(edges, i).real - (float)job->origin) * (float)job->scale;
        const double off = fabs(guess - (double)i);
        worst = off > worst || isnan(off) ? off : worst;
    }
    return worst + 4 * FLT_EPSILON * (double)(bins + 1);
}

/* Leaves no bins if no value can be in one, and drops those at the end that none can reach. */
static void rank_edges(int32_t dtype, const span *edges, const interval *limits, uint64_t *firsts,
                       histogram_arguments *job) {
    const int64_t bins = span_count(edges) - 1;
    const gsh_number first = bins_get_edge(edges, 0), last = bins_get_edge(edges, bins);
    bound low = find_bound(dtype, &job->order, first, edges->dtype, -1);
    bound high = find_bound(dtype, &job->order, last, edges->dtype, 1);
    if (limits) {
        const bound least = find_bound(dtype, &job->order, limits->first, limits->dtype, -1);
        const bound most = find_bound(dtype, &job->order, limits->last, limits->dtype, 1);
        low = least > low ? least : low;
        high = most < high ? most : high;
    }
    for (job->bins = 0; low <= high && job->bins < bins; job->bins++) {
        const gsh_number edge = bins_get_edge(edges, job->bins);
        const bound rank = find_bound(dtype, &job->order, edge, edges->dtype, -1);
        if (rank > high)
            break;
        firsts[job->bins] = rank > low ? (uint64_t)(rank - low) : 0;
    }
    job->low = (uint64_t)low;
    job->width = (uint64_t)(high - low);
    job->origin = first.real - (job->is_float ? 0 : (double)(low - job->order.zero));
    job->scale = (double)bins / (last.real - first.real);
    if (dtype == GSH_FLOAT32 && (edges->dtype == GSH_FLOAT32 || edges->dtype == GSH_FLOAT64))
        job->sure_within = (float)(0.5 - measure_doubt(job, edges));
}

static histogram_arguments describe(const span *values, const span *counts) {
    const dtype_row *type = dtype_of(values->dtype);
    return (histogram_arguments){.values = values->data,
                                 .count = span_count(values),
                                 .order = key_order_of(type->kind, type->size, false),
                                 .counts = (unsigned long long *)counts->data,
                                 .bytes = type->size,
                                 .is_float = type->kind == 'f',
                                 .is_bool = type->kind == 'b'};
}

static launch_shape share_out(const device *on, histogram_arguments *job) {
    const bool alone = on->backend->is_host;
    const int64_t per_pack = HISTOGRAM_PACK_BYTES / job->bytes;
    const int64_t head = (int64_t)(-(uintptr_t)job->values % HISTOGRAM_PACK_BYTES) / job->bytes;
    job->head = head < job->count ? head : job->count;
    job->packs = (job->count - job->head) / per_pack;
    const int64_t blocks =
        alone ? CPU_BLOCKS : ROUND_BLOCKS * device_limit(on, PROPERTY_multiprocessors);
    const int64_t share =
        divide_up(divide_up(job->packs, blocks), HISTOGRAM_THREADS) * HISTOGRAM_THREADS;
    job->block_packs = share < MIN_BLOCK_PACKS   ? MIN_BLOCK_PACKS
                       : share > MAX_BLOCK_PACKS ? MAX_BLOCK_PACKS
                                                 : share;
    job->team = alone ? 1 : HISTOGRAM_THREADS;

    const int64_t bins = job->bins;
    const int64_t room = HISTOGRAM_SHARED_BYTES - (bins + 1) * (job->bytes == 8 ? 8 : 4);
    job->is_shared = bins * 4 <= room;
    while (!alone && job->copy_bits < HISTOGRAM_MAX_COPY_BITS && bins * 8 << job->copy_bits <= room)
        job->copy_bits++;
    const int64_t grid = job->packs > 0 ? divide_up(job->packs, job->block_packs) : 1;
    return (launch_shape){.grid = {(uint32_t)grid, 1, 1}, .block = {HISTOGRAM_THREADS, 1, 1}};
}

gsh_status bins_count(stream *queue, const span *values, const span *edges, const interval *limits,
                      const span *counts) {
    static builtin_work (*const by_width[])(const histogram_arguments *) = {
        histogram_8_kernel, histogram_16_kernel, histogram_32_kernel, histogram_64_kernel};
    histogram_arguments job = describe(values, counts);
    OWNED uint64_t *firsts = NULL;
    HELD span table = {0};
    TRY(host_allocate(span_count(edges) * (int64_t)sizeof *firsts, &firsts));
    rank_edges(values->dtype, edges, limits, firsts, &job);
    const span on_host = span_dense(firsts, GSH_UINT64, 1, &(int64_t){job.bins + 1});
    TRY(operand_input(queue, &on_host, "edges", &table));
    job.firsts = (const uint64_t *)table.data;
    TRY(span_fill(queue, counts, &(int64_t){0}));
    if (job.count == 0 || job.bins == 0)
        return GSH_OK;
    const launch_shape shape = share_out(queue->device, &job);
    return builtin_launch(queue, &shape, by_width[__builtin_ctz((unsigned)job.bytes)](&job));
}

static gsh_number number_of_rank(int32_t dtype, const key_order *order, uint64_t rank) {
    const bool has_sign_bit = dtype_of(dtype)->kind == 'f' && rank < order->zero;
    const uint64_t bits = has_sign_bit ? order->zero | (order->zero - rank) : rank - order->zero;
    return exact_load(dtype, &bits);
}

gsh_status bins_find_extremes(stream *queue, const span *values, interval *out) {
    HELD span found = {0};
    uint64_t ranks[2] = {UINT64_MAX};
    TRY(span_allocate(queue, GSH_UINT64, 1, &(int64_t){2}, "histogram scratch", &found));
    TRY(span_fill(queue, &found, ranks));
    histogram_arguments job = describe(values, &found);
    const launch_shape shape = share_out(queue->device, &job);
    TRY(builtin_launch(queue, &shape, histogram_extremes_kernel(&job)));
    const span on_host = span_dense(ranks, GSH_UINT64, 1, found.shape);
    TRY(span_copy(queue, &on_host, &found));
    *out = (interval){number_of_rank(values->dtype, &job.order, ranks[0]),
                      number_of_rank(values->dtype, &job.order, ~ranks[1]), values->dtype};
    return GSH_OK;
}
