#include "settings.h"

#include <base/descriptor.h>
#include <base/error.h>
#include <base/float_modes.h>
#include <base/host.h>
#include <base/text.h>
#include <kernels/covers.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { DEFAULT_RESTART = 30, ITERATIONS_PER_ROW = 10, LEAST_DEFAULT_ITERATIONS = 1000 };

typedef struct word {
    const char *text;
    int32_t value;
} word;

COVERS(gsh_method_constant, GSH_METHOD_CG, GSH_METHOD_FGMRES)
COVERS(gsh_preconditioner_constant, GSH_PRECONDITIONER_NONE, GSH_PRECONDITIONER_OPERATOR)

static const word methods[] = {{"cg", GSH_METHOD_CG},
                               {"bicgstab", GSH_METHOD_BICGSTAB},
                               {"bcgs", GSH_METHOD_BICGSTAB},
                               {"gmres", GSH_METHOD_GMRES},
                               {"minres", GSH_METHOD_MINRES},
                               {"fgmres", GSH_METHOD_FGMRES},
                               {0}};
static const word preconditioners[] = {{"none", GSH_PRECONDITIONER_NONE},
                                       {"jacobi", GSH_PRECONDITIONER_JACOBI},
                                       {"diagonal", GSH_PRECONDITIONER_JACOBI},
                                       {"ainv", GSH_PRECONDITIONER_AINV},
                                       {"ainvcusp", GSH_PRECONDITIONER_AINV},
                                       {"amg", GSH_PRECONDITIONER_AMG},
                                       {"gamg", GSH_PRECONDITIONER_AMG},
                                       {"hypre", GSH_PRECONDITIONER_AMG},
                                       {0}};
static const word truths[] = {{"true", 1}, {"false", 0}, {"1", 1},   {"0", 0}, {"yes", 1},
                              {"no", 0},   {"on", 1},    {"off", 0}, {0}};

enum { METHOD, PRECONDITIONER, RTOL, ATOL, MAX_ITERATIONS, RESTART, MONITOR, SETTINGS };

static const word keys[] = {{"ksp_type", METHOD},
                            {"pc_type", PRECONDITIONER},
                            {"ksp_rtol", RTOL},
                            {"ksp_atol", ATOL},
                            {"ksp_max_it", MAX_ITERATIONS},
                            {"ksp_gmres_restart", RESTART},
                            {"ksp_monitor", MONITOR},
                            {0}};

/* A setting is one of `words`, or else a number from `least` on. */
static const struct {
    const char *name;
    const word *words;
    double least;
    bool whole;
} rules[SETTINGS] = {[METHOD] = {"method", methods},
                     [PRECONDITIONER] = {"preconditioner", preconditioners},
                     [RTOL] = {"rtol"},
                     [ATOL] = {"atol"},
                     [MAX_ITERATIONS] = {"the limit of iterations", .whole = true},
                     [RESTART] = {"restart", .least = 1, .whole = true},
                     [MONITOR] = {"monitor", truths}};

typedef struct choices {
    bool given[SETTINGS];
    double values[SETTINGS];
} choices;

static const word *find_word(const word *words, const char *text) {
    for (; text && words->text; words++)
        if (strcasecmp(words->text, text) == 0)
            return words;
    return NULL;
}

static phrase list_words(const word *words) {
    phrase list = {{0}};
    for (size_t length = 0; words->text && length < sizeof list.chars; words++)
        length += (size_t)snprintf(list.chars + length, sizeof list.chars - length, "%s%s",
                                   length ? ", " : "", words->text);
    return list;
}

/* `name` is the setting's as the caller spelled it. */
static gsh_status choose(choices *chosen, int setting, const char *name, double value) {
    if (chosen->given[setting])
        return fail(GSH_INVALID_ARGUMENT, "%s is given twice, the second time as %s; give it once",
                    rules[setting].name, name);
    if (!isfinite(value) || value < rules[setting].least ||
        (rules[setting].whole && value != floor(value)))
        return fail(GSH_INVALID_ARGUMENT, "%s is %g; it must be a %s number of at least %g", name,
                    value, rules[setting].whole ? "whole" : "finite", rules[setting].least);
    chosen->given[setting] = true;
    chosen->values[setting] = value;
    return GSH_OK;
}

static gsh_status choose_field(choices *chosen, int setting, double value, bool even_if_zero) {
    return value != 0 || even_if_zero ? choose(chosen, setting, rules[setting].name, value)
                                      : GSH_OK;
}

static gsh_status choose_option(choices *chosen, const word *key, const char *text) {
    const word *words = rules[key->value].words, *found = words ? find_word(words, text) : NULL;
    double number = 0;
    if (found || (text && !words && text_parse_real(text, &number)))
        return choose(chosen, key->value, key->text, found ? found->value : number);
    return fail(GSH_INVALID_ARGUMENT, "option %s is \"%s\"; it takes %s%s", key->text,
                text ? text : "", words ? "one of " : "a number",
                words ? list_words(words).chars : "");
}

static const word *find_key(const char *text) {
    return find_word(keys, text + (text[0] == '-'));
}

static gsh_status read_options(const char *options, choices *chosen) {
    static const char blanks[] = " \t\r\n=,";
    OWNED char *text = NULL;
    TRY(host_copy_text(options, -1, &text));
    char *rest = NULL;
    for (const char *token = strtok_r(text, blanks, &rest); token;) {
        const word *key = find_key(token);
        if (!key)
            return fail(GSH_INVALID_ARGUMENT, "\"%s\" is no solver option; the options are %s",
                        token, list_words(keys).chars);
        token = strtok_r(NULL, blanks, &rest);
        const bool bare = key->value == MONITOR && (!token || token[0] == '-' || find_key(token));
        TRY(choose_option(chosen, key, bare ? "true" : token));
        if (!bare)
            token = strtok_r(NULL, blanks, &rest);
    }
    return GSH_OK;
}

static gsh_status read_stopping(const gsh_stopping_desc *stopping, choices *chosen) {
    gsh_stopping_desc given;
    TRY(READ_DESCRIPTOR(gsh_stopping_desc, stopping, &given));
    TRY(check_reserved("gsh_stopping_desc", given.reserved));
    TRY(check_flags("gsh_stopping_desc", given.given,
                    GSH_GIVEN_RTOL | GSH_GIVEN_ATOL | GSH_GIVEN_MAX_ITERATIONS));
    TRY(choose_field(chosen, RTOL, given.rtol, given.given & GSH_GIVEN_RTOL));
    TRY(choose_field(chosen, ATOL, given.atol, given.given & GSH_GIVEN_ATOL));
    return choose_field(chosen, MAX_ITERATIONS, (double)given.max_iterations,
                        given.given & GSH_GIVEN_MAX_ITERATIONS);
}

static double chosen_or(const choices *chosen, int setting, double otherwise) {
    return chosen->given[setting] ? chosen->values[setting] : otherwise;
}

static void apply_stopping(const choices *chosen, solver_settings *self) {
    gsh_solver_info *info = &self->info;
    /* More than could ever be run, and far enough from overflow to be added to. */
    const double endless = 0x1p62;
    self->tolerance_given |= chosen->given[RTOL] || chosen_or(chosen, ATOL, 0) > 0;
    info->rtol = chosen_or(chosen, RTOL, info->rtol);
    info->atol = chosen_or(chosen, ATOL, info->atol);
    info->max_iterations =
        (int64_t)fmin(chosen_or(chosen, MAX_ITERATIONS, (double)info->max_iterations), endless);
}

gsh_status settings_read(const gsh_solver_desc *given, solver_settings *self) {
    DEFAULT_FLOAT_MODES;
    gsh_solver_info *info = &self->info;
    choices chosen = {0};
    TRY(check_choice("GSH_METHOD_", given->method, GSH_METHOD_FGMRES));
    TRY(check_choice("GSH_PRECONDITIONER_", given->preconditioner, GSH_PRECONDITIONER_AMG));
    if (given->monitor != 0 && given->monitor != 1)
        return fail(GSH_INVALID_ARGUMENT, "monitor is %d; it must be 0 or 1", given->monitor);
    TRY(choose_field(&chosen, METHOD, given->method, false));
    TRY(choose_field(&chosen, PRECONDITIONER, given->preconditioner, false));
    TRY(choose_field(&chosen, RESTART, given->restart, false));
    TRY(choose_field(&chosen, MONITOR, given->monitor, false));
    TRY(read_stopping(given->stopping, &chosen));
    if (given->options)
        TRY(read_options(given->options, &chosen));

    TRY(check_reserved("gsh_solver_desc", given->reserved));
    if (given->preconditioner_operator.id) {
        if (given->near_null || given->block_size)
            return fail(GSH_INVALID_ARGUMENT,
                        "the preconditioner is already set up, so near_null and block_size can do "
                        "nothing; give them where it is made");
        TRY(choose(&chosen, PRECONDITIONER, "an operator", GSH_PRECONDITIONER_OPERATOR));
    }

    info->method = (int32_t)chosen_or(&chosen, METHOD, 0);
    info->preconditioner = (int32_t)chosen_or(&chosen, PRECONDITIONER, GSH_PRECONDITIONER_NONE);
    info->monitor = (int32_t)chosen_or(&chosen, MONITOR, 0);
    /* A basis cannot have more vectors than the matrix has rows. */
    info->restart = (int32_t)fmin(chosen_or(&chosen, RESTART, DEFAULT_RESTART),
                                  fmax((double)info->total_rows, 1));
    info->rtol = info->dtype == GSH_FLOAT64 ? 1e-8 : 1e-5;
    info->atol = 0;
    info->max_iterations =
        (int64_t)fmax(ITERATIONS_PER_ROW * (double)info->total_rows, LEAST_DEFAULT_ITERATIONS);
    apply_stopping(&chosen, self);
    return GSH_OK;
}

gsh_status settings_override(const gsh_stopping_desc *stopping, solver_settings *self) {
    DEFAULT_FLOAT_MODES;
    choices chosen = {0};
    TRY(read_stopping(stopping, &chosen));
    apply_stopping(&chosen, self);
    return GSH_OK;
}

static const char *name_choice(const word *words, int32_t value, const char *otherwise) {
    for (; words->text; words++)
        if (words->value == value)
            return words->text;
    return otherwise;
}

gsh_status settings_expect_alike(const solver_settings *self, communicator *ranks) {
    if (!ranks_are_several(ranks))
        return GSH_OK;
    const gsh_solver_info *info = &self->info;
    const shared_setting all[] = {
        setting_word(rules[METHOD].name, name_choice(methods, info->method, "left out")),
        setting_word(rules[PRECONDITIONER].name,
                     name_choice(preconditioners, info->preconditioner, "an operator")),
        setting_number(rules[RTOL].name, info->rtol),
        setting_number(rules[ATOL].name, info->atol),
        setting_word("the tolerance", self->tolerance_given ? "given" : "left out"),
        setting_number(rules[MAX_ITERATIONS].name, (double)info->max_iterations),
        setting_number(rules[RESTART].name, info->restart)};
    return ranks_expect_alike(ranks, all, sizeof all / sizeof *all);
}
