/* A worker's report is torn only in the last of 600 rounds, when the auditor has been called. */
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    ROUNDS = 600
};

static atomic_int debits, credits;
static sem_t nearly_done;

static void *audit(void *unused) {
    sem_wait(&nearly_done);
    usleep(500);
    int seen = credits;
    if (seen == ROUNDS - 1 && debits != seen && seen == credits)
        abort();
    return unused;
}

int main(void) {
    pthread_t auditor;
    sem_init(&nearly_done, 0, 0);
    pthread_create(&auditor, NULL, audit, NULL);
    for (volatile int round = 1; round <= ROUNDS; round++) {
        if (round == ROUNDS)
            sem_post(&nearly_done);
        debits++;
        credits++; /* window of the race */
    }
    pthread_join(auditor, NULL);
}
