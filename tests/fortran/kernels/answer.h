#define ANSWER (6 * FACTOR)
