/* An entry is the file KEY.gsh: its bytes, then the SHA-256 of the key and those bytes. Its time of
 * modification is its last use. It is written as KEY.gsh.UNIQUE.tmp and then renamed. */
#include "cache.h"

#include <base/error.h>
#include <base/file.h>
#include <base/host.h>
#include <base/text.h>

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { DEFAULT_LIMIT = 256 << 20, ABANDONED_SECONDS = 3600 };

static const char suffix[] = ".gsh";

typedef struct file_name {
    char chars[DIGEST_LENGTH + 64];
} file_name;

static gsh_status read_limit(int64_t *limit) {
    static const char units[] = "kmgt";
    const char *value = getenv("GPUSHIM_CACHE_SIZE");
    phrase text = text_trim_lower(value ? value : "");
    *limit = DEFAULT_LIMIT;
    if (!*text.chars)
        return GSH_OK;
    char *rest = text.chars + strspn(text.chars, "0123456789 ");
    const char *unit = *rest ? strchr(units, *rest) : NULL;
    const char *end = rest + (unit != NULL);
    const bool known = !*end || strcmp(end, "b") == 0 || (unit && strcmp(end, "ib") == 0);
    const int shift = unit ? 10 * (int)(unit - units + 1) : 0;
    *rest = '\0';
    if (!known || !text_parse_count(text.chars, limit) || *limit > INT64_MAX >> shift)
        return fail(GSH_INVALID_ARGUMENT,
                    "GPUSHIM_CACHE_SIZE is \"%.200s\"; give a whole number of bytes, or one with a "
                    "unit such as 500M or 2G, or 0 for no cache",
                    value);
    *limit <<= shift;
    return GSH_OK;
}

static bool choose_folder(char path[PATH_MAX]) {
    const char *given = secure_getenv("GPUSHIM_CACHE_DIR");
    const char *xdg = secure_getenv("XDG_CACHE_HOME"), *home = secure_getenv("HOME");
    int length = PATH_MAX;
    if (given && *given)
        length = snprintf(path, PATH_MAX, "%s", given);
    else if (xdg && *xdg == '/')
        length = snprintf(path, PATH_MAX, "%s/gpushim", xdg);
    else if (home && *home == '/')
        length = snprintf(path, PATH_MAX, "%s/.cache/gpushim", home);
    return length < PATH_MAX;
}

static void make_folders(char *path) {
    for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
    }
    mkdir(path, 0700);
}

/* Entries are code, so nothing that another user could have written is opened. */
static int open_private(int folder, const char *name, int flags) {
    const int file = openat(folder, name, O_RDONLY | O_CLOEXEC | O_NONBLOCK | flags);
    struct stat facts;
    if (file < 0 || (fstat(file, &facts) == 0 && facts.st_uid == geteuid() &&
                     !(facts.st_mode & (S_IWGRP | S_IWOTH))))
        return file;
    close(file);
    return -1;
}

/* In a folder that is shared, or that a umask of 002 has left so, the user gets one of their own.
 */
static int open_own_within(const char *path) {
    const int shared = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (shared < 0)
        return -1;
    file_name name;
    snprintf(name.chars, sizeof name.chars, "gpushim-%u", (unsigned)geteuid());
    mkdirat(shared, name.chars, 0700);
    const int own = open_private(shared, name.chars, O_DIRECTORY | O_NOFOLLOW);
    close(shared);
    return own;
}

gsh_status cache_open(cache *out) {
    out->folder = -1;
    TRY(read_limit(&out->limit));
    char path[PATH_MAX];
    if (out->limit == 0 || !choose_folder(path))
        return GSH_OK;
    if (access(path, F_OK) != 0)
        make_folders(path);
    out->folder = open_private(AT_FDCWD, path, O_DIRECTORY);
    if (out->folder < 0)
        out->folder = open_own_within(path);
    return GSH_OK;
}

void cache_close(cache *self) {
    if (self->folder >= 0)
        close(self->folder);
    self->folder = -1;
}

static file_name name_entry(const digest *key) {
    file_name name;
    snprintf(name.chars, sizeof name.chars, "%s%s", key->hex, suffix);
    return name;
}

static digest checksum(const digest *key, const char *bytes, int64_t nbytes) {
    sha256 sum = {0};
    sha256_add(&sum, key->hex, DIGEST_LENGTH);
    sha256_add(&sum, bytes, nbytes);
    return sha256_finish(sum);
}

/* The file system's own clock is too coarse to order uses that follow each other closely. */
static void mark_used(int file) {
    struct timespec times[2] = {{.tv_nsec = UTIME_OMIT}};
    clock_gettime(CLOCK_REALTIME, &times[1]);
    futimens(file, times);
}

bool cache_read(const cache *self, const digest *key, char **bytes, int64_t *nbytes) {
    const file_name name = name_entry(key);
    const int file = open_private(self->folder, name.chars, O_NOFOLLOW);
    if (file < 0)
        return false;
    OWNED char *content = NULL;
    int64_t length = 0;
    bool sound = file_read_open(file, name.chars, &content, &length) == GSH_OK;
    length -= DIGEST_LENGTH;
    sound = sound && length >= 0 &&
            memcmp(checksum(key, content, length).hex, content + length, DIGEST_LENGTH) == 0;
    if (sound) {
        mark_used(file);
        *bytes = content;
        *nbytes = length;
        content = NULL;
    }
    close(file);
    return sound;
}

typedef struct entry {
    file_name name;
    struct timespec used;
    int64_t nbytes;
} entry;

static int compare_use(const void *left, const void *right) {
    const struct timespec a = ((const entry *)left)->used, b = ((const entry *)right)->used;
    return a.tv_sec != b.tv_sec ? (a.tv_sec > b.tv_sec) - (a.tv_sec < b.tv_sec)
                                : (int)(a.tv_nsec - b.tv_nsec);
}

/* What follows KEY.gsh in the name, or null: the folder may hold the user's other files. */
static const char *after_entry_name(const char *name) {
    const bool ours = strspn(name, "0123456789abcdef") == DIGEST_LENGTH &&
                      strncmp(name + DIGEST_LENGTH, suffix, strlen(suffix)) == 0;
    return ours ? name + DIGEST_LENGTH + strlen(suffix) : NULL;
}

/* Also removes the temporaries of writers that died. */
static gsh_status list_entries(DIR *folder, entry **entries, int64_t *count) {
    for (const struct dirent *item; (item = readdir(folder));) {
        const char *rest = after_entry_name(item->d_name);
        struct stat facts;
        if (!rest || fstatat(dirfd(folder), item->d_name, &facts, AT_SYMLINK_NOFOLLOW) != 0)
            continue;
        if (strstr(rest, ".tmp") && time(NULL) - facts.st_mtime > ABANDONED_SECONDS)
            unlinkat(dirfd(folder), item->d_name, 0);
        if (*rest)
            continue;
        TRY(host_grow(entries, *count, sizeof(entry)));
        entry *found = &(*entries)[(*count)++];
        *found = (entry){.used = facts.st_mtim, .nbytes = facts.st_size};
        text_copy(item->d_name, found->name.chars, sizeof found->name.chars);
    }
    return GSH_OK;
}

static void trim(const cache *self) {
    const int listing = openat(self->folder, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    DIR *folder = listing < 0 ? NULL : fdopendir(listing);
    if (!folder) {
        if (listing >= 0)
            close(listing);
        return;
    }
    OWNED entry *entries = NULL;
    int64_t count = 0;
    if (list_entries(folder, &entries, &count) == GSH_OK && count > 0) {
        qsort(entries, (size_t)count, sizeof *entries, compare_use);
        for (int64_t i = count - 1, total = 0; i >= 0; i--)
            if ((total += entries[i].nbytes) > self->limit)
                unlinkat(self->folder, entries[i].name.chars, 0);
    }
    closedir(folder);
}

static bool write_all(int file, const char *bytes, int64_t nbytes) {
    for (int64_t done = 0; done < nbytes;) {
        const ssize_t put = write(file, bytes + done, (size_t)(nbytes - done));
        if (put == 0 || (put < 0 && errno != EINTR))
            return false;
        done += put > 0 ? put : 0;
    }
    return true;
}

/* There is no fsync, since the checksum finds what a crash leaves. */
static void publish(const cache *self, const digest *key, const char *bytes, int64_t nbytes) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    file_name temporary;
    snprintf(temporary.chars, sizeof temporary.chars, "%s%s.%x-%lx.tmp", key->hex, suffix,
             (unsigned)getpid(), now.tv_nsec);
    const int file =
        openat(self->folder, temporary.chars, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (file < 0)
        return;
    const bool whole = write_all(file, bytes, nbytes) &&
                       write_all(file, checksum(key, bytes, nbytes).hex, DIGEST_LENGTH);
    mark_used(file);
    if (close(file) != 0 || !whole ||
        renameat(self->folder, temporary.chars, self->folder, name_entry(key).chars) != 0)
        unlinkat(self->folder, temporary.chars, 0);
}

void cache_write(const cache *self, const digest *key, const char *bytes, int64_t nbytes) {
    if (nbytes + DIGEST_LENGTH <= self->limit)
        publish(self, key, bytes, nbytes);
    trim(self);
}
