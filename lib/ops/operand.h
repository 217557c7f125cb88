/* Kernels take dense data on their own device. These make it of whatever the caller gave. */
#ifndef OPS_OPERAND_H
#define OPS_OPERAND_H

#include <core/memory/span.h>

/* Whether a kernel on the stream can take it as it is. */
bool operand_is_usable(const stream *queue, const span *given);

/* Gives a plain span on the stream's device with the values of `given`: itself where it can be,
 * else a copy in scratch. Refuses another device's buffer. `plain` owns a reference. */
gsh_status operand_input(stream *queue, const span *given, const char *name, span *plain);

/* Likewise, to be written and then passed to operand_finish. It is scratch too if `given` overlaps
 * `input`, which may be null. */
gsh_status operand_output(stream *queue, const span *given, const char *name, const span *input,
                          span *plain);

gsh_status operand_finish(stream *queue, const span *given, const span *plain);

#endif
