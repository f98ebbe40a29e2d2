/* Finds the part of the JVM that a failure needs. */
#ifndef INQUEST_BISECT_JVM_SEARCH_H
#define INQUEST_BISECT_JVM_SEARCH_H

#include "bisect/jvm/methods.h"

typedef struct vm_result {
    vm_group group;
    vm_switch tried;
    vm_outcome outcome;
} vm_result;

#define RESULT(array, i) (&g_array_index(array, vm_result, i))

/* All that a search has learnt. */
typedef struct vm_results {
    GArray *experiments;  /* of vm_result, in the order of their groups */
    const char *compiler; /* "C2", "C1" or "the JIT", if the failure needs one; else NULL */
    vm_culprits culprits; /* only with a compiler */
    GArray *workarounds;  /* of vm_result, the narrowest first; each has been confirmed */
    bool uses_variable;   /* _JAVA_OPTIONS */
} vm_results;

/* Returns whether it has found one. `directory` is ours to fill. */
bool vm_search(bisect_search *search, const char *const *command, const char *directory,
               report *out);

/* In report.c. */
void vm_report(const vm_survey *jvm, const vm_results *results, bool is_flaky, report *out);

#endif
