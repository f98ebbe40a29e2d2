/* An oracle for asmdiff that shares no code with it: it compares the text of `objdump -d`. */
#ifndef TESTS_SUPPORT_OBJDUMP_H
#define TESTS_SUPPORT_OBJDUMP_H

#include <stdbool.h>

/* Aborts unless the two agree on which functions of either linked file have no equal in the other,
 * and returns how many the second has. Operands can be compared only in position-independent x86
 * code. `cpu` starts the name of its objdump. */
unsigned assert_agrees_with_objdump(const char *cpu, const char *before, const char *after,
                                    bool with_operands);

#endif
