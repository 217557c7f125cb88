#include "file.h"

#include "error.h"
#include "host.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

gsh_status file_read_open(int file, const char *path, char **bytes, int64_t *nbytes) {
    struct stat facts;
    if (fstat(file, &facts) != 0 || !S_ISREG(facts.st_mode))
        return fail(GSH_NOT_FOUND, "cannot read \"%s\": it is not a regular file", path);
    OWNED char *content = NULL;
    TRY(host_allocate(facts.st_size + 1, &content));
    int64_t filled = 0;
    while (filled < facts.st_size) {
        const ssize_t got = read(file, content + filled, (size_t)(facts.st_size - filled));
        if (got == 0)
            break;
        if (got < 0 && errno != EINTR)
            return fail(GSH_NOT_FOUND, "cannot read \"%s\": %m", path);
        filled += got > 0 ? got : 0;
    }
    *bytes = content;
    *nbytes = filled;
    content = NULL;
    return GSH_OK;
}

gsh_status file_read(const char *path, char **bytes, int64_t *nbytes) {
    /* Opening a pipe would otherwise wait for its writer. */
    const int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return fail(GSH_NOT_FOUND, "cannot read \"%s\": %m", path);
    const gsh_status status = file_read_open(file, path, bytes, nbytes);
    close(file);
    return status;
}
