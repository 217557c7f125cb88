/* searchsorted. kernels/sort/search.h describes its tree. */
#include "keys.h"
#include "queries.h"

#include <base/descriptor.h>
#include <base/error.h>
#include <base/integers.h>
#include <kernels/sort/search.h>
#include <ops/axis.h>
#include <ops/operand.h>
#include <ops/tiling.h>

/* Building the tree streams through all the keys. That pays unless they are few enough for the
 * nearest cache, or far outnumber the queries. */
enum { MIN_TREE_KEYS = 4096, MAX_KEYS_PER_QUERY = 128 };

typedef builtin_work search_kernel(const search_arguments *job);

static gsh_status launch(stream *queue, search_kernel *const by_width[4], const span *keys,
                         int64_t threads, const search_arguments *job) {
    const int width = __builtin_ctz((unsigned)dtype_of(keys->dtype)->size);
    return launch_threads(queue, threads, by_width[width](job));
}

static gsh_status build_tree(stream *queue, const span *keys, search_arguments *job, span *tree) {
    static search_kernel *const kernels[] = {search_build_8_kernel, search_build_16_kernel,
                                             search_build_32_kernel, search_build_64_kernel};
    job->skew = (int64_t)((uintptr_t)keys->data / dtype_of(keys->dtype)->size % SEARCH_LEAF);
    job->leaves = divide_up(job->skew + job->key_count, SEARCH_LEAF);
    for (int64_t nodes = job->leaves; nodes > 1; job->levels++) {
        nodes = divide_up(nodes, SEARCH_NODE);
        job->starts[job->levels + 1] = job->starts[job->levels] + nodes * SEARCH_NODE;
    }
    const int64_t entries = job->starts[job->levels];
    TRY(span_allocate(queue, keys->dtype, 1, &entries, "search scratch", tree));
    job->tree = tree->data;
    return launch(queue, kernels, keys, entries, job);
}

static gsh_status search(stream *queue, const span *keys, const span *wanted, const span *out,
                         search_arguments job) {
    static search_kernel *const kernels[] = {search_find_8_kernel, search_find_16_kernel,
                                             search_find_32_kernel, search_find_64_kernel};
    HELD span haystack = {0};
    HELD span needles = {0};
    HELD span indices = {0};
    HELD span tree = {0};
    TRY(operand_input(queue, keys, "keys", &haystack));
    TRY(operand_input(queue, wanted, "queries", &needles));
    const span *in_the_way = spans_overlap(out, &haystack) ? &haystack : &needles;
    TRY(operand_output(queue, out, "out", in_the_way, &indices));
    job.keys = haystack.data;
    job.queries = needles.data;
    job.out = (int64_t *)indices.data;
    if (job.query_count == 0)
        return GSH_OK;
    if (job.key_count >= MIN_TREE_KEYS && job.key_count / MAX_KEYS_PER_QUERY <= job.query_count)
        TRY(build_tree(queue, &haystack, &job, &tree));
    TRY(launch(queue, kernels, keys, job.query_count, &job));
    return operand_finish(queue, out, &indices);
}

static gsh_status search_converted(stream *queue, const span *keys, const queries *wanted,
                                   bool descending, const span *out, search_arguments job) {
    OWNED char *elements = NULL;
    OWNED uint8_t *rights = NULL;
    HELD span sides = {0};
    int64_t nbytes;
    TRY(shape_measure("queries", 1, &job.query_count, dtype_of(keys->dtype)->size, &nbytes));
    TRY(host_allocate(nbytes, &elements));
    TRY(host_allocate(job.query_count, &rights));
    TRY(queries_convert(wanted, keys->dtype, descending, job.right, elements, rights));
    const span converted = span_dense(elements, keys->dtype, 1, &job.query_count);
    const span on_host = span_dense(rights, GSH_UINT8, 1, &job.query_count);
    TRY(operand_input(queue, &on_host, "queries", &sides));
    job.rights = (const uint8_t *)sides.data;
    return search(queue, keys, &converted, out, job);
}

static gsh_status check_and_search(stream *queue, const gsh_view *keys, const queries *wanted,
                                   int32_t order, int32_t side, int32_t base, const gsh_view *out) {
    HELD span sorted = {0};
    HELD span indices = {0};
    const span *given = &wanted->given;
    TRY(check_choice("GSH_SIDE_", side, GSH_SIDE_RIGHT));
    TRY(check_index_base(base));
    TRY(keys_resolve(keys, order, &sorted));
    const bool converts = wanted->numbers || given->dtype != sorted.dtype;
    if (converts && given->buffer)
        return fail(
            GSH_TYPE_MISMATCH,
            "the queries are %s, but the keys are %s; only queries on the host are converted",
            dtype_of(given->dtype)->name, dtype_of(sorted.dtype)->name);
    TRY(result_resolve(out, "out", GSH_INT64, given, &indices));
    const search_arguments job = {.key_count = span_count(&sorted),
                                  .query_count = span_count(given),
                                  .base = base,
                                  .order = keys_order(&sorted, order),
                                  .right = side == GSH_SIDE_RIGHT};
    if (converts && job.query_count > 0)
        return search_converted(queue, &sorted, wanted, order == GSH_ORDER_DESCENDING, &indices,
                                job);
    return search(queue, &sorted, given, &indices, job);
}

gsh_status gsh_view_searchsorted(gsh_stream stream, const gsh_view *keys, const gsh_view *queries,
                                 int32_t order, int32_t side, int32_t base, const gsh_view *out) {
    QUEUE(queue);
    HELD span given = {0};
    TRY(queue_open(stream, queue));
    TRY(span_resolve(queries, SPAN_INPUT, "queries", &given));
    return check_and_search(queue, keys, &(struct queries){.given = given}, order, side, base, out);
}

gsh_status gsh_view_search_numbers(gsh_stream stream, const gsh_view *keys,
                                   const gsh_number *queries, int32_t ndim, const int64_t *shape,
                                   int32_t order, int32_t side, int32_t base, const gsh_view *out) {
    QUEUE(queue);
    TRY(queue_open(stream, queue));
    if (ndim < 0 || ndim > GSH_MAX_NDIM)
        return fail(GSH_INVALID_ARGUMENT, "the queries have %d axes, but may have 0 to %d", ndim,
                    GSH_MAX_NDIM);
    if (ndim > 0)
        REQUIRE(shape);
    int64_t nbytes;
    TRY(shape_measure("queries", ndim, shape, sizeof *queries, &nbytes));
    if (nbytes > 0)
        REQUIRE(queries);
    const struct queries wanted = {span_dense(NULL, GSH_FLOAT64, ndim, shape), queries};
    return check_and_search(queue, keys, &wanted, order, side, base, out);
}
