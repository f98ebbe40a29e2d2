/* The ways to run a JVM without one of its parts. */
#ifndef INQUEST_BISECT_JVM_SWITCHES_H
#define INQUEST_BISECT_JVM_SWITCHES_H

#include "bisect/jvm/survey.h"

typedef enum vm_group {
    VM_INTERPRETER,
    VM_C1_ONLY,
    VM_C2_ONLY,
    VM_COLLECTORS,
    VM_PARTS, /* each is tried by itself */

    /* These are searched. Each group's options fit into what JDK 8 reads of _JAVA_OPTIONS. */
    VM_JIT_BEHAVIOUR,
    VM_C2_LOOPS,
    VM_C2_OTHERS,
    VM_INTRINSICS,
    VM_JIT_BROADLY,
    VM_COLLECTOR_FEATURES,
    VM_USERS_OPTIONS,
} vm_group;

typedef struct vm_switch {
    const char *name; /* of what it turns off; of a collector, what it turns on. Interned */
    char *options;    /* with spaces between, after any that unlock them */
} vm_switch;

/* Of vm_switch: those that this JVM has and that would change something, the narrowest first. */
GArray *vm_switches_of(const vm_survey *jvm, vm_group group);

/* "G1". NULL if it is none that we know. */
const char *vm_collector_of(const vm_survey *jvm);

/* Options in a row, without repeats. `first` may be NULL, and is freed. */
char *vm_options_join(char *first, const char *second);

#endif
