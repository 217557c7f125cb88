/* The ranges of users' memory that gpushim has page-locked. CUDA refuses to lock a byte twice, so
 * registrations that overlap share the pieces. */
#ifndef MEMORY_PINS_H
#define MEMORY_PINS_H

#include <core/device/device.h>

/* Locks what is not yet locked from `start` up to `end`. A failure leaves nothing acquired. */
gsh_status pins_acquire(device *gpu, char *start, char *end, bool read_only, uint64_t *ticket);

/* Takes the same range, and the ticket that came with it. */
void pins_release(const char *start, const char *end, uint64_t ticket);

/* Start from zero. */
typedef struct pin_loan {
    const char *start, *end;
    uint64_t ticket;
} pin_loan;

/* Whether the memory is page-locked in one piece. If so it stays locked while the loan lasts, even
 * if another thread ends its registration. */
bool pins_borrow(device *gpu, const char *start, int64_t nbytes, pin_loan *loan);
void pins_return(pin_loan *loan);

/* `LENT pin_loan loan = {0};` is returned on every way out of the scope. */
#define LENT __attribute__((cleanup(pins_return)))

#endif
