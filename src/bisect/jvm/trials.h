/*
 * The user's command with further JVM options. They follow java's own, or else go into
 * _JAVA_OPTIONS, which reaches a JVM through any script. Either way they are read last, and win.
 */
#ifndef INQUEST_BISECT_JVM_TRIALS_H
#define INQUEST_BISECT_JVM_TRIALS_H

#include "bisect/jvm/switches.h"
#include "bisect/search.h"

/* Each JVM announces the options, which is no output of the test's. */
#define VM_CHATTER "^Picked up _JAVA_OPTIONS: .*|^.* VM warning: .*(?:deprecated|Ignoring option).*"
/* What a JVM says when it does not take its options. */
#define VM_REFUSAL "^Error occurred during initialization of VM|^Error: Could not create the Java V"

typedef struct vm_lab {
    bisect_search *search;
    const char *directory; /* for logs and lists, so that no run leaves any where the user works */
    vm_survey *jvm;        /* NULL until it has been surveyed */
    const char *const *command;
    unsigned options_end; /* the word of it that ours go before, or 0 for the variable */
} vm_lab;

/* Where the JVM's options end in a command. 0 unless it is java, and ours would win there. */
unsigned vm_options_end(const char *const *command);

typedef struct vm_experiment {
    const char *label;    /* or NULL, for the options */
    const char *options;  /* or NULL */
    const char *commands; /* lines of a CompileCommandFile, or NULL */
    const char *survey;   /* names a directory for its logs, or is NULL */
    bool is_interpreted;  /* mostly, and so is slow */
} vm_experiment;

void vm_describe(const vm_lab *lab, const vm_experiment *experiment, bisect_trial *trial);

typedef struct vm_outcome {
    bisect_verdict verdict;
    const bisect_evidence *evidence;
} vm_outcome;

/* `judge` is bisect_judge or one of its kin. */
vm_outcome vm_try(const vm_lab *lab, const vm_experiment *experiment,
                  bisect_verdict (*judge)(bisect_search *, bisect_trial *));

/* What the runs of the experiments with this `survey` have logged. */
vm_survey *vm_read_survey(const vm_lab *lab, const char *survey);

/* The fewest of these switches that together cure the failure, as one switch whose options the
 * caller frees. Those are NULL if all together do not. The ones that it used are removed. */
vm_switch vm_find_cure(const vm_lab *lab, GArray *switches);

#endif
