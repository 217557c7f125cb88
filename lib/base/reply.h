/* Text that a public call gives back through its (text, capacity, length). */
#ifndef BASE_REPLY_H
#define BASE_REPLY_H

#include "text.h"

gsh_status text_return(const char *value, char *text, int64_t capacity, int64_t *length);

/* Also frees the writer. */
gsh_status writer_return(writer *from, char *text, int64_t capacity, int64_t *length);

#endif
