/* All the runs of one `inquest stress`. */
#ifndef INQUEST_STRESS_CAMPAIGN_H
#define INQUEST_STRESS_CAMPAIGN_H

#include "stress/run/run_input.h"
#include "stress/subject.h"

typedef struct stress_options {
    const char *const *argv;
    const char *const *against; /* or NULL */
    uint64_t runs;              /* of each command. With neither limit, until there is an answer */
    double seconds;
    double timeout_seconds; /* or 0, to go by the runs that pass */
    unsigned jobs;
    unsigned cpu_counts[MAX_CPU_COUNTS + 1]; /* ends with 0 */
    const GRegex *match;                     /* or NULL */
    stress_mode mode;
    stall_plan stalls;
    const char *const *shown, *const *only; /* or NULL */
    const char *logs;                       /* or NULL */
    run_input input;
    const char *repeat; /* how a reproducing command starts: our name, and options that matter */
    const volatile sig_atomic_t *cancel;
} stress_options;

typedef struct campaign {
    const stress_options *options;
    subject *subjects[2];
    unsigned subject_count;
    modules *known;
    watchdog *watchdog;
    log_folder logs;
    int64_t start;
    double seconds;
    double excused_seconds; /* of those, the ones that do not count toward the limit */
    GMutex lock;            /* over all but the options */
    GCond job_ended;
    unsigned jobs_at_work;
    GError *error;
} campaign;

campaign *campaign_new(const stress_options *options);
void campaign_free(campaign *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(campaign, campaign_free)

/* `show`, or NULL, is called a few times a second, and may read the campaign. */
bool campaign_run(campaign *self, void (*show)(const campaign *), GError **error);

#endif
