/* Where people have NVIDIA's compiler and headers installed. */
#ifndef COMPILER_TOOLKIT_PLACES_H
#define COMPILER_TOOLKIT_PLACES_H

#include <base/text_list.h>
#include <glob.h>
#include <limits.h>

#define OWNED_GLOB __attribute__((cleanup(globfree)))

/* The folders that may hold a toolkit, a conda environment or pip's packages, best first. */
gsh_status toolkit_list_places(text_list *out);

/* Matches `pattern`, then `name`, below a folder whose own name is taken literally. */
gsh_status toolkit_match(const char *folder, const char *pattern, const char *name, glob_t *found);

/* Gives the first of the folders below `start` that holds `sample`, or "". */
gsh_status toolkit_find_folder(const char *start, const char *pattern, const char *sample,
                               char folder[PATH_MAX]);

#endif
