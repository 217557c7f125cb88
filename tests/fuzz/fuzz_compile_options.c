/* Compile options, for the host's compiler and for NVRTC. A zero byte parts two strings of the
 * list. */
#include "fuzz.h"

#include <compiler/macros.h>
#include <compiler/search_path.h>
#include <cpu/compiler/options.h>
#include <cuda/compiler/compiler.h>

/* In place of the text that the build generates. */
const char compiler_prelude[] = "";

/* Each word for the host's compiler must be an option, or it would name a file to compile. */
static void check_words(const text_list *words) {
    for (int64_t i = 0; i < words->count; i++)
        EXPECT(words->items[i][0] == '-' && words->items[i][1]);
}

static void check_macros(const char *lines) {
    for (const char *line = lines; line && *line; line += strcspn(line, "\n") + 1)
        EXPECT(!strncmp(line, "#undef ", 7) || !strncmp(line, "#define ", 8));
}

static void translate_for_host(const compile_request *request) {
    OWNED_LIST text_list preprocessor = {0}, both = {0};
    writer macros = {0};
    accepted(options_translate(&request->options, &preprocessor, &both, &macros),
             GSH_INVALID_ARGUMENT);
    check_words(&preprocessor);
    check_words(&both);
    OWNED char *lines = macros.chars;
    check_macros(lines);
}

/* NVRTC must get one target, the last of its options, and it must not be PTX. */
static void translate_for_nvrtc(const compile_request *request) {
    static const toolkit kit = {.version = 13000};
    __attribute__((cleanup(compiler_input_clear))) compiler_input input = {0};
    EXPECT(compiler_input_make(&kit, 90, request, &input) == GSH_OK);
    for (int64_t i = 0; i < input.options.count; i++) {
        const char *target = option_value(input.options.items[i], "-arch --gpu-architecture");
        EXPECT((target != NULL) == (i == input.options.count - 1));
        EXPECT(!target || strncmp(target, "compute_", 8) != 0);
    }
    EXPECT(input.header_names.count == input.header_texts.count);
    EXPECT(strcmp(input.header_names.items[0], MACROS_HEADER) == 0);
    check_macros(input.header_texts.items[0]);
}

void fuzz(char *input, int64_t nbytes) {
    OWNED_LIST text_list given = {0};
    for (const char *at = input; at <= input + nbytes; at += strlen(at) + 1)
        EXPECT(text_list_add(&given, "%s", at) == GSH_OK);
    const gsh_compile_desc desc = {sizeof desc, .options = (const char *const *)given.items,
                                   .option_count = given.count};
    OWNED compile_request *request = NULL;
    EXPECT(compile_request_copy("", &desc, &request) == GSH_OK);

    __attribute__((cleanup(search_path_clear))) search_path search = {0};
    EXPECT(search_path_read(request, &search) == GSH_OK);
    translate_for_host(request);
    translate_for_nvrtc(request);
}
