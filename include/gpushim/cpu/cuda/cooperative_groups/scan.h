/* Stands in for CUDA's header. */
#include "reduce.h"
