/* Hangs or dies in the way that its argument names. Tests find lines by the comments on them. */
#include "library.h"

#include <assert.h>
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static struct account {
    long balance;
    pthread_mutex_t lock;
} accounts[2] = {{70, PTHREAD_MUTEX_INITIALIZER}, {30, PTHREAD_MUTEX_INITIALIZER}};

static pthread_mutex_t mailbox_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t has_mail = PTHREAD_COND_INITIALIZER;
static pthread_rwlock_t catalog_lock = PTHREAD_RWLOCK_INITIALIZER;
static pthread_barrier_t meeting;
static sem_t never;
static volatile int letters;

static pthread_t start(void *(*body)(void *)) {
    pthread_t thread;
    pthread_create(&thread, NULL, body, NULL);
    return thread;
}

static void *debit(void *unused) {
    pthread_mutex_lock(&accounts[0].lock);
    pthread_barrier_wait(&meeting);
    pthread_mutex_lock(&accounts[1].lock); /* debit waits */
    return unused;
}

static void *credit(void *unused) {
    pthread_mutex_lock(&accounts[1].lock);
    pthread_barrier_wait(&meeting);
    pthread_mutex_lock(&accounts[0].lock); /* credit waits */
    return unused;
}

static void deadlock(void) {
    start(debit);
    pthread_join(start(credit), NULL);
}

static void inheriting_deadlock(void) {
    pthread_mutexattr_t kind;
    pthread_mutexattr_init(&kind);
    pthread_mutexattr_setprotocol(&kind, PTHREAD_PRIO_INHERIT);
    pthread_mutex_init(&accounts[0].lock, &kind);
    deadlock();
}

static void *read_mail(void *unused) {
    pthread_mutex_lock(&mailbox_lock);
    pthread_cond_wait(&has_mail, &mailbox_lock); /* never checks for letters */
    return unused;
}

static void lost_wake_up(void) {
    letters = 7;
    pthread_cond_broadcast(&has_mail);
    for (int i = 0; i < 4; i++)
        start(read_mail);
    pthread_exit(NULL);
}

static void *take_mailbox(void *unused) {
    pthread_mutex_lock(&mailbox_lock); /* takes it */
    return unused;
}

static void abandoned(void) {
    pthread_join(start(take_mailbox), NULL);
    take_mailbox(NULL);
}

static void relock(void) {
    pthread_mutex_t on_stack = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&on_stack);
    pthread_mutex_lock(&on_stack); /* again */
}

static void *read_catalog(void *unused) {
    pthread_rwlock_rdlock(&catalog_lock); /* reads it */
    return unused;
}

static void join_reader(void) {
    pthread_rwlock_wrlock(&catalog_lock);
    pthread_join(start(read_catalog), NULL); /* joins */
}

static void spin(void) {
    puts("spinning");
    fflush(stdout);
    while (!letters)
        library_read((const int[]){0, 0, 0});
}

/* These look stuck, but something could still wake them. */

static void *nap(void *unused) {
    sleep(600);
    return unused;
}

static void join_sleeper(void) {
    pthread_join(start(nap), NULL);
}

static void *read_pipe(void *unused) {
    int ends[2];
    char byte;
    return pipe(ends) == 0 && read(ends[0], &byte, 1) ? unused : NULL;
}

static void join_pipe(void) {
    pthread_join(start(read_pipe), NULL);
}

static void timed_wait(void) {
    sem_timedwait(&never, &(struct timespec){.tv_sec = time(NULL) + 600});
}

static void post(int number) {
    (void)number;
    sem_post(&never);
}

static void await_alarm(void) {
    signal(SIGALRM, post);
    alarm(600);
    sem_wait(&never);
}

static void await_timer(void) {
    timer_t timer;
    signal(SIGUSR1, post);
    timer_create(CLOCK_MONOTONIC, &(struct sigevent){.sigev_signo = SIGUSR1}, &timer);
    timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_sec = 600}, NULL);
    sem_wait(&never);
}

static void await_shared(void) {
    sem_t *shared =
        mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    sem_init(shared, 1, 0);
    sem_wait(shared);
}

static void await_signal(void) {
    pause();
}

static void await_child(void) {
    if (fork() == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        nap(NULL);
    }
    sem_wait(&never);
}

/* And these die. */

static void crash_in_library(void) {
    start(read_mail);
    int unlucky = 13;
    letters = library_read(NULL) + unlucky; /* calls the library */
}

static void give_up(int number) {
    (void)number;
    abort();
}

static void caught_crash(void) {
    sigaction(SIGSEGV, &(struct sigaction){.sa_handler = give_up, .sa_flags = SA_SIGINFO}, NULL);
    crash_in_library();
}

static void check_letters(void) {
    assert(letters > 0); /* asserts */
}

static void failed_assertion(void) {
    check_letters(); /* checks */
}

static void pong(void);

static void ping(void) {
    if (!letters)
        pong();
}

static void pong(void) {
    if (!letters)
        ping();
}

static void killed(void) {
    if (fork() == 0)
        _exit(kill(getppid(), SIGTERM));
    spin();
}

/* As a container's runtime does. */
static int run_without_ptrace(char **command) {
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_ptrace, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
    struct sock_fprog filter = {sizeof rules / sizeof *rules, rules};
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
        prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0)
        execv(command[0], command);
    return 2;
}

int main(int count, char **arguments) {
    static const struct {
        const char *name;
        void (*happen)(void);
    } mishaps[] = {
#define MISHAP(name) {#name, name}
        MISHAP(deadlock),     MISHAP(inheriting_deadlock),
        MISHAP(lost_wake_up), MISHAP(abandoned),
        MISHAP(relock),       MISHAP(join_reader),
        MISHAP(spin),         MISHAP(join_sleeper),
        MISHAP(join_pipe),    MISHAP(timed_wait),
        MISHAP(await_alarm),  MISHAP(await_timer),
        MISHAP(await_shared), MISHAP(await_signal),
        MISHAP(await_child),  MISHAP(crash_in_library),
        MISHAP(caught_crash), MISHAP(failed_assertion),
        MISHAP(ping),         MISHAP(killed),
    };
    if (count > 2 && strcmp(arguments[1], "without_ptrace") == 0)
        return run_without_ptrace(arguments + 2);
    pthread_barrier_init(&meeting, NULL, 2);
    sem_init(&never, 0, 0);
    for (size_t i = 0; count == 2 && i < sizeof mishaps / sizeof *mishaps; i++) {
        if (strcmp(arguments[1], mishaps[i].name) == 0)
            mishaps[i].happen();
    }
    return 2;
}
