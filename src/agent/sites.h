/* Numbers for the methods, lines and store instructions of all the code that the VM has loaded. */
#ifndef INQUEST_AGENT_SITES_H
#define INQUEST_AGENT_SITES_H

#include "classfile/rewrite.h"

#include <java_lang_Inquest.h>

enum {
    APPLICATION_SITE = java_lang_Inquest_APPLICATION_SITE,
    SITE_LIMIT = APPLICATION_SITE,
    METHOD_LIMIT = 1 << 23,
    PROBE_LIMIT = 1 << 24,
};

typedef struct method_entry {
    const char *holder, *name, *descriptor, *file;
    bool is_application;
    frame_shape frame; /* zero unless it reports one */
} method_entry;

typedef struct site_entry {
    uint32_t method, line;
} site_entry;

/* A reference field, as the hooks read it. */
typedef struct slot {
    _Atomic uint32_t field;
    uint32_t site, offset, holder;
} slot;

/* A putfield or putstatic. Which field it means is known only once it runs. */
typedef struct probe {
    const char *owner, *name, *descriptor;
} probe;

/* These only grow, so an entry can be read without a lock. */
extern method_entry *methods;
extern site_entry *sites;
extern probe *probes;
extern slot *probe_slots; /* apart, since the hooks read nothing else of a probe */

static inline const method_entry *method_of_site(uint32_t site) {
    return &methods[sites[site % SITE_LIMIT].method];
}

bool sites_start(void);

/* The one copy of this text, in UTF-8, so that names compare as pointers. */
const char *intern(span text);

uint32_t method_number(span holder, span name, span descriptor, span file, bool is_application);
/* With APPLICATION_SITE set if the method is the application's. */
uint32_t site_number(uint32_t method, uint32_t line);
uint32_t probe_numbers(const field_store *stores, uint32_t count);
void note_early_store(field_store store);
/* The site at which a constructor stores this field before calling its superclass's, or 0. */
uint32_t early_store_site(const char *owner, const char *name, const char *descriptor);

#endif
