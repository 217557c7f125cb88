/* A request for the selected part of another. Every line keeps its file's name and its number. */
#ifndef REVISE_REVISION_H
#define REVISE_REVISION_H

#include "selection.h"
#include <base/text_list.h>

/* What a compiler's errors have called for. Start from zero. */
typedef struct mends {
    text_list lines;      /* to come before the source */
    bool folds_constants; /* NVRTC lets no `const float` be worked out from another */
} mends;

/* Start from zero. */
typedef struct revision {
    compile_request request; /* points into the original and into the lists */
    text_list source, options, header_names, header_texts;
} revision;

gsh_status revision_make(const compile_request *original, outline *from, const selection *chosen,
                         const mends *needed, revision *out);
void revision_clear(revision *self);

bool revision_equals(const revision *self, const revision *other);

#endif
