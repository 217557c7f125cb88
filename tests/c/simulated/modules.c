#include "modules.h"

#include "memory.h"
#include "queue.h"
#include <base/error.h>

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* A kernel or a variable that core has found. */
typedef struct part {
    native_module module;
    void *address;
    bool is_variable;
    int64_t queued;
    struct part *next;
} part;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static part *parts;

static part *find_part(const void *address) {
    part *each = parts;
    while (each && each->address != address)
        each = each->next;
    return each;
}

static void add_part(backend_device *device, native_module module, void *address, int64_t nbytes) {
    pthread_mutex_lock(&mutex);
    if (!find_part(address)) {
        part *added = checked_calloc(sizeof *added);
        *added = (part){module, address, nbytes > 0, 0, parts};
        parts = added;
        if (added->is_variable)
            add_variable(device, address, nbytes);
    }
    pthread_mutex_unlock(&mutex);
}

void count_launches(native_kernel kernel, int64_t change) {
    pthread_mutex_lock(&mutex);
    part *found = find_part(kernel);
    if (found)
        found->queued += change;
    pthread_mutex_unlock(&mutex);
}

static gsh_status kernel_find(backend_device *device, native_module module, const char *symbol,
                              native_kernel *kernel, kernel_facts *facts) {
    TRY(cpu_backend.kernel_find(device, module, symbol, kernel, facts));
    add_part(device, module, *kernel, 0);
    if (strncmp(symbol, "untyped", strlen("untyped")) == 0)
        facts->types = NULL;
    return GSH_OK;
}

static gsh_status variable_find(backend_device *device, native_module module, const char *symbol,
                                void **pointer, int64_t *nbytes, bool *writable) {
    TRY(cpu_backend.variable_find(device, module, symbol, pointer, nbytes, writable));
    add_part(device, module, *pointer, *nbytes);
    return GSH_OK;
}

static gsh_status module_unload(backend_device *device, native_module module) {
    pthread_mutex_lock(&mutex);
    for (part **link = &parts; *link;) {
        part *each = *link;
        if (each->module != module) {
            link = &each->next;
            continue;
        }
        demand(each->queued == 0, "no queued work uses a module when it is unloaded");
        if (each->is_variable)
            remove_variable(each->address);
        *link = each->next;
        free(each);
    }
    pthread_mutex_unlock(&mutex);
    return cpu_backend.module_unload(device, module);
}

void install_modules(backend *table) {
    table->kernel_find = kernel_find;
    table->variable_find = variable_find;
    table->module_unload = module_unload;
}
