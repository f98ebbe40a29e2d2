/* Finds a file's separate debug file, by build id or .gnu_debuglink. Nothing is fetched. */
#ifndef INQUEST_BINARY_DEBUG_FILE_H
#define INQUEST_BINARY_DEBUG_FILE_H

#include <libelf.h>

/* In hex; NULL if it has none. The caller frees it. */
char *debug_build_id(Elf *elf);

/* The path of the one for `elf`, which was read from `path`; or NULL. One from another build is
 * ignored. `directory`, or NULL, is searched before the usual places. The caller frees it. */
char *debug_file_find(Elf *elf, const char *path, const char *directory);

#endif
