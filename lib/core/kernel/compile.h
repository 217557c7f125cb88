/* Gets a program from the cache or from the device's compiler. */
#ifndef KERNEL_COMPILE_H
#define KERNEL_COMPILE_H

#include <core/device/device.h>

/* Says which of the two it was. On a compile error the message has the porting hints that fit the
 * source, then the log. */
gsh_status program_fetch_or_compile(device *target, const compile_request *request, program *out,
                                    bool *compiled);

#endif
