/* Element types. */
#ifndef BASE_DTYPE_H
#define BASE_DTYPE_H

#include <gpushim.h>

enum { MAX_ITEM_BYTES = 16 };

typedef struct dtype_row {
    const char *name;
    char kind; /* NumPy's: b, i, u, f or c */
    int32_t size;
} dtype_row;

/* The types are numbered from 1 to this. */
int32_t dtype_count(void);

gsh_status dtype_check(int32_t dtype);

/* `dtype` has been checked. */
const dtype_row *dtype_of(int32_t dtype);

#endif
