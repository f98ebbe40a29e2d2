/*
 * The functions of an ELF program, library, object or archive, for x86-64, aarch64 or riscv64.
 *
 * An object's sections all start at 0, so here each is given an address of its own, as a linker
 * would. Symbols, relocations and DWARF all use those addresses; code_listed_address() undoes it.
 * Everything lasts until the file is closed.
 */
#ifndef INQUEST_BINARY_CODE_FILE_H
#define INQUEST_BINARY_CODE_FILE_H

#include "binary/disassembler.h"

#include <elf.h>
#include <elfutils/libdw.h>
#include <glib.h>
#include <stdbool.h>

/* One that is loaded into memory. */
typedef struct code_section {
    uint64_t address, size;
    const char *name;
    const uint8_t *bytes; /* NULL if the file holds none, as for .bss */
    uint64_t flags;       /* SHF_* */
    uint64_t entry_size;
} code_section;

/* Only the dynamic linker writes to it. */
static inline bool code_section_is_relro(const code_section *self) {
    return g_str_has_prefix(self->name, ".data.rel.ro");
}

static inline bool code_section_is_constant(const code_section *self) {
    return !(self->flags & (SHF_WRITE | SHF_EXECINSTR)) || code_section_is_relro(self);
}

static inline bool code_section_is_got(const code_section *self) {
    return g_str_equal(self->name, ".got") || g_str_equal(self->name, ".got.plt");
}

typedef struct code_symbol {
    const char *name;   /* as the linker spells it */
    const char *source; /* what tells it from its namesakes: a file or a version; or NULL */
    const code_section *section; /* NULL if it is not defined here */
    uint64_t address, size;
    uint8_t type, binding; /* STT_* and STB_* */
} code_symbol;

typedef struct code_relocation {
    uint64_t address;
    uint32_t type;             /* R_* */
    const code_symbol *symbol; /* or NULL */
    int64_t addend;
} code_relocation;

/* One ELF file: the whole of a code_file, or one member of an archive. */
typedef struct code_member {
    const char *name; /* in the archive; else NULL */
    isa set;
    bool is_object;      /* not linked yet */
    bool is_fixed;       /* linked for one address, so its code may hold addresses as numbers */
    bool is_stripped;    /* only exported functions have names */
    char *debug_file;    /* the separate one that is used, or NULL */
    GArray *sections;    /* of code_section, by address */
    GPtrArray *symbols;  /* the defined code_symbol that name something, by address */
    GArray *relocations; /* of code_relocation, by address; if it is linked, the dynamic ones */
    GArray *functions;   /* of code_function, by address */
    struct code_reader *reader;
} code_member;

typedef struct code_function {
    uint64_t address, size;
    const char *name; /* as the linker spells it; NULL if it has no symbol */
    code_member *member;
    const code_symbol *const *symbols; /* all that start here: the one with `name`, then aliases */
    size_t symbol_count;
    const uint8_t *bytes;
    const code_relocation *relocations; /* those within it */
    size_t relocation_count;
    bool is_guessed; /* neither a symbol nor an unwind table gives its bounds: it may be several */
} code_function;

typedef struct code_file {
    char *path;
    bool is_archive;
    GPtrArray *members;   /* of code_member, which are all for one CPU */
    GPtrArray *functions; /* of code_function, member by member */
    GBytes *contents;
} code_file;

/* NULL, with an error that names the file, if it is of another kind or CPU, or damaged.
 * `debug_directory`, or NULL, is searched for a separate debug file before the usual places. */
code_file *code_file_open(const char *path, const char *debug_directory, GError **error);
void code_file_close(code_file *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(code_file, code_file_close)

/* x86-64, aarch64 or riscv64. */
const char *code_cpu_name(const code_member *member);

/* Each of these gives what holds the address, or NULL. */
const code_section *code_section_at(const code_member *member, uint64_t address);
const code_function *code_function_at(const code_member *member, uint64_t address);
const code_symbol *code_symbol_at(const code_member *member, uint64_t address);
/* These too, for the first relocation at the address, and for an offset in a thread's block. */
const code_relocation *code_relocation_at(const code_member *member, uint64_t address);
const code_symbol *code_thread_local_at(const code_member *member, uint64_t offset);

/* How many of the member's symbols or relocations stand before the address. */
size_t code_symbols_before(const code_member *member, uint64_t address);
size_t code_relocations_before(const code_member *member, uint64_t address);

/* NULL unless the file holds that many there. */
const uint8_t *code_bytes_at(const code_member *member, uint64_t address, size_t size);

/* The number of 1 to 8 bytes at an address, with its relocations applied. False if the file does
 * not hold those bytes. */
bool code_linked_number(const code_member *member, uint64_t address, size_t size, uint64_t *number);

/* The relocation of the slot that a PLT stub at this address jumps through, or NULL. */
const code_relocation *code_stub_at(const code_member *member, uint64_t address);

/* The address as objdump lists it: in an object, the offset in its section. */
uint64_t code_listed_address(const code_member *member, uint64_t address);

/* The demangled name, or "sub_1a2b" by its address. The caller frees it. */
char *code_function_title(const code_function *function);

#define CODE_ORDER(a, b) (((a) > (b)) - ((a) < (b)))

/* These are for arrays of addresses, or of anything whose first field is one. */
int code_compare_addresses(const void *a, const void *b);
size_t code_count_below(const GArray *sorted, uint64_t address);
const void *code_last_up_to(const GArray *sorted, uint64_t address); /* or NULL */
uint64_t code_address_after(const GArray *sorted, uint64_t address); /* or UINT64_MAX */

/* What follows reads DWARF when it is first asked for, and is for one thread at a time. */

/* NULL if there is none. */
Dwarf *code_dwarf(code_member *member);

/* The compilation unit that has the address. */
bool code_unit_at(code_member *member, uint64_t address, Dwarf_Die *unit);

typedef struct code_line {
    const char *file; /* NULL if unknown */
    unsigned line;
} code_line;

/* Where code was inlined, this is the innermost line. */
code_line code_line_at(code_member *member, uint64_t address);

#endif
