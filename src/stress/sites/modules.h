/* The programs and libraries that runs have loaded, and the sites in them: the instructions before
 * which a thread may be held. Files are read once, and only as far as needed. Thread-safe. */
#ifndef INQUEST_STRESS_SITES_MODULES_H
#define INQUEST_STRESS_SITES_MODULES_H

#include "stress/sites/stalls.h"

typedef struct modules modules;

typedef enum module_kind {
    MODULE_OWN,
    MODULE_SYSTEM, /* installed with the system: a shell, an interpreter, zlib */
    MODULE_JDK,
    MODULE_LOADER,
} module_kind;

typedef struct module {
    const char *name; /* the file's, interned */
    module_kind kind;
    bool has_leak_check; /* LeakSanitizer is linked in */
    bool has_lines;      /* known once its sites have been asked for */
    struct code_member *code;
    struct module_index *index;
} module;

typedef struct site {
    module *owner;
    uint64_t address; /* in the ELF file */
    uint8_t first_byte;
    /* These are set by modules_describe(). Code inlined from a system header has its caller's. */
    const char *function, *file; /* interned, or NULL */
    unsigned line;
} site;

/* Everything lasts until this is freed. */
modules *modules_new(void);
void modules_free(modules *self);

/* NULL, or a sentence that says why there can be no breakpoints. */
const char *modules_problem(void);

/* NULL for the C library and other runtimes, which are left alone, and for what cannot be read. */
module *modules_open(modules *self, const char *path);

/* What to add to the module's addresses, given a mapping of its code. */
bool module_bias(const module *self, uint64_t start, uint64_t end, uint64_t offset, uint64_t *bias);

/* Each of these gives an array of sites, by address, that lasts as long as the module. */

/* Those that are worth a stall. `only` is NULL, or names the modules and source files to keep to,
 * and must be the same in each call. */
const GPtrArray *module_all_sites(module *self, const char *const *only);
/* Those that the stall names. NULL names the one that a loader passes when libraries come or go. */
const GPtrArray *module_sites_of(module *self, const stall *place);

/* One that those above may have given, or NULL. */
site *module_site_at(module *self, uint64_t address);

void modules_describe(site *wanted);
/* Whether the site's line is in a system header, while the program has lines of its own. */
bool site_is_foreign(site *self);
/* Names the site alone, by its line if it has one, so that a rebuilt program has it too. */
void site_name_by_line(site *self, stall *place);

#endif
