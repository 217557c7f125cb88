/* Stands in for NVIDIA's header of host code, which those for blocks and warps include. */
#include <cub/util_type.cuh>
