/* An operator as a method applies it: to the vectors of one workspace. */
#ifndef SOLVE_ATTACHMENT_H
#define SOLVE_ATTACHMENT_H

#include "workspace.h"

#include <ops/precondition/operator.h>

/* `parts` are the solver's, or null. `role` names it in messages. With a `mask`, its product
 * is cleared in the rows that this job leaves out. A user's function cannot be recorded, and
 * whoever replays a preconditioner's launches needs its turn. */
gsh_status attachment_create(linear_operator *map, workspace *memory, partition *parts,
                             const char *role, const krylov_arguments *mask, preconditioner **out);

#endif
