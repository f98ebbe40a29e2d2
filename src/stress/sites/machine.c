#include "stress/sites/machine.h"

#include <errno.h>
#include <glib.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/user.h>

bool machine_is_site(const char *instruction, bool *has_frame_pointer) {
    *has_frame_pointer |= strcmp(instruction, "mov rbp, rsp") == 0;
    const char *operand = strchr(instruction, '[');
    if (!operand)
        return g_str_has_prefix(instruction, "call ");
    /* fs: is the thread's own storage, and a step runs only one round of a rep. */
    return !g_str_has_prefix(instruction, "lea ") && !g_str_has_prefix(instruction, "rep") &&
           !strstr(instruction, "nop ") && !strstr(instruction, "fs:") &&
           !g_str_has_prefix(operand, "[rsp") &&
           !(*has_frame_pointer && g_str_has_prefix(operand, "[rbp"));
}

#ifdef __x86_64__

enum {
    RESTART_UNLESS_HANDLED = 514 /* the kernel's ERESTARTNOHAND */
};

#define REGISTER(name) offsetof(struct user_regs_struct, name)

const isa machine_isa = ISA_X86_64;

uint64_t machine_trap_address(pid_t thread) {
    return ptrace(PTRACE_PEEKUSER, thread, REGISTER(rip), 0) - 1;
}

void machine_go_to(pid_t thread, uint64_t address) {
    ptrace(PTRACE_POKEUSER, thread, REGISTER(rip), address);
}

bool machine_was_interrupted(pid_t thread) {
    return ptrace(PTRACE_PEEKUSER, thread, REGISTER(rax), 0) == -EINTR &&
           ptrace(PTRACE_PEEKUSER, thread, REGISTER(orig_rax), 0) >= 0;
}

void machine_restart_call(pid_t thread) {
    ptrace(PTRACE_POKEUSER, thread, REGISTER(rax), (long)-RESTART_UNLESS_HANDLED);
}

#else

const isa machine_isa = ISA_UNKNOWN;

uint64_t machine_trap_address(G_GNUC_UNUSED pid_t thread) {
    return 0;
}

void machine_go_to(G_GNUC_UNUSED pid_t thread, G_GNUC_UNUSED uint64_t address) {
}

bool machine_was_interrupted(G_GNUC_UNUSED pid_t thread) {
    return false;
}

void machine_restart_call(G_GNUC_UNUSED pid_t thread) {
}

#endif
