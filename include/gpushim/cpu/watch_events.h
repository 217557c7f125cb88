/* What watched code passes to gsh_watch_order. */
#ifndef GPUSHIM_CPU_WATCH_EVENTS_H
#define GPUSHIM_CPU_WATCH_EVENTS_H

#define GSH_WATCH_WAIT 0
#define GSH_WATCH_BLOCK_FENCE 1
#define GSH_WATCH_ACQUIRE 2
/* The thread's next barrier may meet one at another line. */
#define GSH_WATCH_ANY_BARRIER 3

#endif
