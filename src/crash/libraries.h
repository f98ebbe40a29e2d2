/* Whose a native library is, by its name and where it was loaded from. */
#ifndef INQUEST_CRASH_LIBRARIES_H
#define INQUEST_CRASH_LIBRARIES_H

#include "crash/log.h"

typedef enum library_role {
    LIBRARY_VM,
    LIBRARY_SYSTEM, /* the C library and its like, which crash on what callers give them */
    LIBRARY_JDK,
    LIBRARY_DRIVER,
    LIBRARY_AGENT,
    LIBRARY_OTHER,
} library_role;

typedef struct library_facts {
    library_role role;
    const char *what, *advice; /* for the well-known ones, else NULL */
} library_facts;

static inline bool library_is_foreign(library_role role) {
    return role >= LIBRARY_DRIVER;
}

library_facts library_named(const crash_log *log, const char *name);

/* Without the random part that a library unpacked from a jar is given. The caller frees it. */
char *library_stable_name(const char *name);

/* The mapping of each library that came neither with the JDK nor with the system, once. */
GPtrArray *libraries_added(const crash_log *log);

/* The mapping of QEMU, Rosetta or the like, or NULL. */
const crash_mapping *library_emulator(const crash_log *log);
/* The mapping of musl, which is Alpine's C library, or NULL. */
const crash_mapping *library_musl(const crash_log *log);

#endif
