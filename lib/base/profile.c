#include "profile.h"

#ifdef WITH_NVTX

#include <nvtx3/nvToolsExt.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>

enum { NAME_CAPACITY = 256 };

atomic_bool profile_is_off;
static nvtxDomainHandle_t domain;

/* NVTX loads the profiler's library here, and gives no domain if there is none. */
static void create_domain(void) {
    domain = nvtxDomainCreateA("gpushim");
    profile_is_off = !domain;
}

bool profile_begin(const char *format, ...) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_domain);
    if (!domain)
        return false;
    char name[NAME_CAPACITY];
    va_list values;
    va_start(values, format);
    vsnprintf(name, sizeof name, format, values);
    va_end(values);
    nvtxDomainRangePushEx(domain, &(nvtxEventAttributes_t){.version = NVTX_VERSION,
                                                           .size = NVTX_EVENT_ATTRIB_STRUCT_SIZE,
                                                           .messageType = NVTX_MESSAGE_TYPE_ASCII,
                                                           .message.ascii = name});
    return true;
}

void profile_end(void) {
    nvtxDomainRangePop(domain);
}

#else /* a build without the CUDA toolkit */

atomic_bool profile_is_off = true;

bool profile_begin(const char *format, ...) {
    return false;
}

void profile_end(void) {}

#endif
