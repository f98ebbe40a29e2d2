/* Narrows a failure that needs the JIT to the methods that it compiles. */
#ifndef INQUEST_BISECT_JVM_METHODS_H
#define INQUEST_BISECT_JVM_METHODS_H

#include "bisect/jvm/trials.h"

/* Names as CompileCommand takes them. A list is empty where the search has no answer. */
typedef struct vm_culprits {
    GStrv compiled; /* it fails with only these compiled */
    GStrv inlined;  /* it passes if these are not inlined */
    GStrv excluded; /* it passes if these are not compiled */
} vm_culprits;

vm_culprits vm_find_culprits(const vm_lab *lab);
void vm_culprits_clear(vm_culprits *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(vm_culprits, vm_culprits_clear)

/* "-XX:CompileCommand=VERB,a.B::m" for each, with spaces between. The caller frees it. */
char *vm_command_options(const char *verb, char **methods);

#endif
