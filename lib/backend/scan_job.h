/* What a backend's scan is asked. Pointers are to dense, aligned memory of the device,
 * counts are positive, and the scratch that a backend asks for is never empty. */
#ifndef BACKEND_SCAN_JOB_H
#define BACKEND_SCAN_JOB_H

#include <stdbool.h>
#include <stdint.h>

/* Constant, the source's type, the target's. Sums that wrap have the same bits whatever the sign,
 * so that matters only where they widen. Each group's rows go by doubling widths. */
#define SCAN_TABLE(X)                                                                              \
    X(SCAN_8, uint8_t, uint8_t)                                                                    \
    X(SCAN_16, uint16_t, uint16_t)                                                                 \
    X(SCAN_32, uint32_t, uint32_t)                                                                 \
    X(SCAN_64, uint64_t, uint64_t)                                                                 \
    X(SCAN_WIDEN_INT8, int8_t, uint64_t)                                                           \
    X(SCAN_WIDEN_INT16, int16_t, uint64_t)                                                         \
    X(SCAN_WIDEN_INT32, int32_t, uint64_t)                                                         \
    X(SCAN_WIDEN_UINT8, uint8_t, uint64_t)                                                         \
    X(SCAN_WIDEN_UINT16, uint16_t, uint64_t)                                                       \
    X(SCAN_WIDEN_UINT32, uint32_t, uint64_t)                                                       \
    X(SCAN_FLOAT32, float, float)                                                                  \
    X(SCAN_FLOAT64, double, double)

#define SCAN_CONSTANT(constant, ...) constant,
typedef enum scan_types { SCAN_TABLE(SCAN_CONSTANT) } scan_types;

typedef struct scan_job {
    const void *source;
    void *target; /* apart from the source, or the same elements */
    int64_t count;
    scan_types types;
    bool exclusive;
    bool counts; /* the source is bytes that widen, and each but 0 stands for 1 */
} scan_job;

#endif
