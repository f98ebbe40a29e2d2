/* What the parts of code_file.h's implementation share. */
#ifndef INQUEST_BINARY_CODE_READER_H
#define INQUEST_BINARY_CODE_READER_H

#include "binary/code_file.h"

typedef struct code_reader {
    char *name;
    GBytes *contents, *debug_contents, *mini_contents;
    Elf *elf;
    Elf *debug_elf, *mini_elf;     /* a separate debug file and .gnu_debugdata, or NULL */
    const code_section **numbered; /* by their index in the file; NULL if not loaded */
    size_t section_count;
    GPtrArray *tables; /* arrays of code_symbol */
    GPtrArray *thread_locals;

    bool has_sought_dwarf;
    Dwarf *dwarf;
    struct Dwfl *relocator; /* owns an object's `dwarf` */
    void *relocated;        /* the copy of the object that it writes to */
    GArray *unit_ranges;
} code_reader;

/* A file's contents, in private pages that libelf may write to. */
GBytes *code_map_file(const char *path, GError **error);
Elf *code_elf_of(GBytes *contents);

/* `path` is NULL for a member of an archive, which has a `name`. An error names neither. */
code_member *code_member_read(GBytes *contents, const char *path, const char *name,
                              const char *debug_directory, GError **error);
void code_member_free(code_member *self);

/* Sets the error, and returns false. */
G_GNUC_PRINTF(2, 3) bool code_refuse(GError **error, const char *format, ...);

bool code_find_debug_files(code_member *member, const char *path, const char *debug_directory,
                           GError **error);
void code_find_functions(code_member *member);
void code_free_dwarf(code_member *member);

#endif
