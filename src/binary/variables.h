/* Names for the addresses of global and static data. */
#ifndef INQUEST_BINARY_VARIABLES_H
#define INQUEST_BINARY_VARIABLES_H

#include "binary/symbols.h"

/* `accounts[1].lock`, or without debug information `accounts+48`. It does not go into the types of
 * system headers, such as a mutex. NULL if no variable is there. The caller frees it. */
char *variable_at(const image *process, symbols *names, uint64_t address);

#endif
