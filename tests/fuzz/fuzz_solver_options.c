/* A solver's PETSc-style options. */
#include "fuzz.h"

#include <math.h>
#include <ops/solve/settings.h>

void fuzz(char *input, int64_t nbytes) {
    gsh_solver_info info = {.rows = 100, .dtype = GSH_FLOAT64};
    const gsh_solver_desc desc = {sizeof desc, .options = input};
    if (!accepted(settings_read(&desc, &info), GSH_INVALID_ARGUMENT))
        return;
    EXPECT(info.method >= GSH_METHOD_CG && info.method <= GSH_METHOD_FGMRES);
    EXPECT(info.preconditioner >= GSH_PRECONDITIONER_NONE &&
           info.preconditioner <= GSH_PRECONDITIONER_AMG);
    EXPECT(isfinite(info.rtol) && info.rtol >= 0 && isfinite(info.atol) && info.atol >= 0);
    EXPECT(info.max_iterations >= 0 && info.restart >= 1 && info.restart <= info.rows);
    EXPECT(info.monitor == 0 || info.monitor == 1);
}
