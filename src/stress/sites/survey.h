/* What a program runs while it has several threads or processes: the places worth a stall. */
#ifndef INQUEST_STRESS_SITES_SURVEY_H
#define INQUEST_STRESS_SITES_SURVEY_H

#include "stress/sites/modules.h"

#include <sys/types.h>

enum {
    SURVEYED_CALLS = 512
};

typedef struct visit {
    site *place;
    pid_t thread;
    bool is_concurrent; /* its process had started a thread or forked by then */
} visit;

typedef struct survey {
    const char *const *only; /* the caller's choice, as for module_all_sites() */
    GHashTable *known;       /* sites to leave out, as earlier surveys have found them; or NULL */
    GArray *visits;          /* a site's first before and after that, in order of time */
    uint32_t calls[SURVEYED_CALLS]; /* how often each system call was made after that */
    bool has_jit;
    bool is_unsure; /* traps went into code without lines, which may be data: trust no failure */
} survey;

#endif
