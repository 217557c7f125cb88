/* The calling thread's error message. */
#ifndef BASE_ERROR_H
#define BASE_ERROR_H

#include <gpushim.h>

enum { MESSAGE_CAPACITY = 8192 };

void error_write(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Leaves a message and gives `status`. The message may quote error_message(). */
#define fail(status, ...) (error_write(__VA_ARGS__), (gsh_status)(status))

#define TRY(call)                                                                                  \
    do {                                                                                           \
        const gsh_status tried = (call);                                                           \
        if (tried != GSH_OK)                                                                       \
            return tried;                                                                          \
    } while (0)

#define REQUIRE(pointer)                                                                           \
    do {                                                                                           \
        if (!(pointer))                                                                            \
            return fail(GSH_INVALID_ARGUMENT, "%s: `%s` is null", __func__, #pointer);             \
    } while (0)

/* Checks an out-handle and nulls it, so that every later refusal leaves it null. */
#define REQUIRE_OUT(handle)                                                                        \
    do {                                                                                           \
        REQUIRE(handle);                                                                           \
        (handle)->id = 0;                                                                          \
    } while (0)

void error_write_host_memory(int64_t nbytes);
#define fail_host_memory(nbytes) (error_write_host_memory(nbytes), (gsh_status)GSH_OUT_OF_MEMORY)

/* The latest message, muted or not, and the latest that was not. They have both wordings. */
const char *error_message(void);
const char *error_published(void);

/* Between these, messages do not reach gsh_error_get_message. They surround releases, and attempts
 * whose failure the call may recover from. They nest. */
void error_mute(void);
void error_unmute(void);

/* Publishes the latest muted message after all, unless `status` is GSH_OK. Gives `status`. */
gsh_status error_raise(gsh_status status);

/* Calls a user's function, which may use gpushim, and then puts the thread's messages back. */
void error_shelter(void (*function)(void *context), void *context);

#endif
