/* The share of the processor that Linux's control groups allow, as a container's limit sets it. */
#ifndef BASE_CPU_QUOTA_H
#define BASE_CPU_QUOTA_H

#include <stdint.h>

/* The tightest quota of the process's group and the ancestors that it can see, in cores and rounded
 * up, or `most` if that is less or there is none. */
int32_t cpu_quota_count_cores(int32_t most);

#endif
