/* Graphs of launches. */
#ifndef SIMULATED_GRAPHS_H
#define SIMULATED_GRAPHS_H

#include <backend/backend.h>

void install_graphs(backend *table);

#endif
