/* Parameter lists, types and symbols. */
#include "fuzz.h"

#include <compiler/signature.h>
#include <compiler/symbol.h>

/* The real demangler is not the project's, and this one lets any text through. */
char *__cxa_demangle(const char *mangled, char *buffer, size_t *length, int *status) {
    return strdup(mangled + strlen("_Z"));
}

static void check_type(const c_type *type) {
    EXPECT(type->ndim >= 0 && type->ndim <= GSH_MAX_NDIM);
    EXPECT(type->dtype ? type->components >= 1 && type->components <= 4 : type->components == 0);
    if (type->kind != TYPE_NUMBER)
        return;
    c_type again;
    EXPECT(type_parse(type->text, (int64_t)strlen(type->text), &again) == GSH_OK);
    EXPECT(again.dtype == type->dtype && again.components == type->components);
}

void fuzz(char *input, int64_t nbytes) {
    c_type single;
    if (accepted(type_parse(input, (int64_t)strlen(input), &single), GSH_INVALID_ARGUMENT))
        check_type(&single);

    OWNED c_type *types = NULL;
    int64_t count = 0;
    if (accepted(signature_parse(input, &types, &count), GSH_INVALID_ARGUMENT))
        for (int64_t i = 0; i < count; i++)
            check_type(&types[i]);

    OWNED char *name = NULL;
    OWNED char *parameters = NULL;
    EXPECT(symbol_split(input, &name, &parameters) == GSH_OK);
    EXPECT((int64_t)(strlen(name) + (parameters ? strlen(parameters) : 0)) <= nbytes);
}
