#include "process/foreground.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    CANNOT_EXECUTE = 126,
    NOT_FOUND = 127,
    SIGNALLED = 128
};

/* What our caller set up, which the command must inherit. */
typedef struct signal_state {
    sigset_t mask;
    struct sigaction on_child;
} signal_state;

static sigset_t awaited_signals(void) {
    static const int signals[] = {SIGCHLD, SIGHUP,  SIGINT,  SIGQUIT, SIGTERM,
                                  SIGUSR1, SIGUSR2, SIGALRM, SIGWINCH};
    sigset_t set;
    sigemptyset(&set);
    for (size_t i = 0; i < G_N_ELEMENTS(signals); i++)
        sigaddset(&set, signals[i]);
    return set;
}

static void restore_signals(const signal_state *state) {
    sigaction(SIGCHLD, &state->on_child, NULL);
    sigprocmask(SIG_SETMASK, &state->mask, NULL);
}

/* Returns the child, or -1 with errno set. g_spawn would undo nohup: it resets ignored signals. */
static pid_t start(char **command, char **environment, const signal_state *inherited) {
    int failure_pipe[2];
    if (pipe2(failure_pipe, O_CLOEXEC) != 0)
        return -1;
    pid_t parent = getpid();
    pid_t child = fork();
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        restore_signals(inherited);
        if (getppid() == parent)
            execvpe(command[0], command, environment);
        _exit(write(failure_pipe[1], &errno, sizeof errno) < 0 ? CANNOT_EXECUTE : NOT_FOUND);
    }
    int failure = errno;
    close(failure_pipe[1]);
    if (child > 0 && read(failure_pipe[0], &failure, sizeof failure) > 0) {
        waitpid(child, NULL, 0);
        child = -1;
    }
    close(failure_pipe[0]);
    errno = failure;
    return child;
}

/* A terminal signals its whole foreground group, but tells only the session leader of a hang-up. */
static bool child_has_it_too(const siginfo_t *signal, pid_t child) {
    if (signal->si_code == SI_KERNEL)
        return signal->si_signo != SIGALRM &&
               !(signal->si_signo == SIGHUP && getsid(0) == getpid());
    return signal->si_pid == child;
}

static int forward_until_exit(pid_t child, const sigset_t *awaited) {
    int wait_status = 0;
    while (waitpid(child, &wait_status, WNOHANG) == 0) {
        siginfo_t signal;
        if (sigwaitinfo(awaited, &signal) > 0 && signal.si_signo != SIGCHLD &&
            !child_has_it_too(&signal, child))
            kill(child, signal.si_signo);
    }
    /* One that came with the child's last breath must not end us in a different way. */
    while (sigtimedwait(awaited, NULL, &(struct timespec){0}) > 0) {
    }
    return wait_status;
}

bool foreground_run(char **command, char **environment, int *wait_status, GError **error) {
    sigset_t awaited = awaited_signals();
    signal_state inherited;
    sigprocmask(SIG_BLOCK, &awaited, &inherited.mask);
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &inherited.on_child);

    pid_t child = start(command, environment, &inherited);
    if (child > 0)
        *wait_status = forward_until_exit(child, &awaited);
    else
        g_set_error(error, G_FILE_ERROR, g_file_error_from_errno(errno), "cannot run %s: %s",
                    command[0], g_strerror(errno));
    restore_signals(&inherited);
    return child > 0;
}

int foreground_end_alike(int wait_status) {
    if (!WIFSIGNALED(wait_status))
        return WEXITSTATUS(wait_status);
    int fatal = WTERMSIG(wait_status);
    prctl(PR_SET_DUMPABLE, 0); /* our core would overwrite the one that matters */
    sigset_t none;
    sigemptyset(&none);
    sigaction(fatal, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    sigprocmask(SIG_SETMASK, &none, NULL);
    raise(fatal);
    return SIGNALLED + fatal; /* process 1 of a container survives its own signals */
}

int foreground_failure_status(const GError *error) {
    return g_error_matches(error, G_FILE_ERROR, G_FILE_ERROR_NOENT) ? NOT_FOUND : CANNOT_EXECUTE;
}
