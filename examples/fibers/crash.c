/* Prints the stack at a fatal signal. A damaged process should do little, so addr2line, in a
 * process of its own, looks up the names. */
#include "runtime.h"

#include <execinfo.h>
#include <link.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    MOST_FRAMES = 32,
    HANDLER_FRAMES = 2, /* ours, and the kernel's return from it */
    HANDLER_STACK = 64 << 10,
};

extern const char etext; /* the linker's mark at the end of the program's code */
static uintptr_t load_bias;
static char program[4096];

static void say(const char *text) {
    if (write(STDERR_FILENO, text, strlen(text)) < 0)
        return;
}

/* printf is not safe in a handler. */
static char *in_hex(uintptr_t number, char text[static 17]) {
    char *start = text + 16;
    *start = '\0';
    do
        *--start = "0123456789abcdef"[number % 16];
    while (number /= 16);
    return start;
}

static bool print_with_lines(void *const *frames, int count) {
    char addresses[MOST_FRAMES][17];
    char *command[MOST_FRAMES + 4] = {"addr2line", "-fipse", program}, **next = command + 3;
    for (int i = 0; i < count; i++) {
        uintptr_t address = (uintptr_t)frames[i] - (i > 0); /* within the call, not after it */
        if (address >= load_bias && address < (uintptr_t)&etext)
            *next++ = in_hex(address - load_bias, addresses[i]);
    }
    pid_t child = next > command + 3 ? _Fork() : -1;
    if (child == 0) {
        dup2(STDERR_FILENO, STDOUT_FILENO);
        execvp(command[0], command);
        _exit(1);
    }
    int status;
    return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

static void report_crash(int number, siginfo_t *signal, void *context) {
    (void)context;
    void *frames[MOST_FRAMES];
    int count = backtrace(frames, MOST_FRAMES) - HANDLER_FRAMES;
    char address[17];
    say("crash: SIG");
    say(sigabbrev_np(number));
    say(" at address 0x");
    say(in_hex((uintptr_t)signal->si_addr, address));
    say(current_fiber() ? ", in a fiber\n" : ", outside any fiber\n");
    if (!print_with_lines(frames + HANDLER_FRAMES, count))
        backtrace_symbols_fd(frames + HANDLER_FRAMES, count, STDERR_FILENO);
    raise(number); /* which is no longer caught */
}

void prepare_thread_for_crashes(void) {
    static char stacks[WORKERS][HANDLER_STACK];
    static atomic_uint used;
    sigaltstack(&(stack_t){.ss_sp = stacks[used++], .ss_size = HANDLER_STACK}, NULL);
}

static int note_load_bias(struct dl_phdr_info *first, size_t size, void *unused) {
    (void)size, (void)unused;
    load_bias = first->dlpi_addr;
    return 1;
}

void fibers_catch_crashes(void) {
    void *frame;
    backtrace(&frame, 1); /* the first call loads a library, which a handler must not */
    dl_iterate_phdr(note_load_bias, NULL);
    if (readlink("/proc/self/exe", program, sizeof program - 1) < 0)
        program[0] = '\0';
    const struct sigaction action = {.sa_sigaction = report_crash,
                                     .sa_flags =
                                         SA_SIGINFO | SA_ONSTACK | SA_RESETHAND | SA_NODEFER};
    const int fatal[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE};
    for (size_t i = 0; i < sizeof fatal / sizeof *fatal; i++)
        sigaction(fatal[i], &action, NULL);
}
