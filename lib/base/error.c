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

const char *error_published(void) {
    return messages.published;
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

int64_t gsh_error_describe(int32_t axes, char *text, int64_t capacity) {
    return text_choose(messages.published, axes, text, text ? capacity : 0);
}

int64_t gsh_error_get_message(char *text, int64_t capacity) {
    return gsh_error_describe(GSH_AXES_C, text, capacity);
}
