/* The pattern of a product whose rows are short. The lanes of a row put its columns into a hash
 * table, and then count each one's place, so the order in which they came does not matter. */
#ifndef KERNELS_PRECONDITION_ALGEBRA_GATHER_CUH
#define KERNELS_PRECONDITION_ALGEBRA_GATHER_CUH

#include <kernels/sparse/algebra.cuh>

namespace {

/* For each lane. A lane may add one more column before it sees that the list is full. */
constexpr int32_t SLOT_BITS = WARP == 1 ? 11 : 4, SLOTS = 1 << SLOT_BITS;
constexpr int32_t MOST_LISTED = SLOTS / 4 * 3, LIST_LENGTH = MOST_LISTED + 1;

/* What the lanes of one row share. */
struct column_set {
    int32_t *slots, *list, *count;
    int32_t lane_bits;

#ifdef GSH_CPU_BUILTIN
    static void meet() {}

    static int32_t look(const int32_t *word) {
        return *word;
    }

    int32_t claim(uint32_t slot, int32_t column) const {
        list[(*count)++] = int32_t(slot);
        return slots[slot] = column;
    }
#else
    __device__ __forceinline__ static void meet() {
        __syncwarp();
    }

    __device__ __forceinline__ static int32_t look(const volatile int32_t *word) {
        return *word;
    }

    /* Gives the column that has the slot, which another lane may have been first to fill. */
    __device__ __forceinline__ int32_t claim(uint32_t slot, int32_t column) const {
        const int32_t earlier = atomicCAS(slots + slot, NO_COLUMN, column);
        if (earlier != NO_COLUMN)
            return earlier;
        list[atomicAdd(count, 1)] = int32_t(slot);
        return column;
    }
#endif

    __device__ __forceinline__ bool overflows() const {
        return look(count) > MOST_LISTED << lane_bits;
    }

    __device__ __forceinline__ void insert(int32_t column) const {
        uint32_t slot = uint32_t(column) * 0x9e3779b1u >> (32 - SLOT_BITS - lane_bits);
        for (;; slot = (slot + 1) & ((SLOTS << lane_bits) - 1)) {
            const int32_t found = look(slots + slot);
            if (found == column ||
                (found == NO_COLUMN && (overflows() || claim(slot, column) == column)))
                return;
        }
    }
};

/* Tells whether the row is too long. */
__device__ __forceinline__ bool gather_row(const gather_arguments &job, const column_set &set,
                                           int64_t row, int32_t lane, bool given_up) {
    const csr_rows &left = job.left, &right = job.right;
    const int32_t lanes = 1 << set.lane_bits;
    const bool wanted = row < left.count && !given_up;
    const int64_t left_end = wanted ? left.offsets[row + 1] : 0;
    for (int64_t entry = wanted ? int64_t(left.offsets[row]) + lane : 0;
         entry < left_end && !set.overflows(); entry += lanes) {
        const int32_t source = left.columns[entry], end = right.offsets[source + 1];
        ROLLED
        for (int32_t at = right.offsets[source]; at < end; at++)
            set.insert(right.columns[at]);
    }
    set.meet();
    const int32_t count = column_set::look(set.count);
    const bool too_long = set.overflows();
    ROLLED
    for (int32_t i = lane; i < count; i += lanes) {
        int32_t &slot = set.slots[set.list[i]];
        set.list[i] = slot;
        slot = NO_COLUMN;
    }
    set.meet();
    if (lane == 0) {
        *set.count = 0;
        if (!job.out.columns && row < left.count)
            job.out.offsets[row] = count;
    }
    for (int32_t i = lane; job.out.columns && i < count; i += lanes) {
        const int32_t column = set.list[i];
        int32_t place = job.out.offsets[row];
        for (int32_t j = 0; j < count; j++)
            place += set.list[j] < column;
        job.out.columns[place] = column;
    }
    set.meet();
    return too_long;
}

__device__ __forceinline__ void gather_pattern(const gather_arguments &job) {
#ifdef GSH_CPU_BUILTIN
    int32_t slots[SLOTS], lists[LIST_LENGTH], counts[1];
    const int32_t thread = 0, bits = 0;
#else
    __shared__ int32_t slots[SPARSE_THREADS * SLOTS], lists[SPARSE_THREADS * LIST_LENGTH];
    __shared__ int32_t counts[SPARSE_THREADS];
    const int32_t thread = threadIdx.x, bits = job.lane_bits;
#endif
    const int32_t leader = thread >> bits << bits, rows_at_once = WARP >> bits;
    const column_set set = {slots + leader * SLOTS, lists + leader * LIST_LENGTH, counts + leader,
                            bits};
    for (int32_t i = 0; i < SLOTS; i++)
        slots[thread * SLOTS + i] = NO_COLUMN;
    counts[thread] = 0;
    set.meet();
    bool given_up = false;
    for_each_warp((job.out.count + rows_at_once - 1) / rows_at_once, [&](int64_t batch) {
        const int64_t row = batch * rows_at_once + (thread % WARP >> bits);
        given_up |= gather_row(job, set, row, thread - leader, given_up);
    });
    if (given_up)
        note_fault(job.too_long, 0);
}

} // namespace

SPARSE_KERNEL(algebra_gather_pattern, gather_pattern)

#endif
