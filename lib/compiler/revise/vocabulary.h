/* What the names of CUDA, of the standard libraries and of well-known others tell about code. */
#ifndef REVISE_VOCABULARY_H
#define REVISE_VOCABULARY_H

#include <compiler/tokens.h>

typedef enum truth { TRUTH_UNKNOWN, TRUTH_NO, TRUTH_YES } truth;

/* What #if makes of a number or a macro, if that is the same for every device. */
truth truth_on_devices(token name);

/* What a token shows of the code that it is in. A macro shows all that its text does. */
typedef enum trait {
    TRAIT_DEVICE = 1 << 0,
    TRAIT_KERNEL = 1 << 1,
    TRAIT_REFERENCE = 1 << 2, /* the type of a texture or surface reference */
    TRAIT_HOST = 1 << 3,
    TRAIT_LAUNCH = 1 << 4,
    TRAIT_CONST = 1 << 5,
    TRAIT_CONSTEXPR = 1 << 6,
    TRAIT_TYPE = 1 << 7,
    TRAIT_STATEMENT = 1 << 8,
    TRAIT_INSTANTIATION = 1 << 9
} trait;

/* These two look at the code after the token too. */
unsigned traits_shown_by(token self);
bool starts_launch(token self);

/* Whether it is a macro that kernels get here without asking, such as FLT_MAX. */
bool is_library_constant(token name);

/* The lines that define a name which nvcc had and a compiler here lacks, or null. */
const char *lacking_definition(token name);

/* Whether it is the compiler's or a standard library's to define, and so no other header's. */
bool is_standard_macro(token name);

/* Whether a `using namespace` of it compiles for every device. */
bool is_device_namespace(token name);

typedef enum header_kind {
    HEADER_UNKNOWN,
    HEADER_DEVICE, /* of use to kernels; where it is missing or refused, that is the error */
    HEADER_SYSTEM, /* the host's standard libraries', which do no harm where they are found */
    HEADER_HOST    /* a library's for the host alone */
} header_kind;

header_kind header_kind_of(token name);

/* What a header of a host library also gives to kernels, as lines of source; or "". */
const char *header_device_part(token name);

#endif
