/* A store journals its writes, and a checkpoint locks the table and then the journal. A write that
 * finds the journal full takes the two locks in the other order, and may deadlock with it. */
#include <pthread.h>
#include <unistd.h>

enum {
    KEYS = 16,
    JOURNAL_SIZE = 48,
    WRITES = 64
};

static pthread_mutex_t table_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t journal_lock = PTHREAD_MUTEX_INITIALIZER;
static int counts[KEYS];
static int journal[JOURNAL_SIZE];
static int journal_length;

static void apply_journal(void) {
    while (journal_length > 0)
        counts[journal[--journal_length]]++;
}

static void checkpoint(void) {
    pthread_mutex_lock(&table_lock);
    pthread_mutex_lock(&journal_lock);
    apply_journal();
    pthread_mutex_unlock(&journal_lock);
    pthread_mutex_unlock(&table_lock);
}

static void increment(int key) {
    pthread_mutex_lock(&journal_lock);
    if (journal_length == JOURNAL_SIZE) { /* window of the race */
#ifdef FIXED
        pthread_mutex_unlock(&journal_lock);
        checkpoint();
        pthread_mutex_lock(&journal_lock);
#else
        pthread_mutex_lock(&table_lock); /* window of the race */
        apply_journal();
        pthread_mutex_unlock(&table_lock);
#endif
    }
    journal[journal_length++] = key;     /* window of the race */
    pthread_mutex_unlock(&journal_lock); /* window of the race */
}

static void *checkpoint_later(void *unused) {
    usleep(1500);
    checkpoint();
    return unused;
}

int main(void) {
    pthread_t checkpointer;
    pthread_create(&checkpointer, NULL, checkpoint_later, NULL);
    for (int i = 0; i < WRITES; i++)
        increment(i % KEYS);
    pthread_join(checkpointer, NULL);
    checkpoint();
    return counts[0] != WRITES / KEYS;
}
