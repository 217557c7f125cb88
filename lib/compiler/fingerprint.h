/* Everything that decides what a compilation gives, as one digest. */
#ifndef COMPILER_FINGERPRINT_H
#define COMPILER_FINGERPRINT_H

#include "program.h"
#include <base/sha256.h>
#include <base/text_list.h>

/* Start from zero. */
typedef struct fingerprint {
    digest key;
    digest headers;  /* the content of the included files alone, wherever they were found */
    digest stamps;   /* differs once an included file is written, even with the same content */
    text_list files; /* the included files, each as "device:inode" */
    bool may_have_statics; /* false if no function can have a static variable that changes */
} fingerprint;

/* Fails, with GSH_NOT_SUPPORTED, if not all that the compiler might read can be known. */
gsh_status fingerprint_take(const compile_request *request, const char *identity, fingerprint *out);
void fingerprint_clear(fingerprint *self);

/* Whether the file's content is in the key. */
bool fingerprint_covers(const fingerprint *self, const char *path);

#endif
