/* The prolongation: the tentative one, T, after a Jacobi step. A row that the smoother solves is
 * zero in both, even if it had an aggregate in the set-up whose structure is kept. */
#ifndef KERNELS_PRECONDITION_MULTIGRID_PROLONG_CUH
#define KERNELS_PRECONDITION_MULTIGRID_PROLONG_CUH

#include "multigrid_connect.cuh"

namespace {

/* A little over the usual 4/3, since the weights overestimate the spectrum. */
constexpr double SCALAR_STEP = 1.5;
/* They do so more in a system, but not in a row like a diffusion's, whose weight is half of
 * Jacobi's. No row's step is longer than that one's. */
constexpr double SYSTEM_STEP = 2;

template <class T>
__device__ __forceinline__ void multigrid_write_tentative(const prolong_arguments &job) {
    const coarse_space &space = job.space;
    write_rows<T>(job.out, [&](int64_t row, auto put) {
        const int32_t aggregate = space.aggregates[int32_t(row) / space.block_size];
        const bool apart = job.level.roles[row] == ROW_SMOOTHED;
        ROLLED
        for (int32_t mode = 0; aggregate >= 0 && mode < space.modes; mode++)
            put(aggregate * space.modes + mode,
                apart ? 0 : space.basis[mode * job.out.count + row]);
    });
}

/* Writes the pattern for a scalar problem: the aggregates that each row's links reach. */
__device__ __forceinline__ void list_reached(const prolong_arguments &job) {
    write_pattern(job.out, [&](int64_t row, auto put) {
        const int32_t begin = job.links.offsets[row], end = job.links.ends[row];
        for (int32_t listed = -1;;) {
            int32_t next = NO_COLUMN, greatest = -1;
            for (int32_t at = begin; at < end; at++) {
                const int32_t aggregate = job.space.aggregates[job.links.columns[at]];
                next = aggregate > listed ? min(next, aggregate) : next;
                greatest = max(greatest, aggregate);
            }
            if (next != NO_COLUMN)
                put(listed = next);
            if (next >= greatest)
                return;
        }
    });
}

/* Most rows reach no more aggregates than this. */
using row_tile = register_tile<4>;

/* Weak links are lumped into the diagonal, so that the step treats the candidate as A does. So are
 * those that have become strong since the pattern was made, and lead out of it. */
template <class T>
__device__ __forceinline__ void add_smoothed_row(const prolong_arguments &job, int64_t row,
                                                 double strongest, row_tile &tile) {
    const level_survey &level = job.level;
    const int32_t begin = job.out.offsets[row], end = job.out.offsets[row + 1];
    const auto can_reach = [&](int32_t aggregate) {
        bool found = aggregate < 0;
        for (const int32_t column : tile.columns)
            found |= column == aggregate;
        if (found || end - begin == tile.count)
            return found;
        return job.out.columns[lower_bound(job.out.columns, begin, end - 1, aggregate)] ==
               aggregate;
    };
    const double step = SCALAR_STEP * fabs(double(static_cast<T *>(level.weights)[row]));
    double lumped = fabs(level.diagonal[row]) * level.candidate[row];
    for_each_link<T>(level, row, [&](int32_t column, double value) {
        const int32_t aggregate = job.space.aggregates[column];
        const double term = value * level.candidate[column];
        if (link_strength(level, column, value) / strongest >= STRONG_SHARE && can_reach(aggregate))
            tile.add(aggregate, -step * term);
        else
            lumped += term;
    });
    tile.add(job.space.aggregates[row], level.candidate[row] - step * lumped);
}

template <class T>
__device__ __forceinline__ void multigrid_smooth_along_links(const prolong_arguments &job) {
    const level_survey &level = job.level;
    for_each_index(job.out.count, [&](int64_t row) {
        const int32_t role = level.roles[row], end = job.out.offsets[row + 1];
        const double strongest = role == ROW_ORDINARY ? strongest_link<T>(level, row) : 0;
        for (int32_t first = job.out.offsets[row]; first < end;) {
            row_tile tile(job.out, first, end);
            if (strongest > 0)
                add_smoothed_row<T>(job, row, strongest, tile);
            else if (role != ROW_SMOOTHED)
                tile.add(job.space.aggregates[row], level.candidate[row]);
            tile.store<T>(job.out);
            first += tile.count;
        }
    });
}

/* Turns A T into the prolongation. A system's step has the whole of A, since no lumping of weak
 * links would treat every mode as A does. */
template <class T>
__device__ __forceinline__ void multigrid_smooth_modes(const prolong_arguments &job) {
    const coarse_space &space = job.space;
    T *values = static_cast<T *>(job.out.values);
    for_each_index(job.out.count, [&](int64_t row) {
        const int32_t own = space.aggregates[int32_t(row) / space.block_size] * space.modes;
        const double weight = static_cast<T *>(job.level.weights)[row];
        const double step =
            weight * fmin(SYSTEM_STEP, SCALAR_STEP / (2 * weight * job.level.diagonal[row]));
        const bool apart = job.level.roles[row] == ROW_SMOOTHED;
        ROLLED
        for (int32_t at = job.out.offsets[row], end = job.out.offsets[row + 1]; at < end; at++) {
            const int32_t mode = job.out.columns[at] - own;
            const T tentative =
                mode < 0 || mode >= space.modes ? 0 : T(space.basis[mode * job.out.count + row]);
            values[at] = apart ? 0 : T(tentative - step * values[at]);
        }
    });
}

} // namespace

SPARSE_KERNELS(multigrid_write_tentative)
SPARSE_KERNEL(multigrid_list_reached, list_reached)
SPARSE_KERNELS(multigrid_smooth_along_links)
SPARSE_KERNELS(multigrid_smooth_modes)

#endif
