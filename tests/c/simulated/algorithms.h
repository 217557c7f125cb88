/* Sort and scan on simulated GPUs. */
#ifndef SIMULATED_ALGORITHMS_H
#define SIMULATED_ALGORITHMS_H

#include <backend/backend.h>

void install_algorithms(backend *table);

#endif
