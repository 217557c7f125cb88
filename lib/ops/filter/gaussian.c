/* Each step rounds as SciPy's does: where a flat region's sum lands beside a whole number, the last
 * bit of a weight decides the truncated result. */
#include "gaussian.h"
#include "request.h"

#include <math.h>

/* In NumPy's order: by halves, down to blocks that have eight running totals. */
static double add_pairwise(const double *values, int64_t count) { // NOLINT(misc-no-recursion)
    if (count > 128) {
        const int64_t half = count / 16 * 8;
        return add_pairwise(values, half) + add_pairwise(values + half, count - half);
    }
    double t[8] = {0};
    const int64_t whole = count / 8 * 8;
    for (int64_t i = 0; i < whole; i++)
        t[i % 8] += values[i];
    double total = ((t[0] + t[1]) + (t[2] + t[3])) + ((t[4] + t[5]) + (t[6] + t[7]));
    for (int64_t i = whole; i < count; i++)
        total += values[i];
    return total;
}

void gaussian_weights(double sigma, int32_t order, int64_t radius, const double *bell,
                      double *weights) {
    const int64_t size = 2 * radius + 1;
    const double variance = sigma * sigma;
    for (int64_t i = 0; i < size; i++)
        weights[i] = bell ? bell[i] : exp(-0.5 / variance * (double)((i - radius) * (i - radius)));
    const double total = add_pairwise(weights, size);

    /* A derivative is the bell times a polynomial p, and the next one's is p' - p x / variance. */
    double terms[FILTER_MAX_ORDER + 2] = {1};
    for (int32_t step = 0; step < order; step++) {
        double lower = 0;
        for (int32_t power = 0; power <= order; power++) {
            const double own = terms[power];
            terms[power] = (power + 1) * terms[power + 1] + lower * (1 / -variance);
            lower = own;
        }
    }
    for (int64_t i = 0; i < size; i++) {
        double polynomial = 0, raised = 1;
        for (int32_t power = 0; power <= order; power++) {
            polynomial += raised * terms[power];
            raised *= (double)(radius - i);
        }
        weights[i] = weights[i] / total * polynomial;
    }
}
