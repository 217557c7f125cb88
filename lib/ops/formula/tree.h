/* A formula as a tree, in which every node has its type and every conversion is a node. */
#ifndef FORMULA_TREE_H
#define FORMULA_TREE_H

#include "numbers.h"
#include "promote.h"

typedef struct node {
    formula_operation operation; /* OP_LOAD for an array or a constant */
    int32_t dtype;
    int32_t works_in;  /* the type of its inputs */
    int32_t array;     /* the operand's number, or -1 */
    bool is_weak;      /* a constant of no width; `dtype` is the widest of its kind */
    bool is_single;    /* it works in float32 or less */
    bool was_unsigned; /* before a cast that kept its values, so it is not negative */
    formula_machine machine;
    int32_t size;                 /* the operations from here down */
    int32_t slots;                /* that working it out takes */
    const struct node *inputs[3]; /* a selection's condition is the third */
    constant value;
} node;

typedef struct tree {
    node *nodes;
    int32_t count, capacity;
} tree;

/* Has room for the formula of any text of that length. Free `nodes`. */
gsh_status tree_open(tree *self, int64_t text_length);

gsh_status tree_refuse_size(void);

gsh_status tree_add_array(tree *self, int32_t dtype, int32_t number, const node **out);

/* `value` is one that the type holds. */
gsh_status tree_add_constant(tree *self, int32_t dtype, bool is_weak, constant value,
                             const node **out);

/* The inputs, of which the unused are null, have one type. A result that the machine holds in a
 * wider type is not wrapped or rounded: tree_add_narrowed does that too. */
gsh_status tree_add(tree *self, formula_operation operation, int32_t dtype, const node *a,
                    const node *b, const node **out);
gsh_status tree_add_narrowed(tree *self, formula_operation operation, int32_t dtype, const node *a,
                             const node *b, const node **out);
gsh_status tree_add_selection(tree *self, const node *condition, const node *a, const node *b,
                              const node **out);

/* Replaces *value with it as `dtype`, as NumPy's astype gives it. A weak number must fit. */
gsh_status tree_cast(tree *self, int32_t dtype, const node **value);

static inline bool node_is_leaf(const node *self) {
    return self->operation == OP_LOAD;
}

static inline bool node_is_constant(const node *self) {
    return node_is_leaf(self) && self->array < 0;
}

formula_machine machine_for(int32_t dtype);

/* The numbers of its inputs in the order in which to work them out, which takes the fewest slots.
 * Leaves, which can be fetched when they are needed, are left out. Gives how many there are. */
int node_order_inputs(const node *self, int order[3]);

#endif
