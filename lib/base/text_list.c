#include "text_list.h"

#include "error.h"
#include "host.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

gsh_status text_list_add(text_list *self, const char *format, ...) {
    TRY(host_grow(&self->items, self->count, sizeof(char *)));
    va_list arguments;
    va_start(arguments, format);
    const int length = vasprintf(&self->items[self->count], format, arguments);
    va_end(arguments);
    if (length < 0)
        return fail(GSH_OUT_OF_MEMORY, "host memory ran out");
    self->count++;
    return GSH_OK;
}

bool text_list_has(const text_list *self, const char *text) {
    for (int64_t i = 0; i < self->count; i++)
        if (strcmp(self->items[i], text) == 0)
            return true;
    return false;
}

void text_list_clear(text_list *self) {
    for (int64_t i = 0; i < self->count; i++)
        free(self->items[i]);
    free(self->items);
    *self = (text_list){0};
}
