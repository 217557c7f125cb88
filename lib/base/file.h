/* Whole files. */
#ifndef BASE_FILE_H
#define BASE_FILE_H

#include <gpushim.h>

/* Reads a regular file into memory from malloc, with a zero after its last byte.
 * Fails with GSH_NOT_FOUND, naming the path and the system's reason. */
gsh_status file_read(const char *path, char **bytes, int64_t *nbytes);

/* Likewise from a descriptor, which stays open. */
gsh_status file_read_open(int file, const char *path, char **bytes, int64_t *nbytes);

#endif
