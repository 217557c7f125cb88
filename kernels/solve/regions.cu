/* Finding a matrix's floating regions, and summing a vector over each. */
#include "regions.cuh"

namespace {

__device__ __forceinline__ void plant(const find_regions_arguments &job) {
    for_each_index(job.matrix.count, [&](int64_t row) {
        job.parents[row] = int32_t(row);
        job.numbers[row] = NOT_ROOT;
    });
}

/* A parent is less than its child, and is only ever replaced by one of its ancestors, so threads
 * may shorten the same path at once. */
__device__ __forceinline__ int32_t find_root(int32_t *parents, int32_t row) {
    const volatile int32_t *seen = parents;
    for (int32_t parent = seen[row]; parent != row; parent = seen[row]) {
        const int32_t grandparent = seen[parent];
        if (grandparent != parent)
            atomicMin(parents + row, grandparent);
        row = grandparent;
    }
    return row;
}

__device__ __forceinline__ void unite(int32_t *parents, int32_t a, int32_t b) {
    for (;;) {
        a = find_root(parents, a);
        b = find_root(parents, b);
        const int32_t greater = max(a, b);
        if (a == b || atomicCAS(parents + greater, greater, min(a, b)) == greater)
            return;
    }
}

template <class T>
__device__ __forceinline__ void regions_connect(const find_regions_arguments &job) {
    for_each_index(job.matrix.count, [&](int64_t row) {
        for_each_entry<T>(job.matrix, row, [&](int32_t column, double value) {
            if (value != 0 && column != row)
                unite(job.parents, int32_t(row), column);
        });
    });
}

/* One row that is not linked, or does not add up to zero, anchors its whole set. */
template <class T>
__device__ __forceinline__ void regions_mark(const find_regions_arguments &job) {
    for_each_index(job.matrix.count, [&](int64_t row) {
        const row_outline outline = outline_row<T>(job.matrix, row);
        const bool floats = outline.largest_link > 0 && outline.adds_to_zero;
        int32_t *mark = job.numbers + find_root(job.parents, int32_t(row));
        const int32_t kind = floats ? ROOT_FLOATING : ROOT_ANCHORED;
        if (kind > *static_cast<volatile int32_t *>(mark))
            atomicMax(mark, kind);
    });
}

/* The numbers vary from run to run, but no result depends on them. */
__device__ __forceinline__ void number_roots(const find_regions_arguments &job) {
    for_each_index(job.matrix.count, [&](int64_t row) {
        job.numbers[row] = job.numbers[row] == ROOT_FLOATING ? atomicAdd(job.count, 1) : NO_REGION;
    });
}

template <class T>
__device__ __forceinline__ void regions_number_rows(const find_regions_arguments &job) {
    for_each_index(job.matrix.count, [&](int64_t row) {
        const int32_t root = find_root(job.parents, int32_t(row));
        if (root != row)
            job.numbers[row] = job.numbers[root];
        if (job.numbers[row] == NO_REGION && is_linked<T>(job.matrix, row))
            note_fault(job.outsider, row);
    });
}

__device__ __forceinline__ void clear_sums(const sum_regions_arguments &job) {
    if (!is_set(job.done))
        for_each_index(job.regions.count, [&](int64_t region) { job.regions.sums[region] = {}; });
}

/* Calls visit(sum, term) for each row in a region. */
template <class T, class Visit>
__device__ __forceinline__ void for_each_term(const sum_regions_arguments &job, Visit visit) {
    if (is_set(job.done))
        return;
    for_each_index(job.matrix.count, [&](int64_t row) {
        const int32_t region = region_of<T>(job.matrix, job.regions, row);
        if (region != NO_REGION)
            visit(job.regions.sums + region,
                  static_cast<const T *>(job.vector)[row] * weight_in_sum<T>(job.regions, row));
    });
}

template <class T>
__device__ __forceinline__ void regions_bound(const sum_regions_arguments &job) {
    for_each_term<T>(
        job, [](region_sum *sum, double term) { note_greatest(&sum->largest, fabs(term)); });
}

__device__ __forceinline__ void add_term(region_sum &sum, double term) {
    const double units = isfinite(sum.largest) ? ldexp(term, -unit_of(sum)) : 0;
    const int64_t high = int64_t(units);
    sum.high += high;
    sum.low += int64_t((units - double(high)) * (1 << REGION_SUM_BITS));
}

/* A thread adds its terms up for as long as they are of one region. */
template <class T>
__device__ __forceinline__ void regions_add(const sum_regions_arguments &job) {
    region_sum *target = nullptr, own = {};
    const auto hand_over = [&] {
        if (!target)
            return;
        atomicAdd(&target->high, own.high);
        atomicAdd(&target->low, own.low);
        atomicAdd(&target->rows, own.rows);
    };
    for_each_term<T>(job, [&](region_sum *sum, double term) {
        if (sum != target) {
            hand_over();
            target = sum;
            own = {sum->largest, 0, 0, 0};
        }
        add_term(own, term);
        own.rows++;
    });
    hand_over();
}

/* A shared region's letter is its sum and its number of rows. */
__device__ __forceinline__ void write_mail(const sum_regions_arguments &job) {
    mailbox *mail = job.regions.mail;
    if (is_set(job.done))
        return;
    for_each_index(job.regions.shared, [&](int64_t region) {
        const region_sum &sum = job.regions.sums[region];
        mail->values[2 * region] = ldexp(count_units(sum), unit_of(sum));
        mail->values[2 * region + 1] = double(sum.rows);
        if (region == 0)
            mail->count = 2 * job.regions.shared;
    });
}

__device__ __forceinline__ void read_mail(const sum_regions_arguments &job) {
    for_each_index(job.regions.shared, [&](int64_t region) {
        const double *letter = job.regions.mail->values + 2 * region;
        region_sum sum = {fabs(letter[0]), 0, 0, static_cast<unsigned long long>(letter[1])};
        add_term(sum, letter[0]);
        job.regions.sums[region] = sum;
    });
}

} // namespace

SPARSE_KERNEL(regions_plant, plant)
SPARSE_KERNELS(regions_connect)
SPARSE_KERNELS(regions_mark)
SPARSE_KERNEL(regions_number_roots, number_roots)
SPARSE_KERNELS(regions_number_rows)
SPARSE_KERNEL(regions_clear_sums, clear_sums)
SPARSE_KERNELS(regions_bound)
SPARSE_KERNELS(regions_add)
SPARSE_KERNEL(regions_write_mail, write_mail)
SPARSE_KERNEL(regions_read_mail, read_mail)
