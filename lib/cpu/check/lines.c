/* Asks addr2line, which comes with the assembler that built the module. */
#include "lines.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* A fault in atomicAdd or std::min belongs to the line that calls it. */
static bool is_library(const char *path) {
    return strstr(path, "/include/gpushim/") || strstr(path, "/gpushim/cpu/") ||
           strstr(path, "/include/c++/") || strstr(path, "/lib/gcc/") ||
           strncmp(path, "/usr/include/", strlen("/usr/include/")) == 0;
}

/* The lines of inlined functions come first, and then those of their callers. */
static bool read_place(FILE *answer, writer *out) {
    static const char folder[] = COMPILATION_FOLDER "/";
    char line[PATH_MAX + 64], best[sizeof line] = "";
    while (fgets(line, sizeof line, answer)) {
        char *remark = strstr(line, " (discriminator");
        *(remark ? remark : line + strcspn(line, "\n")) = '\0';
        if (*line != '?' && (!*best || (is_library(best) && !is_library(line))))
            memcpy(best, line, sizeof best);
    }
    writer_add(out, "%s", best + (strncmp(best, folder, strlen(folder)) == 0 ? strlen(folder) : 0));
    return *best;
}

void lines_describe(const module_layout *layout, uint32_t site, writer *out) {
    const int file = memfd_create("gpushim lines", 0);
    FILE *answer = NULL;
    if (file >= 0 && write(file, layout->binary, (size_t)layout->binary_bytes) > 0) {
        char command[128];
        snprintf(command, sizeof command, "addr2line -i -e /proc/self/fd/%d %x 2>/dev/null", file,
                 site - 1);
        answer = popen(command, "re"); /* NOLINT(cert-env33-c): it holds only numbers of ours */
    }
    if (!answer || !read_place(answer, out))
        writer_add(out, "an unknown line (addr2line, of binutils, must be on PATH)");
    if (answer)
        pclose(answer);
    if (file >= 0)
        close(file);
}
