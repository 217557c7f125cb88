/* Tells what kind of code an image holds, and that it is whole, before a loader trusts it. */
#ifndef COMPILER_BINARY_H
#define COMPILER_BINARY_H

#include <base/text.h>

typedef struct image_facts {
    bool for_host;
    phrase description; /* such as "a fatbin for sm_75, sm_90" */
} image_facts;

/* The image has a zero after its last byte. Fails with GSH_INVALID_IMAGE. */
gsh_status image_inspect(const char *image, int64_t nbytes, image_facts *out);

#endif
