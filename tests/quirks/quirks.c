/* Programs that always pass, unless whoever traces them is careless. `quirks NAME` runs one. */
#include <dlfcn.h>
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

static atomic_long total;
static char **arguments;

static void *add_up(void *unused) {
    for (int i = 0; i < 100; i++)
        total++; /* the hot line */
    return unused;
}

static void in_threads(void *(*work)(void *)) {
    pthread_t threads[3];
    for (int i = 0; i < 3; i++)
        pthread_create(&threads[i], NULL, work, NULL);
    for (int i = 0; i < 3; i++)
        pthread_join(threads[i], NULL);
}

static int count(void) {
    in_threads(add_up);
    return total != 300;
}

static int status_of_child(void) {
    int status = 1;
    return wait(&status) < 0 || status != 0;
}

static void *fork_and_add_up(void *unused) {
    pid_t child = fork();
    add_up(unused);
    if (child == 0)
        _exit(0);
    total += status_of_child();
    return unused;
}

static int fork_in_threads(void) {
    in_threads(fork_and_add_up);
    return total != 300;
}

static int fork_after_deletion(void) {
    char path[4096] = "";
    return readlink("/proc/self/exe", path, sizeof path - 1) < 0 || !strstr(path, "/doomed") ||
           unlink(path) != 0 || fork_in_threads();
}

static int fork_in_secret(void) {
    return prctl(PR_SET_DUMPABLE, 0) != 0 || fork_in_threads();
}

static void *become_true(void *unused) {
    add_up(unused);
    execlp("true", "true", NULL);
    abort();
}

static int exec_in_threads(void) {
    in_threads(become_true);
    return 1;
}

/* Nobody asked for the child's SIGCHLD, so it must not end the wait. */
static int poll_past_a_death(void) {
    if (fork() == 0)
        _exit(usleep(2000));
    struct epoll_event event;
    return epoll_wait(epoll_create1(0), &event, 1, 10) != 0;
}

static void *add_up_slowly(void *unused) {
    for (int i = 0; i < 20; i++)
        total += usleep(100);
    return unused;
}

/* Nor if another thread is the one to take that signal. */
static int poll_beside_threads(void) {
    pthread_t threads[3];
    for (int i = 0; i < 3; i++)
        pthread_create(&threads[i], NULL, add_up_slowly, NULL);
    return poll_past_a_death();
}

static void *add_up_for_ever(void *unused) {
    while (!unused)
        add_up(NULL);
    return unused;
}

static void *vfork_and_add_up(void *unused) {
    pid_t child = vfork(); /* NOLINT(clang-analyzer-security.insecureAPI.vfork) */
    if (child == 0)
        _exit(execlp("true", "true", NULL));
    total += status_of_child();
    return add_up(unused);
}

static int vfork_in_threads(void) {
    in_threads(vfork_and_add_up);
    return total != 300;
}

/* The parent must hear of each stop, and of a death in the midst of the child's traps. */
static int stop_and_kill_child(void) {
    pid_t child = fork();
    if (child == 0)
        in_threads(add_up_for_ever);
    int status = 0;
    for (int i = 0; i < 3; i++) {
        usleep(500);
        if (kill(child, SIGSTOP) || waitpid(child, &status, WUNTRACED) < 0 || !WIFSTOPPED(status) ||
            kill(child, SIGCONT))
            return 1;
    }
    usleep(500);
    return kill(child, SIGKILL) || waitpid(child, &status, 0) < 0 || status != SIGKILL;
}

static void *add_up_and_exit(void *unused) {
    add_up(unused);
    usleep(50000);
    add_up(unused);
    exit(0);
}

/* Then /proc has no memory map under the process's own id. */
static int leave_first(void) {
    pthread_create(&(pthread_t){0}, NULL, add_up_and_exit, NULL);
    pthread_exit(NULL);
}

static atomic_int signals_caught;

static void on_signal(int number) {
    signals_caught += number > 0;
}

static int count_under_signals(void) {
    signal(SIGALRM, on_signal);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 1000}, {0, 100}}, NULL);
    return count();
}

static void *add_up_undisturbed(void *unused) {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    return add_up(unused);
}

static int trap(void) {
    signal(SIGTRAP, on_signal);
    in_threads(add_up_undisturbed);
    raise(SIGTRAP);
    return signals_caught != 1;
}

static int trace_child(void) {
    if (fork() == 0)
        _exit(ptrace(PTRACE_TRACEME, 0, 0, 0) != 0);
    return status_of_child();
}

static int refuse_tracing(void) {
    char text[4096] = "";
    FILE *status = fopen("/proc/self/status", "re");
    return !status || !fread(text, 1, sizeof text - 1, status) || !strstr(text, "TracerPid:\t0\n");
}

static int need_root(void) {
    return geteuid() != 0;
}

/* This one fails, while its other threads are busy. */
static int give_up(void) {
    for (int i = 0; i < 8; i++)
        pthread_create(&(pthread_t){0}, NULL, add_up_for_ever, NULL);
    usleep(2000);
    return 3;
}

/* The rest are not tests of themselves, but run what their arguments name. */

static int load_library(void) {
    count();
    void *library = dlopen(arguments[0], RTLD_NOW);
    return library ? ((int (*)(void))dlsym(library, "main"))() : 2;
}

static int forbid_ptrace(void) {
    struct sock_filter filter[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_ptrace, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog program = {sizeof filter / sizeof *filter, filter};
    return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
           prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) || execvp(arguments[0], arguments);
}

int main(int word_count, char **words) {
    static const struct {
        const char *name;
        int (*run)(void);
    } quirks[] = {
        {"count", count},
        {"fork", fork_in_threads},
        {"vanish", fork_after_deletion},
        {"hide", fork_in_secret},
        {"exec", exec_in_threads},
        {"vfork", vfork_in_threads},
        {"stop", stop_and_kill_child},
        {"leave", leave_first},
        {"fail", give_up},
        {"poll", poll_past_a_death},
        {"crowd", poll_beside_threads},
        {"signals", count_under_signals},
        {"trap", trap},
        {"trace", trace_child},
        {"refuse", refuse_tracing},
        {"root", need_root},
        {"load", load_library},
        {"forbid", forbid_ptrace},
    };
    arguments = words + 2;
    for (size_t i = 0; word_count > 1 && i < sizeof quirks / sizeof *quirks; i++) {
        if (strcmp(words[1], quirks[i].name) == 0)
            return quirks[i].run();
    }
    return 2;
}
