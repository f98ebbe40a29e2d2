/* All that stalls need to know of the CPU. Only x86-64 has breakpoints so far. */
#ifndef INQUEST_STRESS_SITES_MACHINE_H
#define INQUEST_STRESS_SITES_MACHINE_H

#include "binary/disassembler.h"

#include <stdbool.h>
#include <sys/types.h>

enum {
    MACHINE_TRAP = 0xcc
};

/* ISA_UNKNOWN where there are no breakpoints. */
extern const isa machine_isa;

/* Whether to stall before this instruction: a call, or one that touches memory off the stack. Give
 * a function's instructions in order, with a `has_frame_pointer` that starts as false. */
bool machine_is_site(const char *instruction, bool *has_frame_pointer);

/* These take a thread in a ptrace stop. */

/* The address of the trap that it has just run, if it has. */
uint64_t machine_trap_address(pid_t thread);
void machine_go_to(pid_t thread, uint64_t address);
/* Whether a signal has made its system call fail with EINTR. */
bool machine_was_interrupted(pid_t thread);
void machine_restart_call(pid_t thread);

#endif
