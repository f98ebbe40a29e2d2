/* What JVMs say of themselves in the logs of -XX:+LogVMOutput, which a crash or a kill leaves
 * whole. */
#ifndef INQUEST_BISECT_JVM_SURVEY_H
#define INQUEST_BISECT_JVM_SURVEY_H

#include <glib.h>
#include <stdbool.h>

/* What makes a JVM write such a log, once -XX:LogFile says where. */
#define VM_SURVEY_OPTIONS                                                                          \
    "-XX:+UnlockDiagnosticVMOptions -XX:+LogVMOutput -XX:-DisplayVMOutput -XX:+PrintCompilation "  \
    "-XX:+PrintInlining"

typedef struct vm_flag {
    char *value;
    const char *unlock; /* the option that must come before it, or NULL */
} vm_flag;

/* Names to vm_flag, from the output of -XX:+PrintFlagsFinal. */
GHashTable *vm_flags_read(const char *text);

typedef struct vm_method {
    char *name;         /* as CompileCommand takes it: a.B::m, a.B$$Lambda*::run */
    bool by_c1, by_c2;  /* neither, if it was only inlined */
    GPtrArray *callees; /* the vm_method that were inlined into it */
} vm_method;

typedef struct vm_survey {
    /* Of the JVM that started last, since a build tool or a script starts the one that matters. */
    char *home, *version;
    GHashTable *flags;

    /* Of all. */
    bool is_mixed;      /* they are not of one JDK */
    GPtrArray *options; /* those that begin with -XX:, without ours */
    GPtrArray *methods; /* the program's before the JDK's, and C2's before C1's */
    unsigned logs;      /* one for each JVM of each run */
} vm_survey;

/* Reads all files in a directory. `flags` is empty if none is a log. */
vm_survey *vm_survey_read(const char *directory);
void vm_survey_free(vm_survey *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(vm_survey, vm_survey_free)

/* The value of a flag, or NULL if this JVM has none such. */
const char *vm_survey_value(const vm_survey *self, const char *flag);
bool vm_survey_is_on(const vm_survey *self, const char *flag);

bool vm_method_is_jdks(const vm_method *method);

#endif
