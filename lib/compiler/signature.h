/* C types, read from the text of a demangler, a compiler or a user. */
#ifndef COMPILER_SIGNATURE_H
#define COMPILER_SIGNATURE_H

#include <gpushim.h>
#include <stdbool.h>

typedef enum type_kind {
    TYPE_UNKNOWN, /* only its size is known */
    TYPE_NUMBER,  /* a number, or a vector of them */
    TYPE_POINTER,
    TYPE_OTHER /* a struct or an enum */
} type_kind;

typedef struct c_type {
    type_kind kind;
    /* These four describe what a pointer points to. */
    int32_t dtype;      /* 0 for anything but numbers, and behind a pointer for char too */
    int32_t components; /* 4 for float4 */
    bool is_const;
    bool is_handle; /* unsigned long long, as cudaTextureObject_t is */
    bool to_pointers;
    int32_t ndim; /* of an array */
    int64_t shape[GSH_MAX_NDIM];
    char text[128]; /* such as "const float *" */
} c_type;

/* Reads one type. A name after it, as in a declaration, is ignored. */
gsh_status type_parse(const char *text, int64_t length, c_type *out);

/* Reads a parameter list into memory from malloc. An array there is a pointer. It may be as a
 * source has it: in parentheses, with names, comments and default values. */
gsh_status signature_parse(const char *list, c_type **types, int64_t *count);

#endif
