/* The waiter looks at the flag before it takes the lock, and so may miss the signal. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <unistd.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static atomic_bool is_ready;

static void *prepare(void *unused) {
    usleep(1000);
    pthread_mutex_lock(&lock);
    is_ready = true;
    pthread_cond_signal(&changed);
    pthread_mutex_unlock(&lock);
    return unused;
}

int main(void) {
    pthread_t preparer;
    pthread_create(&preparer, NULL, prepare, NULL);
#ifdef FIXED
    pthread_mutex_lock(&lock);
    while (!is_ready)
        pthread_cond_wait(&changed, &lock);
    pthread_mutex_unlock(&lock);
#else
    if (!is_ready) {
        pthread_mutex_lock(&lock); /* window of the race */
        pthread_cond_wait(&changed, &lock);
        pthread_mutex_unlock(&lock);
    }
#endif
    pthread_join(preparer, NULL);
}
