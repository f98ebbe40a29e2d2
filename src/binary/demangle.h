/* C++ names, from the linker's spelling to the programmer's. */
#ifndef INQUEST_BINARY_DEMANGLE_H
#define INQUEST_BINARY_DEMANGLE_H

#include <libiberty/demangle.h>

/* NULL if the symbol is not mangled. The caller frees it. */
static inline char *demangle_symbol(const char *symbol) {
    return cplus_demangle(symbol, DMGL_AUTO | DMGL_PARAMS | DMGL_ANSI);
}

#endif
