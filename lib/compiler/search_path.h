/* Where a request tells the compiler to look for files. */
#ifndef COMPILER_SEARCH_PATH_H
#define COMPILER_SEARCH_PATH_H

#include "program.h"
#include <base/text_list.h>

/* Start from zero. */
typedef struct search_path {
    text_list folders; /* from include_dirs, -I and the like */
    text_list forced;  /* headers from -include and the like */
    bool incomplete;   /* an option may lead to other files */
} search_path;

gsh_status search_path_read(const compile_request *request, search_path *out);
void search_path_clear(search_path *self);

/* If `option` is one of `names`, which has a space between each two, gives its value: what follows
 * "=" or a blank, or follows a one-letter name directly. "" means the next option. Else null. */
const char *option_value(const char *option, const char *names);

/* The length of a path's folder, with its last slash; 0 for a bare name. */
int path_folder_length(const char *path);

#endif
