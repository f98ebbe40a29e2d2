/* One thread buffers the sizes of its replies, and a timer's signal handler flushes the buffer. If
 * the signal meets a half-made append, the old length comes back and entries are counted twice. */
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/time.h>
#include <unistd.h>

enum {
    REPLIES = 8,
    REPLY_SIZE = 512,
    FLUSH_DELAY_US = 2000
};

static atomic_int pending[REPLIES];
static atomic_int pending_length;
static atomic_int bytes_sent;

static void flush(int signal_number) {
    (void)signal_number;
    for (int i = 0; i < pending_length; i++)
        bytes_sent += pending[i];
    pending_length = 0;
}

static void mask_timer(int how) {
    sigset_t timer;
    sigemptyset(&timer);
    sigaddset(&timer, SIGALRM);
    sigprocmask(how, &timer, NULL);
}

static void append(int size) {
#ifdef FIXED
    mask_timer(SIG_BLOCK);
#endif
    int length = pending_length;
    pending[length] = size;      /* window of the race */
    pending_length = length + 1; /* window of the race */
#ifdef FIXED
    mask_timer(SIG_UNBLOCK);
#endif
    if (length == 0)
        setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = FLUSH_DELAY_US}, NULL);
}

int main(void) {
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = flush}, NULL);
    for (int i = 0; i < REPLIES; i++) {
        usleep(300); /* The next request. */
        append(REPLY_SIZE);
    }
    mask_timer(SIG_BLOCK);
    flush(0);
    if (bytes_sent != REPLIES * REPLY_SIZE) {
        fprintf(stderr, "counted %d bytes of %d\n", bytes_sent, REPLIES * REPLY_SIZE);
        return 1;
    }
}
