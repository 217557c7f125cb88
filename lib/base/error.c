#include "error.h"

#include "text.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static _Thread_local struct messages {
    int muted;
    char latest[MESSAGE_CAPACITY];
    char published[MESSAGE_CAPACITY];
} messages;

void error_write(const char *format, ...) {
    char message[MESSAGE_CAPACITY];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    memcpy(messages.latest, message, strlen(message) + 1);
    error_raise(GSH_BACKEND_ERROR);
}

gsh_status error_raise(gsh_status status) {
    if (status != GSH_OK && !messages.muted)
        memcpy(messages.published, messages.latest, strlen(messages.latest) + 1);
    return status;
}

void error_write_host_memory(int64_t nbytes) {
    error_write("cannot allocate %s of host memory", text_bytes(nbytes).chars);
}

const char *error_message(void) {
    return messages.latest;
}

void error_mute(void) {
    messages.muted++;
}

void error_unmute(void) {
    messages.muted--;
}

void error_shelter(void (*function)(void *context), void *context) {
    const struct messages saved = messages;
    messages.muted = 0;
    function(context);
    messages = saved;
}

int64_t gsh_error_get_message(char *text, int64_t capacity) {
    return text_copy(messages.published, text, text ? capacity : 0);
}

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
