/* Lists that own their strings. */
#ifndef BASE_TEXT_LIST_H
#define BASE_TEXT_LIST_H

#include <gpushim.h>
#include <stdbool.h>

/* Start from zero. */
typedef struct text_list {
    char **items;
    int64_t count;
} text_list;

gsh_status text_list_add(text_list *self, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
bool text_list_has(const text_list *self, const char *text);
void text_list_clear(text_list *self);

/* `OWNED_LIST text_list list = {0};` is cleared on every way out of the scope. */
#define OWNED_LIST __attribute__((cleanup(text_list_clear)))

#endif
