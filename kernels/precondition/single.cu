/* A float64 multigrid's cycle in float32: whether that is safe, the rounding, and the passes. */
#include "single.h"

#include <kernels/sparse/csr.cuh>
#include <kernels/sparse/rows.cuh>

namespace {

/* The golden ratio spreads the sample evenly, and falls in with no mesh's period. */
__device__ __forceinline__ void sample(const sample_arguments &job) {
    constexpr double MIXED_SHARE = 0.25;
    constexpr int32_t MOST_ENTRIES = 256;
    const csr_rows &matrix = job.matrix;
    for_each_index(SINGLE_SAMPLE_ROWS, [&](int64_t i) {
        const int64_t row = int64_t(uint32_t(i * 0x9e3779b9)) * matrix.count >> 32;
        const int64_t begin = matrix.offsets[row], end = matrix.offsets[row + 1];
        double alike = 0, opposite = 0;
        for (int64_t at = begin; at < end && at < begin + MOST_ENTRIES; at++) {
            const double value = job.weights[row] * value_at<double>(matrix, at);
            alike += value > 0 && matrix.columns[at] != row ? value : 0;
            opposite -= value < 0 ? value : 0;
        }
        if (alike > MIXED_SHARE * opposite)
            atomicAdd(job.mixed_rows, 1);
    });
}

__device__ __forceinline__ void find_masses(const find_masses_arguments &job) {
    const csr_rows &matrix = job.restriction;
    for_each_warp(matrix.count, [&](int64_t row) {
        double mass = 0;
        for (int64_t at = matrix.offsets[row] + threadIdx.x % WARP; at < matrix.offsets[row + 1];
             at += WARP) {
            const int32_t fine = matrix.columns[at];
            const double value = value_at<double>(matrix, at);
            mass += value * value *
                    (job.finer_masses ? job.finer_masses[fine] : 1 / fabs(job.finer_weights[fine]));
        }
        mass = warp_sum(mass);
        if (threadIdx.x % WARP == 0)
            job.masses[row] = mass;
    });
}

__device__ __forceinline__ void judge(const judge_arguments &job) {
    double least = INFINITY, greatest = 0, gain = 0;
    for_each_index(job.count, [&](int64_t row) {
        const double weight = fabs(job.weights[row]);
        least = weight < least ? weight : least;
        greatest = weight > greatest ? weight : greatest;
        if (job.masses)
            gain =
                fmax(gain, job.masses[row] *
                               (job.inverse ? fabs(job.inverse[row * job.count + row]) : weight));
    });
    note_greatest(&job.extremes->weight, greatest);
    note_greatest(&job.extremes->diagonal, 1 / least);
    note_greatest(&job.extremes->gain, gain);
}

/* The CPU gives a row to one thread. */
__device__ __forceinline__ unsigned count_lane_bits(const csr_rows &matrix) {
    return WARP == 1 ? 0 : matrix.lane_bits;
}

__device__ __forceinline__ void round_values(const round_arguments &job) {
    const csr_rows &matrix = job.matrix;
    const unsigned bits = count_lane_bits(matrix), lanes = 1u << bits;
    for_each_index(int64_t(matrix.count) << bits, [&](int64_t thread) {
        const int64_t row = thread >> bits;
        const unsigned end = matrix.offsets[row + 1];
        const double weight = job.row_weights ? job.row_weights[row] : 1;
        for (unsigned at = matrix.offsets[row] + (thread & (lanes - 1)); at < end; at += lanes) {
            double value = weight * value_at<double>(matrix, at);
            if (job.column_weights)
                value /= job.column_weights[matrix.columns[at]];
            job.values[at] = float(value);
        }
    });
}

__device__ __forceinline__ void enter(const enter_arguments &job) {
    if (!is_set(job.done))
        for_each_index(job.count, [&](int64_t row) {
            job.b[row] = float(job.unit * job.weights[row] * job.r[row]);
        });
}

__device__ __forceinline__ void end_row(const pass_arguments &job, int64_t row, float start,
                                        float b, float sum) {
    const float value = start + (job.b_factor * b + job.product_factor * sum);
    if (job.out)
        job.out[row] = value;
    else
        job.wide[row] = job.unit * value;
}

#ifdef GSH_CPU_BUILTIN

inline void pass(const pass_arguments &given) {
    const pass_arguments job = given;
    if (!is_set(job.done))
        for_each_product(job.matrix, job.x, [&](int64_t row, float sum) {
            end_row(job, row, job.start ? job.start[row] : 0, job.b ? job.b[row] : 0, sum);
        });
}

#else

/* This lane's part of a row that is not long. The neighbours' entries share its cache lines. */
__device__ __forceinline__ float sum_own_entries(const csr_rows &matrix, const float *x,
                                                 entry_range own) {
    constexpr unsigned LOADS = 4; /* that wait for memory together */
    const unsigned lanes = 1u << matrix.lane_bits;
    const float *values = static_cast<const float *>(matrix.values);
    float sum = 0;
#pragma unroll 1
    for (unsigned first = own.begin + (threadIdx.x & (lanes - 1)); first < own.end;
         first += LOADS * lanes) {
        int32_t column[LOADS];
        float value[LOADS], factor[LOADS];
#pragma unroll
        for (unsigned i = 0; i < LOADS; i++) {
            const unsigned at = min(first + i * lanes, own.end - 1);
            column[i] = __ldg(matrix.columns + at);
            value[i] = __ldg(values + at);
        }
#pragma unroll
        for (unsigned i = 0; i < LOADS; i++)
            factor[i] = __ldg(x + column[i]);
#pragma unroll
        for (unsigned i = 0; i < LOADS; i++)
            sum += (first + i * lanes < own.end ? value[i] : 0) * factor[i];
    }
    return sum;
}

/* A whole warp calls this. The first lane of each row gets its sum. */
__device__ __forceinline__ float sum_row(const csr_rows &matrix, const float *x, entry_range own) {
    const unsigned lanes = 1u << matrix.lane_bits;
    const bool apart = is_long(matrix, own.end - own.begin);
    float sum = apart ? 0 : sum_own_entries(matrix, x, own);
    for (unsigned distance = lanes / 2; distance > 0; distance /= 2)
        sum += __shfl_down_sync(ALL_LANES, sum, distance);
    for (unsigned left = __ballot_sync(ALL_LANES, apart && (threadIdx.x & (lanes - 1)) == 0); left;
         left &= left - 1) {
        const unsigned owner = __ffs(int(left)) - 1;
        const double whole = sum_long_row(matrix, __shfl_sync(ALL_LANES, own.begin, owner),
                                          __shfl_sync(ALL_LANES, own.end, owner));
        if (threadIdx.x % WARP == owner)
            sum = float(whole);
    }
    return sum;
}

/* for_each_product would need so many registers and instructions that in float32 those, and not
 * the memory, would set the pace. */
__device__ __forceinline__ void pass(const pass_arguments &job) {
    if (is_set(job.done))
        return;
    const csr_rows &matrix = job.matrix;
    const unsigned count = matrix.count, step = gridDim.x * SPARSE_THREADS >> matrix.lane_bits;
    const auto entries_of = [&](unsigned row) {
        return entry_range{unsigned(__ldg(matrix.offsets + min(row, count))),
                           unsigned(__ldg(matrix.offsets + min(row + 1, count)))};
    };
    unsigned row = (blockIdx.x * SPARSE_THREADS + threadIdx.x) >> matrix.lane_bits;
    entry_range next = entries_of(row);
    for (; row - (threadIdx.x % WARP >> matrix.lane_bits) < count; row += step) {
        const entry_range own = next;
        next = entries_of(row + step);
        const bool leads = row < count && (threadIdx.x & ((1u << matrix.lane_bits) - 1)) == 0;
        const float start = leads && job.start ? job.start[row] : 0;
        const float b = leads && job.b ? job.b[row] : 0;
        const float sum = sum_row(matrix, job.x, own);
        if (leads)
            end_row(job, row, start, b, sum);
    }
}

#endif

/* It stays in float64: rounding an inverse's entries would drown all but its largest eigenvalues.
 */
__device__ __forceinline__ void solve_coarsest(const coarsest_arguments &job) {
    if (is_set(job.done))
        return;
    for_each_warp(job.count, [&](int64_t row) {
        double sum = 0;
        for (int64_t i = threadIdx.x % WARP; i < job.count; i += WARP)
            sum += job.inverse[row * job.count + i] * (job.b[i] / job.weights[i]);
        sum = warp_sum(sum);
        if (threadIdx.x % WARP == 0)
            job.x[row] = float(sum);
    });
}

} // namespace

SPARSE_KERNEL(single_sample, sample)
SPARSE_KERNEL(single_find_masses, find_masses)
SPARSE_KERNEL(single_judge, judge)
FILLING_KERNEL(single_round, round_values)
FILLING_KERNEL(single_enter, enter)
SPARSE_KERNEL(single_solve_coarsest, solve_coarsest)
FILLING_KERNEL(single_pass, pass)
