/* What the harnesses of `tools/dev fuzz` share. Each is a file named fuzz_PARSER.c, and runs in a
 * scratch folder of its own. */
#ifndef TESTS_FUZZ_H
#define TESTS_FUZZ_H

#include <base/error.h>
#include <base/host.h>
#include <base/text_list.h>
#include <stdlib.h>
#include <string.h>

/* The harness. `input` has a zero after its last byte and no slack after that. */
void fuzz(char *input, int64_t nbytes);

#define EXPECT(claim) ((claim) ? (void)0 : give_up(__FILE__, __LINE__, #claim))
_Noreturn void give_up(const char *file, int line, const char *claim);

/* Whether a call succeeded. If not, it must have failed with `refusal` and left a message. */
bool accepted(gsh_status status, gsh_status refusal);

#endif
