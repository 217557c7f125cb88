/* A kernel that counts on a warp's lockstep runs as watched code, which calls the library at each
 * load, store and branch. So that its module's other kernels lose no speed, the source is then
 * compiled twice, and the binary holds both. A checked module is all watched code. */
#include "translate.h"

#include "assembly.h"
#include "needs.h"
#include <cpu/layout.h>

#include <base/error.h>
#include <base/host.h>
#include <stdlib.h>
#include <string.h>

typedef struct dialect {
    const char *always, *fast, *watched;
} dialect;

/* The quoted lines would come from whatever file has the source's name. A GPU goes on after a
 * function that lacks its return, and so does GCC if it is to report unreachable code alone.
 * When GCC 12 joins two statements into a vector, it can drop a rounding to float.
 * Watched code must lie in the order of its source, and none of it twice. */
static const dialect gcc = {
    .always = "-fno-extern-tls-init -fno-diagnostics-show-caret -fsanitize=unreachable"
#ifdef __x86_64__
              " -mtls-dialect=gnu2"
#endif
    ,
    .fast = "-funswitch-loops -fsplit-loops -funroll-loops -fno-tree-slp-vectorize",
    .watched = "-Og -fno-reorder-blocks -fno-thread-jumps -fno-section-anchors -Wno-tsan "
               "--param=tsan-distinguish-volatile=1"};

static const dialect clang = {
    .always = "-fno-caret-diagnostics -Wno-pass-failed -Wno-undefined-internal -Wno-dangling-else "
              "-Qunused-arguments -fno-strict-return",
    .fast = "",
    .watched = "-O0 -mllvm -tsan-distinguish-volatile=1 -mllvm -tsan-instrument-memintrinsics=0 "
               "-mllvm -tsan-instrument-read-before-write=1 -fsanitize-coverage=bb,no-prune"};

/* The checker has its own memcpy, malloc and their like. Inlining gives a fault in a library's
 * function the line that calls it. */
static const char checked[] =
    "-g1 -gdwarf-4 -fsanitize=alignment,object-size -fno-builtin-memcpy -fno-builtin-memmove "
    "-fno-builtin-memset -fno-builtin-malloc -fno-builtin-free --param=early-inlining-insns=500 "
    "-fstack-protector-all -mstack-protector-guard=global";

static gsh_status add_words(text_list *list, const char *words) {
    for (token word; (word = token_next_listed(&words)).length;)
        TRY(text_list_add(list, "%.*s", word.length, word.chars));
    return GSH_OK;
}

static gsh_status run_on(const translation *self, text_list *words, const char *name,
                         const char *head, const char *text, char **made, int64_t *nbytes) {
    TRY(host_compiler_write(self->compiler, "source", name, head, text));
    TRY(text_list_add(words, "%s/source/%s", self->compiler->folder, name));
    return host_compiler_run(self->compiler, words, self->log, made, nbytes);
}

static bool is_for_debugger(const translation *self) {
    return text_list_has(self->options, "-O0");
}

static gsh_status compile(const translation *self, bool is_watched, char **assembly) {
    if (is_watched && self->is_old_gcc)
        return fail(GSH_NOT_SUPPORTED,
                    "%s needs GCC 11 or later on the CPU device, and \"%s\" is older; name a newer "
                    "one in GPUSHIM_CXX",
                    self->request->is_checked ? "the kernel checker"
                                              : "a source with volatile shared memory",
                    self->compiler->command.items[0]);
    const dialect *own = self->is_clang ? &clang : &gcc;
    OWNED_LIST text_list words = {0};
    if (self->request->is_checked)
        TRY(add_words(&words, checked));
    for (int64_t i = 0; i < self->options->count; i++)
        TRY(text_list_add(&words, "%s", self->options->items[i]));
    TRY(add_words(&words, own->always));
    TRY(add_words(&words, is_watched ? own->watched : own->fast));
    TRY(add_words(&words, "-S -fsanitize=integer-divide-by-zero -fno-sanitize-recover=all"));
    /* A marked loop seems to have one more way out. */
    if (self->facts.may_need_lockstep)
        TRY(add_words(&words, "-Wno-return-type"));
    if (self->request->is_checked)
        TRY(add_words(&words, "-fsanitize-recover=alignment,object-size"));
    if (is_watched)
        TRY(add_words(&words, "-fsanitize=thread -fno-plt"));
    if (is_watched)
        TRY(add_words(&words, self->facts.may_need_lockstep
                                  ? "-fsanitize-coverage=trace-pc"
                                  : "--param=tsan-instrument-func-entry-exit=0"));
    /* Two sets of debugging directives cannot share a file. */
    if (is_watched && !self->request->is_checked)
        TRY(add_words(&words, is_for_debugger(self) ? "-O0" : "-g0"));
    /* With it Clang reaches variables through no relocation, and it inlines without it. */
    if (!self->is_clang || !(is_watched || self->facts.has_templates || self->request->on_demand))
        TRY(add_words(&words, "-fno-semantic-interposition"));
    return run_on(self, &words, "module.ii",
                  is_watched ? "constexpr bool gsh_is_watched = true;\n"
                             : "constexpr bool gsh_is_watched = false;\n",
                  self->code, assembly, &(int64_t){0});
}

static gsh_status link_binary(const translation *self, const char *assembly, const writer *tail,
                              program *out) {
    if (tail->failed)
        return fail_host_memory(tail->length);
    OWNED_LIST text_list words = {0};
    /* Clang's assembler finds fault with Clang's own debugging directives. */
    TRY(add_words(&words, "-Wa,--no-warn -shared -Wl,--as-needed"));
    /* An instance's relocations are made again once it is loaded. */
    if (self->request->on_demand)
        TRY(add_words(&words, "-Wl,-z,norelro"));
    return run_on(self, &words, "module.s", assembly, tail->chars, &out->binary,
                  &out->binary_bytes);
}

typedef struct drafts {
    char *plain, *watched;
    module_needs of_plain, of_watched;
    writer tail;
} drafts;

static gsh_status compile_plain(const translation *self, drafts *made) {
    /* The first compilation has given the warnings. */
    const int64_t logged = self->log->length;
    TRY(compile(self, false, &made->plain));
    if (made->watched && self->log->chars) {
        self->log->length = logged;
        self->log->chars[logged] = '\0';
    }
    return needs_read(made->plain, false, &made->of_plain);
}

/* Plain code, if the module has any, comes first, and its twin in the tail. */
static gsh_status choose_code(const translation *self, drafts *made, bool *is_plain) {
    const module_needs *needs = &made->of_watched;
    if (self->facts.may_need_lockstep) {
        TRY(compile(self, true, &made->watched));
        TRY(needs_read(made->watched, true, &made->of_watched));
    }
    *is_plain = false;
    if (needs->lockstep_count && (needs->lockstep_count == needs->count || is_for_debugger(self)))
        return GSH_OK;
    TRY(compile_plain(self, made));
    if (needs->lockstep_count)
        TRY(assembly_add_twin(made->plain, made->watched, &made->tail));
    *is_plain = !needs->lockstep_count || made->tail.length;
    return GSH_OK;
}

static gsh_status make_checked_binary(const translation *self, drafts *made, program *out,
                                      char **assembly) {
    if (self->is_clang)
        return fail(GSH_NOT_SUPPORTED,
                    "the kernel checker needs GCC, and the compiler is Clang; set GPUSHIM_CXX=g++");
    TRY(compile(self, true, assembly));
    TRY(needs_read(*assembly, self->facts.may_need_lockstep, &made->of_watched));
    assembly_space_out(*assembly, &made->tail);
    writer_add(&made->tail, ".set " NOTE_CHECKED ", 1\n");
    TRY(needs_add_notes(&made->of_watched, self->request->file_name, self->log, &made->tail));
    return link_binary(self, "", &made->tail, out);
}

static gsh_status make_binary(const translation *self, drafts *made, program *out,
                              char **assembly) {
    bool is_plain = false;
    TRY(choose_code(self, made, &is_plain));
    const module_needs *needs =
        made->of_watched.lockstep_count ? &made->of_watched : &made->of_plain;
    writer_add(&made->tail, ".set " NOTE_COMPILED ", 1\n");
    TRY(needs_add_notes(needs, self->request->file_name, self->log, &made->tail));
    char **first = is_plain ? &made->plain : &made->watched;
    TRY(link_binary(self, *first, &made->tail, out));
    *assembly = *first;
    *first = NULL;
    return GSH_OK;
}

gsh_status translate(const translation *self, program *out, char **assembly) {
    drafts made = {0};
    const gsh_status status =
        (self->request->is_checked ? make_checked_binary : make_binary)(self, &made, out, assembly);
    free(made.plain);
    free(made.watched);
    needs_clear(&made.of_plain);
    needs_clear(&made.of_watched);
    free(made.tail.chars);
    return status;
}
