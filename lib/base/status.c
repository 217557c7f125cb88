/* The names and meanings of statuses. */
#include "error.h"
#include "reply.h"

#include <stddef.h>

typedef struct status_row {
    const char *name, *meaning;
} status_row;

static gsh_status find_status(gsh_status status, const status_row **row) {
#define STATUS_ROW(constant, value, meaning) [value] = {#constant, meaning},
    static const status_row rows[] = {GSH_STATUS_TABLE(STATUS_ROW)};
    if (status < 0 || status >= (gsh_status)(sizeof rows / sizeof *rows))
        return fail(GSH_NOT_FOUND, "%d is not a status", status);
    *row = &rows[status];
    return GSH_OK;
}

gsh_status gsh_status_get_name(gsh_status status, char *text, int64_t capacity, int64_t *length) {
    const status_row *row = NULL;
    TRY(find_status(status, &row));
    return text_return(row->name, text, capacity, length);
}

gsh_status gsh_status_get_meaning(gsh_status status, char *text, int64_t capacity,
                                  int64_t *length) {
    const status_row *row = NULL;
    TRY(find_status(status, &row));
    return text_return(row->meaning, text, capacity, length);
}
