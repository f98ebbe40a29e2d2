/*
 * Why the JIT is not making the program fast. Errors and warnings are faults. The rest are hints:
 * every real program has calls that are not inlined, and is healthy for all that.
 */
#ifndef INQUEST_JIT_DIAGNOSIS_H
#define INQUEST_JIT_DIAGNOSIS_H

#include "jit/view.h"

/* Ends with NULL. */
extern const char *const jit_finding_kinds[];

typedef struct jit_diagnosis {
    jit_view *view;
    bool is_compared;
    bool only_watched;            /* leave out findings about other methods */
    struct jit_diagnosis *before; /* leave out hints, and what this run had too; or NULL */

    unsigned faults, hints;
    GHashTable *found;  /* of jit_found, by kind and stable name, if `is_compared` */
    GPtrArray *methods; /* of the findings that are shown */

    /* Private. */
    report *discarded;
    GHashTable *shown, *left_out; /* counts, by kind */
} jit_diagnosis;

typedef struct jit_found {
    report_severity severity;
    uint64_t weight;
    const char *title;
} jit_found;

jit_diagnosis jit_diagnosis_new(jit_view *view);
void jit_diagnosis_clear(jit_diagnosis *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(jit_diagnosis, jit_diagnosis_clear)

/* Adds the findings to the view's report, the most telling first. */
void jit_diagnose(jit_diagnosis *self);

/* The rest is for the find_*.c files. */

typedef struct jit_subject {
    report_severity severity;
    const char *kind;
    const jit_method *method; /* or NULL */
    uint64_t weight;          /* how bad it is, beside the same finding in another run */
} jit_subject;

/* Add the worst of a kind first. A finding that is not to be shown goes to a report that is not. */
report_finding *jit_add_finding(jit_diagnosis *self, jit_subject subject, const char *title_format,
                                ...) G_GNUC_PRINTF(3, 4);
/* Adds `bci` and `line` to its JSON. */
void jit_add_place(jit_diagnosis *self, report_finding *finding, jit_place place);
/* Advises `--method`. */
void jit_suggest_method(jit_diagnosis *self, report_finding *finding, const jit_method *method);

void jit_find_storms(jit_diagnosis *self);
void jit_find_hot_throws(jit_diagnosis *self);
void jit_find_recompiles(jit_diagnosis *self);
void jit_find_tier_trouble(jit_diagnosis *self);
void jit_find_cache_trouble(jit_diagnosis *self);
void jit_find_delays(jit_diagnosis *self);
void jit_find_costly_calls(jit_diagnosis *self);

enum {
    JIT_HOT_CALLS = 5000 /* Tier4InvocationThreshold: what made the caller worth C2's while */
};

#endif
