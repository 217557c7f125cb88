/* C++ symbols, as text. */
#ifndef COMPILER_SYMBOL_H
#define COMPILER_SYMBOL_H

#include <gpushim.h>

/* Splits a symbol into its name, such as "ns::scale<float>", and its parameter list without the
 * parentheses, such as "float*, int". The list is null for a variable, and for a symbol that is not
 * mangled, whose name is itself. Both are from malloc. */
gsh_status symbol_split(const char *symbol, char **name, char **parameters);

/* NVRTC puts a word that differs by compilation in the symbol of what has internal linkage. For
 * such a symbol this gives text, from malloc, that is the same each time, and for others null. */
gsh_status symbol_identify(const char *symbol, char **identity);

/* Fails with GSH_NOT_SUPPORTED: an instance on demand cannot share that variable. */
gsh_status symbol_refuse_sharing(const char *symbol);

#endif
