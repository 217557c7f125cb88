#include "options.h"

#include <base/error.h>
#include <compiler/macros.h>
#include <compiler/search_path.h>
#include <compiler/tokens.h>
#include <string.h>

typedef struct translation {
    const char *names, *host; /* each has a space between two words */
} translation;

/* -ffast-math would change the whole process's arithmetic, and drop tests for NaN. */
static const translation switches[] = {
    {"-G --device-debug", "-g -O0"},
    {"-g --debug -lineinfo --generate-line-info", "-g"},
    {"-w --disable-warnings", "-w"},
    {"-use_fast_math --use_fast_math -default-device --device-as-default-execution-space "
     "-extra-device-vectorization --extra-device-vectorization -restrict --restrict "
     "-expt-relaxed-constexpr --expt-relaxed-constexpr -extended-lambda --extended-lambda "
     "--expt-extended-lambda -device-int128 --device-int128 -m64 -Wno-deprecated-gpu-targets",
     ""},
};

static const translation for_preprocessor[] = {
    {"-D --define-macro", "-D"},
    {"-U --undefine-macro", "-U"},
    {"-I --include-path", "-I"},
    {"-isystem --system-include", "-isystem"},
    {"-include --pre-include", "-include"},
};

static const char ignored_with_value[] =
    "-arch --gpu-architecture -code --gpu-code -gencode --generate-code -maxrregcount "
    "--maxrregcount -Xptxas --ptxas-options -ftz --ftz -prec-div --prec-div -prec-sqrt --prec-sqrt "
    "-dopt --dopt -diag-suppress --diag-suppress -diag-warn --diag-warn -diag-error --diag-error";

typedef struct reader {
    const string_list *options;
    int64_t next;
    const char *option, *value; /* the value is null if it is missing */
} reader;

static bool takes_value(reader *self, const char *names) {
    self->value = option_value(self->option, names);
    if (!self->value)
        return false;
    if (!*self->value)
        self->value = self->next < self->options->count ? self->options->items[self->next++] : NULL;
    return true;
}

static bool is_among(const char *text, const char *words) {
    const char *word = text + strspn(text, " ");
    const size_t length = strcspn(word, " ");
    return !word[length + strspn(word + length, " ")] &&
           token_is_among((token){word, (int)length}, words);
}

static gsh_status check_value(const reader *self, const char *choices) {
    if (!self->value || !*self->value)
        return fail(GSH_INVALID_ARGUMENT, "the option \"%s\" lacks its value", self->option);
    if (choices && !is_among(self->value, choices))
        return fail(GSH_INVALID_ARGUMENT, "the option \"%s\" got \"%s\"; give one of: %s",
                    self->option, self->value, choices);
    return GSH_OK;
}

static gsh_status add_words(text_list *list, const char *words) {
    for (int length; (length = (int)strcspn(words, " ")); words += length + (words[length] == ' '))
        TRY(text_list_add(list, "%.*s", length, words));
    return GSH_OK;
}

static gsh_status translate(reader *self, text_list *preprocessor, text_list *both) {
    for (size_t i = 0; i < sizeof switches / sizeof *switches; i++)
        if (is_among(self->option, switches[i].names))
            return add_words(both, switches[i].host);
    for (size_t i = 0; i < sizeof for_preprocessor / sizeof *for_preprocessor; i++)
        if (takes_value(self, for_preprocessor[i].names)) {
            TRY(check_value(self, NULL));
            /* As one argument, since one that begins with "@" would name a file of options. */
            return text_list_add(preprocessor, "%s%s", for_preprocessor[i].host, self->value);
        }
    if (takes_value(self, "-std --std")) {
        TRY(check_value(self, "c++03 c++11 c++14 c++17 c++20"));
        /* kernel.cuh needs C++17. */
        return add_words(both, is_among(self->value, "c++20") ? "-std=c++20" : "-std=c++17");
    }
    if (takes_value(self, "-fmad --fmad")) {
        TRY(check_value(self, "true false"));
        return add_words(both, is_among(self->value, "false") ? "-ffp-contract=off" : "");
    }
    if (takes_value(self, "-O --optimize")) {
        TRY(check_value(self, "0 1 2 3"));
        return text_list_add(both, "-O%c", self->value[strspn(self->value, " ")]);
    }
    if (takes_value(self, ignored_with_value))
        return check_value(self, NULL);
    return fail(GSH_INVALID_ARGUMENT,
                "the CPU device does not know the option \"%s\"; it takes nvcc's -D, -U, -I, "
                "-include, -std, -O, -G, -lineinfo, -w and --fmad, and ignores those that only "
                "tune a GPU's code",
                self->option);
}

gsh_status options_translate(const string_list *options, text_list *preprocessor, text_list *both,
                             writer *macros) {
    for (reader self = {.options = options}; self.next < options->count;) {
        const bool moved = macros_take(options, &self.next, macros);
        self.option = options->items[self.next++];
        if (!moved)
            TRY(translate(&self, preprocessor, both));
    }
    return macros->failed ? fail_host_memory(macros->length) : GSH_OK;
}
