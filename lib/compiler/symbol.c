#include "symbol.h"

#include "tokens.h"
#include <base/error.h>
#include <base/host.h>
#include <base/text.h>

#include <stdlib.h>
#include <string.h>

/* The C++ ABI's demangler. It is plain C, and is linked statically. */
char *__cxa_demangle(const char *mangled, char *buffer, size_t *length, int *status);

/* The parenthesis that the last one of `text` closes, or null. */
static const char *find_parameters(const char *text) {
    const char *at = text + strlen(text);
    if (at == text || at[-1] != ')')
        return NULL;
    for (int depth = 0; at > text;) {
        at--;
        depth += (*at == ')') - (*at == '(');
        if (depth == 0)
            return at;
    }
    return NULL;
}

/* Gives null for a symbol that is not mangled. Leaves out NVRTC's namespace for what has internal
 * linkage. */
static gsh_status demangle(const char *symbol, char **text) {
    int failure = 0;
    *text = strncmp(symbol, "_Z", 2) == 0 ? __cxa_demangle(symbol, NULL, NULL, &failure) : NULL;
    for (char *at = *text; at && (at = strstr(at, "_INTERNAL_"));) {
        const char *end = at;
        token_next(&end);
        if ((at == *text || !token_is_word((token){at - 1, 1})) && strncmp(end, "::", 2) == 0)
            memmove(at, end + 2, strlen(end + 2) + 1);
        else
            at++;
    }
    return failure == -1 ? fail_host_memory((int64_t)strlen(symbol)) : GSH_OK;
}

gsh_status symbol_split(const char *symbol, char **name, char **parameters) {
    static const char result[] = "void ", anonymous[] = "(anonymous namespace)::";
    OWNED char *demangled = NULL;
    TRY(demangle(symbol, &demangled));
    /* The source calls what is in an anonymous namespace by its bare name. */
    for (char *at; demangled && (at = strstr(demangled, anonymous));)
        memmove(at, at + strlen(anonymous), strlen(at + strlen(anonymous)) + 1);
    const char *text = demangled ? demangled : symbol;
    const char *open = demangled ? find_parameters(text) : NULL;
    if (open && strncmp(text, result, strlen(result)) == 0)
        text += strlen(result);
    OWNED char *list = NULL;
    if (open)
        TRY(host_copy_text(open + 1, (int64_t)strlen(open) - 2, &list));
    TRY(host_copy_text(text, open ? open - text : -1, name));
    *parameters = list;
    list = NULL;
    return GSH_OK;
}

gsh_status symbol_identify(const char *symbol, char **identity) {
    *identity = NULL;
    if (!strstr(symbol, "_INTERNAL_") && !strstr(symbol, "_GLOBAL__N_"))
        return GSH_OK;
    /* A suffix numbers the pieces of a variable, and a function's variables of one name. */
    OWNED char *whole = NULL;
    OWNED char *demangled = NULL;
    const char *suffix = symbol + strcspn(symbol, "$");
    TRY(host_copy_text(symbol, suffix - symbol - (*suffix && suffix[-1] == '_'), &whole));
    TRY(demangle(whole, &demangled));
    while (suffix > symbol && strchr("_0123456789", suffix[-1]))
        suffix--;
    writer out = {0};
    writer_add(&out, "%s %s", demangled ? demangled : symbol, suffix);
    *identity = out.chars;
    return out.failed ? fail_host_memory((int64_t)strlen(symbol)) : GSH_OK;
}

gsh_status symbol_refuse_sharing(const char *symbol) {
    OWNED char *name = NULL;
    OWNED char *parameters = NULL;
    TRY(symbol_split(symbol, &name, &parameters));
    return fail(GSH_NOT_SUPPORTED, "it cannot share the variable \"%.200s\" with the module", name);
}
