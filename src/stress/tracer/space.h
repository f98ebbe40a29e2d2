/* The code that one traced process has mapped, and the traps in it. */
#ifndef INQUEST_STRESS_TRACER_SPACE_H
#define INQUEST_STRESS_TRACER_SPACE_H

#include "stress/sites/modules.h"

#include <sys/types.h>

typedef struct mapped_module {
    module *code;
    uint64_t start, end, bias;
} mapped_module;

typedef struct space {
    int memory;          /* /proc/PID/mem */
    GArray *mapped;      /* of mapped_module */
    bool has_jit;        /* some code is in no file */
    bool has_leak_check; /* LeakSanitizer is in it */
} space;

space *space_new(void);
void space_free(space *self);

/* Reads what the process of this stopped thread has mapped now. */
void space_scan(space *self, pid_t thread, modules *known);

/* NULL if there is none at the address. */
site *space_site_at(const space *self, uint64_t address);

/* Plants traps, except where the code is not as in the file. */
void space_plant(const space *self, const mapped_module *in, site *const *sites, size_t count);
void space_write(const space *self, uint64_t address, uint8_t byte);

#endif
