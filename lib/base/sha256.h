/* SHA-256, as FIPS 180-4 defines it. */
#ifndef BASE_SHA256_H
#define BASE_SHA256_H

#include <stdint.h>

enum { DIGEST_LENGTH = 64 };

typedef struct digest {
    char hex[DIGEST_LENGTH + 1];
} digest;

/* Start from zero. */
typedef struct sha256 {
    uint32_t state[8];
    uint8_t block[64];
    uint64_t nbytes;
} sha256;

void sha256_add(sha256 *self, const void *bytes, int64_t nbytes);

/* These keep their ends apart, so that "ab", "c" differs from "a", "bc". */
void sha256_add_number(sha256 *self, int64_t number);
void sha256_add_text(sha256 *self, const char *text);

digest sha256_finish(sha256 self);

#endif
