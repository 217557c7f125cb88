/* The argument of the kernels that interpret a formula.
 *
 * A thread is a machine with two registers, `result` and `other`, each of many lanes, so that a
 * step is decoded once for many elements. A step fetches one register and then works on the result.
 *
 * There are three machines, by the width of a lane, and a formula runs on the narrowest that holds
 * all its types. Each has one signed, one unsigned and one real type. A narrower type is held
 * widened, and a step of its own wraps or rounds it after each operation. */
#ifndef KERNELS_FORMULA_FORMULA_H
#define KERNELS_FORMULA_FORMULA_H

#include <kernels/builtin.h>

/* A lane has 4 << machine bytes. */
typedef enum formula_machine { MACHINE_NARROW, MACHINE_WIDE, MACHINE_COMPLEX } formula_machine;

/* On a GPU a register is four packs of neighbouring elements, which lie a block's width apart.
 * A CPU's is one run, and each of its blocks is one thread that loops. */
enum {
    FORMULA_THREADS = 64,
    FORMULA_JOIN_THREADS = 256,
    FORMULA_WARP = 32,
    FORMULA_PACKS = 4,
    FORMULA_GPU_REGISTER_BYTES = 64,
    FORMULA_CPU_REGISTER_BYTES = 1024,
    FORMULA_SLOTS = 10, /* for registers that are put aside */
    FORMULA_AXES = 8,
    FORMULA_WORDS = 464
};

/* A bool is unsigned, and 0 or 1. */
typedef enum formula_class {
    CLASS_SIGNED,
    CLASS_UNSIGNED,
    CLASS_REAL,
    CLASS_COMPLEX
} formula_class;

typedef enum formula_operation {
    OP_LOAD,   /* only fetches, after it has put the result in slot `detail` - 1 if there is one */
    OP_SELECT, /* keeps the result where slot `detail` is true, and else takes the other */
    OP_WRAP,   /* to `detail` bytes */
    OP_ROUND,  /* to a real type of `detail` bytes */
    OP_TO_REAL,
    OP_TO_INT32,
    OP_TO_INT64,
    OP_TO_UINT64,
    OP_TRUTH,
    OP_ADD,
    OP_SUBTRACT,
    OP_MULTIPLY,
    OP_DIVIDE,
    OP_NEGATIVE,
    OP_ABSOLUTE,
    OP_SQUARE,
    OP_SQRT,
    OP_MINIMUM,
    OP_MAXIMUM,
    OP_EQUAL,
    OP_NOT_EQUAL,
    OP_LESS,
    OP_LESS_EQUAL,
    OP_AND,
    OP_OR,
    OP_XOR,
    OP_INVERT,
    OP_LEFT_SHIFT,
    OP_RIGHT_SHIFT,
    OP_ISNAN,
    OP_ISINF,
    OP_ISFINITE,
    OP_SIGNBIT,
    OP_REAL,
    OP_IMAG,
    OP_CONJUGATE,
    /* The rest are calls, one for each lane. */
    OP_ORDER, /* -1, 0 or 1, as a signed result is below, at or above an unsigned other */
    OP_FLOOR_DIVIDE,
    OP_REMAINDER,
    OP_FMOD,
    OP_POWER,
    OP_CUBE,
    OP_RECIPROCAL,
    OP_SIGN,
    OP_FMIN,
    OP_FMAX,
    OP_FLOOR,
    OP_CEIL,
    OP_TRUNC,
    OP_RINT,
    OP_CBRT,
    OP_EXP,
    OP_EXP2,
    OP_EXPM1,
    OP_LOG,
    OP_LOG2,
    OP_LOG10,
    OP_LOG1P,
    OP_LOGADDEXP,
    OP_SIN,
    OP_COS,
    OP_TAN,
    OP_ARCSIN,
    OP_ARCCOS,
    OP_ARCTAN,
    OP_ARCTAN2,
    OP_SINH,
    OP_COSH,
    OP_TANH,
    OP_ARCSINH,
    OP_ARCCOSH,
    OP_ARCTANH,
    OP_HYPOT,
    OP_COPYSIGN,
    OP_HEAVISIDE,
    OP_RADIANS,
    OP_DEGREES,
    OP_ERF,
    OP_ERFC,
    OP_ANGLE
} formula_operation;

/* What a step finds at words[at]. Strides are in bytes. */
typedef enum formula_source {
    SOURCE_NONE,
    SOURCE_CONSTANT, /* a lane */
    SOURCE_SLOT,     /* nothing: `at` is the slot */
    SOURCE_STRIDED,  /* an address, and a stride for each axis */
    SOURCE_FLAT,     /* an address, and one stride that serves across all the axes */
    SOURCE_PACKED    /* the same, where each pack is dense and aligned */
} formula_source;

/* Each field of a step, and its bits, from the lowest up. */
#define FORMULA_STEP_TABLE(X)                                                                      \
    X(operation, 7)                                                                                \
    X(type, 2) /* a formula_class */                                                               \
    X(source, 3)                                                                                   \
    X(dtype, 4)                                                                                    \
    X(swaps, 1)  /* the result becomes the other, and what is fetched becomes the result */        \
    X(single, 1) /* the type is float32 or less, whatever the machine's */                         \
    X(detail, 5)                                                                                   \
    X(at, 9)

typedef struct formula_step {
#define FORMULA_STEP_FIELD(name, bits) uint32_t name : bits;
    FORMULA_STEP_TABLE(FORMULA_STEP_FIELD)
#undef FORMULA_STEP_FIELD
} formula_step;

/* An index over the extent is (mulhi(index, magic) + index) >> shift. */
typedef struct formula_axis {
    int64_t extent;
    uint64_t magic, shift;
} formula_axis;

typedef enum fold_operation {
    FOLD_SUM,
    FOLD_PRODUCT,
    FOLD_LEAST,
    FOLD_GREATEST,
    FOLD_MOMENTS,
    FOLD_SQUARES
} fold_operation;

/* What is stored of a fold. Squares always give their root. */
typedef enum fold_ending { END_VALUE, END_INDEX, END_QUOTIENT, END_ROOT_OF_QUOTIENT } fold_ending;

enum { FOLD_STATE_BYTES = 48 };

/* The elements are `outputs` lines of `length`. A line is dealt to `splits` blocks, and within a
 * block to `strands` threads. Those numbers alone fix the order of the operations. */
typedef struct formula_fold {
    int64_t outputs, length;
    int64_t splits, batch;       /* a block takes one split of `batch` lines */
    int64_t start, reach, step;  /* split s goes from s * start, for `reach`, by `step` */
    void *partials;              /* the splits' states, if there are several */
    double divisor;              /* of END_QUOTIENT */
    int32_t operation, type;     /* a fold_operation and a formula_class */
    int32_t ending, first_index; /* of END_INDEX */
    int32_t strand_bits;         /* their number is a power of two */
    int32_t strands_are_apart;   /* neighbouring threads take neighbouring lines */
    int32_t is_across;           /* on the CPU: lanes take neighbouring lines, the fastest axes */
} formula_fold;

typedef struct formula_arguments {
    int64_t count;
    int64_t batch; /* the elements of a block, unless it folds */
    int32_t step_count, ndim;
    int32_t spacing; /* between a pack's elements: 1, or a warp where packs would be unaligned */
    int32_t packed_count; /* the last words hold so many packed inputs */
    formula_step target;
    formula_fold fold;
    formula_axis axes[FORMULA_AXES];
    union {
        formula_step steps[2 * FORMULA_WORDS];
        int64_t words[FORMULA_WORDS];
    };
} formula_arguments;

#define DECLARE_MACHINE(name)                                                                      \
    DECLARE_KERNEL(name##_map, formula_arguments)                                                  \
    DECLARE_KERNEL(name##_fold, formula_arguments)                                                 \
    DECLARE_KERNEL(name##_join, formula_arguments)

DECLARE_MACHINE(formula_narrow)
DECLARE_MACHINE(formula_wide)
DECLARE_MACHINE(formula_complex)

/* These do as a machine's `fold`, but faster, for one array whose lines each have one stride. */
DECLARE_KERNEL(formula_fold_float32, formula_arguments)
DECLARE_KERNEL(formula_fold_float64, formula_arguments)

#endif
