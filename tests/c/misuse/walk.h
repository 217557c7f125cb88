/* A random walk over the whole API. A move makes one call, whose arguments come from the functions
 * here. They are sound, but now and then one of them, never more, has a flaw. The verdict on the
 * call follows from the flaw and from a model of what is alive.
 *
 * No flaw is one that the library cannot see, such as a wild host pointer or a kernel's overrun,
 * and every size is small or impossible, so the walk is safe on a real GPU. */
#ifndef TESTS_MISUSE_WALK_H
#define TESTS_MISUSE_WALK_H

#include "../kernels.h"
#include "../model.h"

/* Makes that many moves, and releases all that they made. Some are on the device of `other`, unless
 * that is null. */
void walk(uint64_t seed, int64_t count, gsh_stream other);

/* Names a move that has not yet both succeeded and been refused, or gives null. */
const char *find_untried_move(void);

/* What is alive (world.c). */

#define RELEASED_KINDS(X)                                                                          \
    X(stream)                                                                                      \
    X(event)                                                                                       \
    X(mapping)                                                                                     \
    X(buffer)                                                                                      \
    X(array)                                                                                       \
    X(texture)                                                                                     \
    X(surface)                                                                                     \
    X(module)                                                                                      \
    X(kernel)                                                                                      \
    X(launch)                                                                                      \
    X(graph)                                                                                       \
    X(snapshot)                                                                                    \
    X(csr)                                                                                         \
    X(solver)                                                                                      \
    X(operator)                                                                                    \
    X(communicator)
#define KIND_CONSTANT(name) KIND_##name,
typedef enum kind { RELEASED_KINDS(KIND_CONSTANT) KIND_device, KIND_COUNT } kind;

typedef struct entity {
    uint64_t id;
    int side;       /* 0 for the device under test, and 1 for another */
    bool permanent; /* the walk's own, which no move releases */
    /* A read-only buffer, an unmapped mapping, a texture over a buffer, a graph that has run, a
     * launch of no threads, or a solver that has begun. */
    bool marked;
    int64_t count; /* a buffer's bytes, a snapshot's allocations or a kernel's number */
} entity;

/* The side that this move works on, and a live object of each kind there, or one whose id is 0. */
extern int side;
extern entity *subject[KIND_COUNT];
#define GOOD(name) ((gsh_##name){subject[KIND_##name]->id})

/* LAYOUT_BYTES that outlive the walk, to import and to register, and a stream to adopt. */
typedef struct loans {
    void *device_memory, *host_memory, *native_stream;
} loans;
extern loans lent[2];
extern int64_t deleters_owed;

/* On each device, so that no spoilt size is slowly granted. */
#define MEMORY_LIMIT (128 * MIB)

void open_world(gsh_stream other);
void close_world(void);
void choose_subjects(void);
entity *pick(kind of, int on); /* null if there is none */
entity *enter(kind of, uint64_t id);
void bury(kind of, uint64_t id);
bool is_alive(uint64_t id);
uint64_t some_dead(kind of); /* 0 if none has died */
int64_t count_alive(void);   /* as gsh_library_count_handles should */
gsh_status release(kind of, uint64_t id);

/* Moves and verdicts (walk.c). */

/* Defines a move that is made only when objects of the kinds in `needs` are alive. */
#define MOVE(name, needs)                                                                          \
    static void name(void);                                                                        \
    __attribute__((constructor)) static void enrol_##name(void) {                                  \
        enrol_move(#name, name, needs);                                                            \
    }                                                                                              \
    static void name(void)
#define NEEDS(name) (1U << KIND_##name)
enum { ONE_SIDED = 1 << KIND_COUNT }; /* among `needs`: it may never succeed, or never fail */
void enrol_move(const char *name, void (*make)(void), unsigned needs);

/* A move that is no more than its call. */
#define PLAIN_MOVE(needs, function, ...)                                                           \
    MOVE(call_##function, needs) {                                                                 \
        judge(function(__VA_ARGS__));                                                              \
    }

typedef enum flaw {
    SOUND,     /* the call must succeed */
    DUBIOUS,   /* it may */
    WRONG,     /* it must be refused */
    BAD_HANDLE /* it must give GSH_INVALID_HANDLE */
} flaw;

/* Now and then gives true, and then the caller makes an argument with that flaw. */
bool spoils(flaw how);

/* Says that the model cannot tell whether the call is sound, or that it knows that it is not. */
void may_fail(void);
void must_fail(void);

/* Checks the status, the message and the outputs. Gives true on success. */
bool judge(gsh_status status);
bool judge_release(gsh_status status); /* which never leaves a message */

/* Whether the status says how a solve ended, and is no refusal. */
bool is_outcome_of_solve(gsh_status status);

#define EXPECT(claim) ((claim) ? (void)0 : object_to(#claim))
void object_to(const char *claim);

/* Exactly that much zeroed heap until the move ends, so that ASan sees an overrun or a late use. */
void *room(int64_t nbytes);

/* LAYOUT_BYTES of noise, likewise, which a refused call must leave as they are. */
void *noise(void);

/* Places for a new handle, which `judge` enters in the model. `made` is the last that it entered.
 */
uint64_t *new_id(kind of, bool optional);
gsh_view *new_view(void);
#define NEW(name) ((gsh_##name *)new_id(KIND_##name, false))
#define NEW_OR_NULL(name) ((gsh_##name *)new_id(KIND_##name, true))
extern entity *made;

/* Arguments (arguments.c). */

bool chance(int one_in);
#define ANY_OF(type, ...)                                                                          \
    ((type[]){__VA_ARGS__})[random_below(sizeof((type[]){__VA_ARGS__}) / sizeof(type))]

/* The subject's handle. The first may also be spoilt by being of the other device. */
#define A(name) ((gsh_##name){handle(KIND_##name, true)})
#define LOCAL(name) ((gsh_##name){handle(KIND_##name, false)})
uint64_t handle(kind of, bool may_stray);
uint64_t bad_handle(kind of); /* dead, forged or of another kind, and not null */

int64_t extreme(void);    /* any edge of int32 or int64 */
int64_t impossible(void); /* negative, or more than any machine has */
int64_t number(int64_t good);
int64_t size(int64_t good); /* spoilt only by being impossible */
int64_t index_below(int64_t count);
int32_t constant(int32_t good, int32_t last);
int32_t choice(int32_t last); /* any constant from 0 to `last` */
int32_t bits(int32_t good, int32_t known);
int32_t reserved(void);
double real(double good);
const double *reals(int64_t count);
double timeout(void);
const char *junk(void);
const char *label(void);
const char *words(const char *good);
void *pointer(const void *good);

/* A copy of a struct that starts with its size, perhaps of another version. */
void *sized(const void *value, size_t size, bool is_output);
#define DESC(type, ...)                                                                            \
    ((type *)sized(&(type){.struct_size = sizeof(type), __VA_ARGS__}, sizeof(type), false))
#define INFO(type) ((type *)pointer(sized(SIZED(type), sizeof(type), true)))
#define OUT(type) ((type *)pointer(room(sizeof(type))))

/* The (text, capacity, length) of a call. */
#define TEXT text_room(), text_capacity(), chance(2) ? NULL : (int64_t *)room(sizeof(int64_t))
char *text_room(void);
int64_t text_capacity(void);

/* Views (views.c). */

int32_t any_dtype(void);
int32_t real_dtype(void); /* one that scans, sorts and resampling all take */
gsh_view small_shape(int32_t dtype, int32_t ndim);
gsh_view any_shape(int32_t dtype, int32_t ndim); /* perhaps empty, and then perhaps vast too */
bool is_empty(gsh_view shape);
gsh_view retyped(gsh_view shape, int32_t dtype);

/* A view of that type and shape, in any layout, in host memory or a buffer of this side. One that
 * is REDUCED is never vast, since no want of memory would stop the work. */
enum { INPUT = 0, OUTPUT = 1, BUFFER_ONLY = 2, OPTIONAL = 4, REDUCED = 8 };
const gsh_view *view_of(gsh_view shape, int role);

/* The two steps of that: a layout within LAYOUT_BYTES, and passing on a view that has memory. */
gsh_view laid_out(gsh_view shape, int role);
const gsh_view *given(gsh_view view, int role);

/* An input of that type and shape in host memory, all zero. */
const gsh_view *zeros(gsh_view shape);

/* A buffer of this side that is writable and has at least LAYOUT_BYTES. */
gsh_buffer roomy_buffer(void);

#endif
