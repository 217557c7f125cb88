/* Correlation. The sums are SciPy's to the bit: in doubles, tap by tap, with each product rounded.
 * So integer results, which are truncated, are SciPy's too. */
#ifndef KERNELS_FILTER_FOOTPRINT_SUM_CUH
#define KERNELS_FILTER_FOOTPRINT_SUM_CUH

#include "footprint_rows.cuh"
#include "pass_values.cuh"

#include <kernels/covers.h>
#include <kernels/halves.cuh>

namespace {

COVERS(gsh_dtype_constant, GSH_BOOL, GSH_COMPLEX128)

/* To a complex array it writes every other number. */
INLINE void store_sums(const footprint_rows &rows, char *row, const piece &part,
                       const double (&sums)[LANES]) {
    const int64_t stride = rows.strides[rows.ndim - 1];
    const auto store = [&](auto convert) {
        char *to = row + part.first * stride;
        EACH_LANE(i) {
            if (part.column(i) < part.end)
                *reinterpret_cast<decltype(convert(0.0)) *>(to + i * part.spacing * stride) =
                    convert(sums[i]);
        }
    };
    switch (rows.dtype) {
    case GSH_BOOL:
        return store([](double sum) { return fabs(sum) >= 1; });
    case GSH_INT8:
    case GSH_UINT8:
        return store([](double sum) { return truncate<uint8_t>(sum); });
    case GSH_INT16:
    case GSH_UINT16:
        return store([](double sum) { return truncate<uint16_t>(sum); });
    case GSH_INT32:
    case GSH_UINT32:
        return store([](double sum) { return truncate<uint32_t>(sum); });
    case GSH_INT64:
    case GSH_UINT64:
        return store([](double sum) { return truncate<uint64_t>(sum); });
    case GSH_FLOAT16:
        return store([](double sum) { return half_bits(sum); });
    case GSH_FLOAT32:
    case GSH_COMPLEX64:
        return store([](double sum) { return float(sum); });
    default:
        return store([](double sum) { return sum; });
    }
}

template <class Real>
INLINE void add_taps(const footprint_sum_arguments &job, int32_t row, const piece &part,
                     double (&sums)[LANES]) {
    const Real *first = static_cast<const Real *>(job.rows.padded) + row + part.first;
    for (int32_t i = 0; i < job.count; i++) {
        const footprint_tap tap = job.taps[i];
        const Real *values = first + tap.offset;
        EACH_LANE(j) sums[j] += product(tap.weight, double(__ldg(values + j * part.spacing)));
    }
}

INLINE void correlate(const footprint_sum_arguments &job, const piece &whole) {
    const row_start row(job.rows, whole);
    whole.each_part(LANES, [&](const piece &part) {
        double sums[LANES] = {};
        if (job.is_wide)
            add_taps<double>(job, row.offset, part, sums);
        else
            add_taps<float>(job, row.offset, part, sums);
        store_sums(job.rows, row.to, part, sums);
    });
}

} // namespace

#endif
