/* Reads Python's expressions by precedence climbing, and builds the typed tree as it goes. */
#include "parse.h"

#include "functions.h"
#include "tokens.h"
#include <base/error.h>

#include <stdlib.h>
#include <string.h>

enum { LEVEL_ANY, LEVEL_NOT = 3, LEVEL_COMPARISON, LEVEL_SIGN = 11, LEVEL_POWER };

typedef struct operator_row {
    const char *symbol, *function;
    int level;
} operator_row;

static const operator_row infixes[] = {{"+", "add", 9},
                                       {"-", "subtract", 9},
                                       {"*", "multiply", 10},
                                       {"/", "divide", 10},
                                       {"//", "floor_divide", 10},
                                       {"%", "remainder", 10},
                                       {"**", "power", LEVEL_POWER},
                                       {"<", "less", LEVEL_COMPARISON},
                                       {"<=", "less_equal", LEVEL_COMPARISON},
                                       {">", "greater", LEVEL_COMPARISON},
                                       {">=", "greater_equal", LEVEL_COMPARISON},
                                       {"==", "equal", LEVEL_COMPARISON},
                                       {"!=", "not_equal", LEVEL_COMPARISON},
                                       {"|", "bitwise_or", 5},
                                       {"^", "bitwise_xor", 6},
                                       {"&", "bitwise_and", 7},
                                       {"<<", "left_shift", 8},
                                       {">>", "right_shift", 8},
                                       {"or", "logical_or", 1},
                                       {"and", "logical_and", 2},
                                       {0}};

static const operator_row prefixes[] = {{"-", "negative", LEVEL_SIGN},
                                        {"+", "positive", LEVEL_SIGN},
                                        {"~", "invert", LEVEL_SIGN},
                                        {"not", "logical_not", LEVEL_NOT},
                                        {0}};

typedef struct parser {
    formula *made;
    formula_word word;
    int depth;
} parser;

static gsh_status parse_expression(parser *self, int level, const node **out);

/* The same, within parentheses, a sign or a power. Other operators recurse once for each level of
 * precedence at most. */
static gsh_status parse_nested(parser *self, int level, const node **out) {
    if (++self->depth > GSH_FORMULA_MAX_DEPTH)
        return word_blame(&self->word,
                          fail(GSH_OUT_OF_RANGE, "the formula nests deeper than %d levels",
                               GSH_FORMULA_MAX_DEPTH));
    TRY(parse_expression(self, level, out));
    self->depth--;
    return GSH_OK;
}

static const operator_row *find_operator(const parser *self, const operator_row *rows) {
    for (; self->word.kind != WORD_END && rows->symbol; rows++)
        if (word_is(&self->word, rows->symbol))
            return rows;
    return NULL;
}

static gsh_status blame(const formula_word *word, gsh_status status) {
    return status == GSH_OK || status == GSH_OUT_OF_MEMORY ? status : word_blame(word, status);
}

static gsh_status expect(parser *self, const char *symbol, const char *expected) {
    return word_is(&self->word, symbol) ? word_next(&self->word)
                                        : word_refuse(&self->word, expected);
}

static gsh_status apply(parser *self, const char *name, const char *symbol, const node *a,
                        const node *b, const node **out) {
    return function_apply(&self->made->nodes, function_find(name, (int64_t)strlen(name)), symbol,
                          (const node *[3]){a, b}, out);
}

static bool is_min_or_max(const formula_word *name) {
    return word_is(name, "min") || word_is(name, "max");
}

static gsh_status refuse_function(const formula_word *name) {
    if (is_min_or_max(name))
        return fail(GSH_INVALID_ARGUMENT,
                    "%.3s is a reduction, so it must be the whole formula, with any axis as axis=; "
                    "to choose between two values, write %.3simum(a, b)",
                    name->start, name->start);
    if (reduction_find(name->start, name->length))
        return fail(GSH_INVALID_ARGUMENT,
                    "%.*s is a reduction, so it must be the whole formula; work it out first, and "
                    "pass it as an operand",
                    (int)name->length, name->start);
    writer known = {0};
    function_list(&known);
    writer_add(&known, "and outermost ");
    reduction_list(&known);
    error_write("unknown function `%.*s`; the functions are %s",
                name->length < 100 ? (int)name->length : 100, name->start,
                known.chars ? known.chars : "in the manual");
    free(known.chars);
    return GSH_NOT_FOUND;
}

/* From the word after the opening parenthesis. */
static gsh_status parse_call(parser *self, const formula_word *name, const node **out) {
    const formula_function *called = function_find(name->start, name->length);
    const int32_t dtype = called ? 0 : function_find_cast(name->start, name->length);
    if (!called && !dtype)
        return blame(name, refuse_function(name));
    const int32_t arity = called ? called->arity : 1;
    const node *arguments[3] = {0}, *extra = NULL;
    int32_t count = 0;
    for (; !word_is(&self->word, ")"); count++) {
        TRY(parse_nested(self, LEVEL_ANY, count < 3 ? &arguments[count] : &extra));
        if (!word_is(&self->word, ")"))
            TRY(expect(self, ",", "an operator, `,` or `)`"));
    }
    if (count != arity)
        return blame(name,
                     fail(GSH_INVALID_ARGUMENT, "%.*s takes %d argument%s, not %d",
                          (int)name->length, name->start, arity, arity == 1 ? "" : "s", count));
    *out = arguments[0];
    TRY(blame(name, called ? function_apply(&self->made->nodes, called, NULL, arguments, out)
                           : tree_cast(&self->made->nodes, dtype, out)));
    return word_next(&self->word);
}

static gsh_status parse_operand(parser *self, int level, const node **out) {
    const formula_word first = self->word;
    const operator_row *prefix = find_operator(self, prefixes);
    const bool is_name = first.kind == WORD_NAME && !prefix && !find_operator(self, infixes);
    if (prefix ? prefix->level < level
               : !is_name && first.kind != WORD_NUMBER && !word_is(&first, "("))
        return word_refuse(&first, "a name, a number or `(`");
    TRY(word_next(&self->word));
    if (prefix) {
        TRY(parse_nested(self, prefix->level, out));
        return blame(&first, apply(self, prefix->function, prefix->symbol, *out, NULL, out));
    }
    if (first.kind == WORD_NUMBER)
        return tree_add_constant(&self->made->nodes, first.dtype, true, first.value, out);
    if (!is_name) {
        TRY(parse_nested(self, LEVEL_ANY, out));
        return expect(self, ")", "an operator or `)`");
    }
    if (word_is(&self->word, "(")) {
        TRY(word_next(&self->word));
        return parse_call(self, &first, out);
    }
    const gsh_status status =
        operands_find(&self->made->arrays, &self->made->nodes, first.start, first.length, out);
    return status == GSH_NOT_FOUND ? blame(&first, status) : status;
}

/* Takes operators of `level` and above. As in Python, a < b < c is a < b and b < c. */
static gsh_status parse_expression(parser *self, int level, const node **out) {
    TRY(parse_operand(self, level, out));
    const node *compared = NULL;
    for (const operator_row *row; (row = find_operator(self, infixes)) && row->level >= level;) {
        const formula_word place = self->word;
        const node *right = NULL, *link = NULL;
        const bool chains = compared && row->level == LEVEL_COMPARISON;
        TRY(word_next(&self->word));
        TRY(row->level == LEVEL_POWER ? parse_nested(self, LEVEL_SIGN, &right)
                                      : parse_expression(self, row->level + 1, &right));
        TRY(blame(&place, apply(self, row->function, row->symbol, chains ? compared : *out, right,
                                chains ? &link : out)));
        if (chains)
            TRY(apply(self, "logical_and", "and", *out, link, out));
        compared = row->level == LEVEL_COMPARISON ? right : NULL;
    }
    return GSH_OK;
}

static gsh_status parse_axis(parser *self) {
    const formula_word place = self->word;
    const node *axis = NULL;
    TRY(parse_expression(self, LEVEL_ANY, &axis));
    return blame(&place, reduction_add_axis(&self->made->reduces, &self->made->arrays, axis));
}

static gsh_status parse_axes(parser *self) {
    if (word_is(&self->word, "None"))
        return word_next(&self->word);
    self->made->reduces.names_axes = true;
    if (!word_is(&self->word, "("))
        return parse_axis(self);
    TRY(word_next(&self->word));
    while (!word_is(&self->word, ")")) {
        TRY(parse_axis(self));
        if (!word_is(&self->word, ")"))
            TRY(expect(self, ",", "`,` or `)`"));
    }
    return word_next(&self->word);
}

static gsh_status parse_option_number(parser *self, double *out) {
    const formula_word place = self->word;
    const node *value = NULL;
    TRY(parse_expression(self, LEVEL_ANY, &value));
    if (!node_is_constant(value) || kind_of(value->dtype) == 'c')
        return blame(&place, fail(GSH_TYPE_MISMATCH, "this option must be one real number"));
    *out = value->value.real;
    return GSH_OK;
}

/* `seen` has a bit for each option so far. An axis may come first with no name, as in NumPy, but
 * not in max(a, 1), which in other languages is the greater of the two. */
static gsh_status parse_option(parser *self, const formula_word *called, unsigned *seen) {
    enum { AXIS = 1, KEEPDIMS = 2, DDOF = 4, DTYPE = 8 };
    reduction *reduces = &self->made->reduces;
    const formula_word name = self->word;
    formula_word after = name;
    TRY(word_next(&after));
    if (*seen == 0 && !word_is(&after, "="))
        return *seen = AXIS,
               is_min_or_max(called) ? blame(called, refuse_function(called)) : parse_axes(self);
    const unsigned option =
        word_is(&name, "axis") || word_is(&name, "dim") || word_is(&name, "dims") ? AXIS
        : word_is(&name, "keepdims")                                              ? KEEPDIMS
        : word_is(&name, "ddof") && reduces->row->operation == FOLD_MOMENTS       ? DDOF
        : word_is(&name, "dtype") && reduction_takes_dtype(reduces)               ? DTYPE
                                                                                  : 0;
    if (!option || *seen & option)
        return word_refuse(&name,
                           "one of this reduction's options, once each: axis, keepdims, ddof "
                           "for var and std, or dtype for those and sum, prod and mean");
    *seen |= option;
    self->word = after;
    TRY(expect(self, "=", "`=`"));
    if (option == AXIS)
        return parse_axes(self);
    if (option == DTYPE) {
        if (!(reduces->dtype = function_find_cast(self->word.start, self->word.length)))
            return word_refuse(&self->word, "an element type, such as float64");
        return word_next(&self->word);
    }
    double value = 0;
    TRY(parse_option_number(self, option == DDOF ? &reduces->ddof : &value));
    reduces->keeps_dims |= value != 0;
    return GSH_OK;
}

/* From the opening parenthesis. */
static gsh_status parse_reduction(parser *self, const formula_word *name) {
    formula *made = self->made;
    unsigned seen = 0;
    TRY(word_next(&self->word));
    TRY(parse_expression(self, LEVEL_ANY, &made->root));
    while (!word_is(&self->word, ")")) {
        TRY(expect(self, ",", "an operator, `,` or `)`"));
        if (!word_is(&self->word, ")"))
            TRY(parse_option(self, name, &seen));
    }
    TRY(word_next(&self->word));
    if (find_operator(self, infixes))
        return blame(name, refuse_function(name));
    return reduction_finish(&made->reduces, &made->arrays, &made->nodes, &made->root);
}

gsh_status formula_parse(formula *self, const char *text) {
    const int64_t length = (int64_t)strnlen(text, GSH_FORMULA_MAX_LENGTH + 1);
    if (length > GSH_FORMULA_MAX_LENGTH)
        return fail(GSH_OUT_OF_RANGE, "the formula is longer than %d bytes",
                    GSH_FORMULA_MAX_LENGTH);
    TRY(tree_open(&self->nodes, length));
    parser reader = {.made = self, .word = {.text = text, .start = text}};
    TRY(word_next(&reader.word));
    const formula_word first = reader.word;
    formula_word second = first;
    TRY(word_next(&second));
    self->reduces = (reduction){
        .row = word_is(&second, "(") ? reduction_find(first.start, first.length) : NULL};
    if (self->reduces.row) {
        reader.word = second;
        TRY(parse_reduction(&reader, &first));
    } else {
        TRY(parse_expression(&reader, LEVEL_ANY, &self->root));
    }
    return reader.word.kind == WORD_END ? GSH_OK : word_refuse(&reader.word, "an operator");
}

gsh_status formula_get_result(const formula *self, span *out) {
    const reduction *reduces = &self->reduces;
    const int32_t dtype = reduces->row ? reduces->dtype : self->root->dtype;
    int64_t shape[GSH_MAX_NDIM], nbytes = 0;
    int32_t ndim = 0;
    for (int32_t axis = 0; axis < self->arrays.ndim; axis++) {
        const bool is_reduced = reduces->axes >> axis & 1;
        if (!is_reduced || reduces->keeps_dims)
            shape[ndim++] = is_reduced ? 1 : self->arrays.shape[axis];
    }
    TRY(shape_measure("the result", ndim, shape, dtype_of(dtype)->size, &nbytes));
    *out = span_dense(NULL, dtype, ndim, shape);
    return GSH_OK;
}

void formula_close(formula *self) {
    operands_close(&self->arrays);
    free(self->nodes.nodes);
}
