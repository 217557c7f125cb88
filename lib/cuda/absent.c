/* Stands in for the rest of this folder in a build with -Dcuda=disabled. */
#include <backend/discover.h>
#include <base/error.h>

gsh_status gpu_discover(backend_device *found[MAX_GPUS], int32_t *count) {
    *count = 0;
    return fail(GSH_NOT_SUPPORTED,
                "this gpushim was built without CUDA; build it with -Dcuda=enabled to use a GPU");
}

void gpu_get_versions(int32_t *toolkit, int32_t *driver) {
    *toolkit = *driver = 0;
}
