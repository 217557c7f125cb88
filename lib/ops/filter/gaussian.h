/* The weights of a Gaussian and its derivatives. */
#ifndef FILTER_GAUSSIAN_H
#define FILTER_GAUSSIAN_H

#include <stdint.h>

/* Writes the 2 * radius + 1 weights of a correlation. `order` is at most FILTER_MAX_ORDER.
 * `bell` is null, or has the exponential for each weight. */
void gaussian_weights(double sigma, int32_t order, int64_t radius, const double *bell,
                      double *weights);

#endif
