#include "host_compiler.h"

#include "process.h"
#include <cpu/cpu.h>
#include <cpu/layout.h>

#include <base/error.h>
#include <base/file.h>
#include <base/host.h>
#include <base/locks.h>
#include <base/sha256.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { REMOVAL_TRIES = 8 };

static const char *setting(const char *name, const char *otherwise) {
    const char *value = getenv(name);
    return value && value[strspn(value, " \t")] ? value : otherwise;
}

static bool is_program(const char *path) {
    struct stat facts;
    return stat(path, &facts) == 0 && S_ISREG(facts.st_mode) && access(path, X_OK) == 0;
}

static bool find_program(const char *name, int length, char path[PATH_MAX]) {
    if (memchr(name, '/', (size_t)length))
        return snprintf(path, PATH_MAX, "%.*s", length, name) < PATH_MAX && is_program(path);
    for (const char *at = setting("PATH", "/usr/bin:/bin"); *at; at += *at == ':') {
        const int folder = (int)strcspn(at, ":");
        if (folder && snprintf(path, PATH_MAX, "%.*s/%.*s", folder, at, length, name) < PATH_MAX &&
            is_program(path))
            return true;
        at += folder;
    }
    return false;
}

/* `text` is a program, or else words such as "ccache g++". Adds nothing if there is no such. */
static gsh_status read_command(const char *text, text_list *command) {
    char path[PATH_MAX];
    if (find_program(text, (int)strlen(text), path))
        return text_list_add(command, "%s", path);
    for (int length; (length = (int)strcspn(text += strspn(text, " \t"), " \t")); text += length) {
        if (*text != '-' && find_program(text, length, path))
            TRY(text_list_add(command, "%s", path));
        else if (command->count)
            TRY(text_list_add(command, "%.*s", length, text));
        else
            break;
    }
    return GSH_OK;
}

static gsh_status find_command(text_list *command) {
    const char *chosen = setting("GPUSHIM_CXX", NULL);
    const char *const candidates[] = {chosen ? chosen : setting("CXX", ""), "c++", "g++",
                                      "clang++"};
    for (int i = 0; !command->count && i < (chosen ? 1 : 4); i++)
        TRY(read_command(candidates[i], command));
    if (command->count)
        return GSH_OK;
    if (chosen)
        return fail(GSH_NO_COMPILER,
                    "GPUSHIM_CXX is \"%s\", which is no program; name g++ or clang++, or unset it",
                    chosen);
    return fail(GSH_NO_COMPILER,
                "the CPU device found no C++ compiler: tried GPUSHIM_CXX (not set), CXX (%s), and "
                "c++, g++ and clang++ on PATH (%s); install g++ or clang++",
                setting("CXX", "not set"), setting("PATH", "not set"));
}

gsh_status cpu_compiler_find(backend_device *device, compiler_facts *facts) {
    static const char *const variables[] = {"CPATH", "CPLUS_INCLUDE_PATH", "GCC_EXEC_PREFIX",
                                            "COMPILER_PATH"};
    OWNED_LIST text_list command = {0};
    TRY(find_command(&command));
    sha256 identity = {0};
    for (int64_t i = 0; i < command.count; i++) {
        struct stat file = {0};
        stat(command.items[i], &file);
        sha256_add_text(&identity, command.items[i]);
        sha256_add_number(&identity, file.st_size);
        sha256_add_number(&identity, file.st_mtime);
    }
    for (size_t i = 0; i < sizeof variables / sizeof *variables; i++)
        sha256_add_text(&identity, setting(variables[i], ""));
    snprintf(facts->identity, sizeof facts->identity, "cpu %s", sha256_finish(identity).hex);
    OWNED char *real = realpath(command.items[0], NULL);
    snprintf(facts->description, sizeof facts->description, "%s at %s",
             strrchr(real ? real : command.items[0], '/') + 1, command.items[0]);
    return GSH_OK;
}

/* Guarded by LOCK_COMPILER, which is held over all that adds to a folder or starts a compiler. */
static host_compiler *open_shops;
static bool closed_for_exit;

static gsh_status check_open(void) {
    return closed_for_exit ? fail(GSH_EXITING, "the process is exiting") : GSH_OK;
}

static gsh_status make_folder(host_compiler *self) {
    TRY(check_open());
    const char *const places[] = {setting("TMPDIR", "/tmp"), "/tmp"};
    for (size_t i = 0; i < sizeof places / sizeof *places; i++) {
        OWNED char *place = realpath(places[i], NULL);
        char path[PATH_MAX];
        if (!place || snprintf(path, sizeof path, "%s/gpushim-XXXXXX", place) >= PATH_MAX ||
            !mkdtemp(path))
            continue;
        const gsh_status status = host_copy_text(path, -1, &self->folder);
        if (status != GSH_OK)
            rmdir(path);
        return status;
    }
    return fail(GSH_BACKEND_ERROR, "cannot make a folder to compile in: %m; set TMPDIR to a "
                                   "writable folder");
}

gsh_status host_compiler_open(host_compiler *self) {
    TRY(find_command(&self->command));
    lock(LOCK_COMPILER);
    const gsh_status status = make_folder(self);
    if (status == GSH_OK) {
        self->next = open_shops;
        open_shops = self;
    }
    unlock(LOCK_COMPILER);
    return status;
}

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *where) {
    remove(path);
    return 0;
}

/* A compiler that was just killed may still add a file. */
static void remove_folder(const host_compiler *self) {
    for (int tries = 0; tries < REMOVAL_TRIES && access(self->folder, F_OK) == 0; tries++)
        nftw(self->folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

void host_compiler_close(host_compiler *self) {
    if (self->folder) {
        remove_folder(self);
        lock(LOCK_COMPILER);
        host_compiler **link = &open_shops;
        while (*link != self)
            link = &(*link)->next;
        *link = self->next;
        unlock(LOCK_COMPILER);
    }
    free(self->folder);
    text_list_clear(&self->command);
}

/* Exit does not wait for the threads that compile. This runs after the program's own handlers. */
__attribute__((destructor)) static void close_for_exit(void) {
    lock(LOCK_COMPILER);
    closed_for_exit = true;
    for (const host_compiler *each = open_shops; each; each = each->next) {
        if (each->compiler)
            process_end_tree(each->compiler);
        remove_folder(each);
    }
    unlock(LOCK_COMPILER);
}

/* The folders are the parent's, on the stacks of threads that the child does not have. */
static void forget_in_child(void) {
    open_shops = NULL;
}

__attribute__((constructor)) static void watch_forks(void) {
    pthread_atfork(NULL, NULL, forget_in_child);
}

static gsh_status make_way(const host_compiler *self, const char *part, const char *name,
                           char path[PATH_MAX]) {
    TRY(check_open());
    if (snprintf(path, PATH_MAX, "%s/%s/%s", self->folder, part, name) >= PATH_MAX)
        return fail(GSH_INVALID_ARGUMENT, "the name \"%s\" is too long", name);
    for (char *slash = path + strlen(self->folder); (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
    }
    return GSH_OK;
}

static gsh_status write_file(const host_compiler *self, const char *part, const char *name,
                             const char *head, const char *text) {
    char path[PATH_MAX];
    TRY(make_way(self, part, name, path));
    FILE *file = fopen(path, "we");
    const bool wrote = file && fputs(head, file) >= 0 && fputs(text, file) >= 0;
    if (!file || fclose(file) != 0 || !wrote)
        return fail(GSH_BACKEND_ERROR, "cannot write \"%s\": %m", path);
    return GSH_OK;
}

gsh_status host_compiler_write(const host_compiler *self, const char *part, const char *name,
                               const char *head, const char *text) {
    lock(LOCK_COMPILER);
    const gsh_status status = write_file(self, part, name, head, text);
    unlock(LOCK_COMPILER);
    return status;
}

gsh_status host_compiler_link(const host_compiler *self, const char *part, const char *name,
                              const char *target) {
    char path[PATH_MAX];
    lock(LOCK_COMPILER);
    gsh_status status = make_way(self, part, name, path);
    if (status == GSH_OK && symlink(target, path) != 0)
        status = fail(GSH_BACKEND_ERROR, "cannot make the link \"%s\": %m", path);
    unlock(LOCK_COMPILER);
    return status;
}

/* Messages are in one language, and the compiler's own temporary files go with the folder. */
static gsh_status list_environment(const host_compiler *self, text_list *list) {
    TRY(text_list_add(list, "LC_ALL=C"));
    TRY(text_list_add(list, "PWD=" COMPILATION_FOLDER));
    TRY(text_list_add(list, "TMPDIR=%s", self->folder));
    for (char **each = environ; each && *each; each++)
        if (strncmp(*each, "LC_ALL=", 7) != 0 && strncmp(*each, "TMPDIR=", 7) != 0 &&
            strncmp(*each, "PWD=", 4) != 0)
            TRY(text_list_add(list, "%s", *each));
    return GSH_OK;
}

/* The compiler waits for children of its own, so it must not inherit an ignored SIGCHLD. */
static int spawn(char **words, char **environment, const char *log, pid_t *child) {
    posix_spawn_file_actions_t files;
    posix_spawnattr_t settings;
    sigset_t none, reset;
    sigemptyset(&none);
    sigemptyset(&reset);
    sigaddset(&reset, SIGCHLD);
    posix_spawn_file_actions_init(&files);
    posix_spawnattr_init(&settings);
    posix_spawnattr_setsigmask(&settings, &none);
    posix_spawnattr_setsigdefault(&settings, &reset);
    posix_spawnattr_setflags(&settings, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
    const bool listed =
        !posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0) &&
        !posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, log, O_WRONLY | O_CREAT, 0600) &&
        !posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO);
    const int error =
        listed ? posix_spawn(child, words[0], &files, &settings, words, environment) : ENOMEM;
    posix_spawnattr_destroy(&settings);
    posix_spawn_file_actions_destroy(&files);
    return error;
}

static gsh_status start(host_compiler *self, char **words, char **environment, const char *log) {
    TRY(check_open());
    pid_t child = 0;
    errno = spawn(words, environment, log, &child);
    if (errno)
        return fail(errno == ENOMEM ? GSH_OUT_OF_MEMORY : GSH_NO_COMPILER,
                    "cannot start the compiler \"%s\": %m", words[0]);
    self->compiler = child;
    return GSH_OK;
}

/* Where SIGCHLD is ignored, or a handler reaps, the wait ends with no status, which reads as 0. */
static gsh_status run(host_compiler *self, text_list *words, text_list *environment,
                      const char *log, int *outcome) {
    TRY(host_grow(&words->items, words->count, sizeof(char *)));
    TRY(host_grow(&environment->items, environment->count, sizeof(char *)));
    lock(LOCK_COMPILER);
    gsh_status status = start(self, words->items, environment->items, log);
    unlock(LOCK_COMPILER);
    TRY(status);
    while (waitpid(self->compiler, outcome, 0) < 0 && errno == EINTR) {
    }
    lock(LOCK_COMPILER);
    self->compiler = 0;
    status = check_open();
    unlock(LOCK_COMPILER);
    return status;
}

gsh_status host_compiler_run(host_compiler *self, const text_list *arguments, writer *log,
                             char **made, int64_t *nbytes) {
    OWNED_LIST text_list words = {0};
    OWNED_LIST text_list environment = {0};
    char log_path[PATH_MAX], output[PATH_MAX];
    snprintf(log_path, sizeof log_path, "%s/log", self->folder);
    snprintf(output, sizeof output, "%s/output", self->folder);
    unlink(log_path);
    unlink(output);
    for (int64_t i = 0; i < self->command.count; i++)
        TRY(text_list_add(&words, "%s", self->command.items[i]));
    for (int64_t i = 0; i < arguments->count; i++)
        TRY(text_list_add(&words, "%s", arguments->items[i]));
    TRY(text_list_add(&words, "-o%s", output));
    TRY(list_environment(self, &environment));
    int outcome = 0;
    TRY(run(self, &words, &environment, log_path, &outcome));
    OWNED char *said = NULL;
    TRY(file_read(log_path, &said, nbytes));
    writer_add(log, "%s", said);
    /* A compiler that fails removes its output. */
    if (outcome == 0 && access(output, F_OK) == 0)
        return file_read(output, made, nbytes);
    if (WIFSIGNALED(outcome))
        writer_add(log, "%s was ended by signal %d\n", words.items[0], WTERMSIG(outcome));
    else if (!*said)
        writer_add(log, "%s made nothing, and did not say why\n", words.items[0]);
    return fail(GSH_COMPILE_ERROR, "the source does not compile");
}
