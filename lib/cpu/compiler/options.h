/* nvcc's options, for the host's compiler. */
#ifndef CPU_COMPILER_OPTIONS_H
#define CPU_COMPILER_OPTIONS_H

#include <base/text_list.h>
#include <compiler/program.h>

/* Adds what the options mean to the arguments of the preprocessor alone, to those of both it
 * and the compiler, and to the header of macros. Fails with GSH_INVALID_ARGUMENT for one that is
 * unknown or lacks its value. */
gsh_status options_translate(const string_list *options, text_list *preprocessor, text_list *both,
                             writer *macros);

#endif
