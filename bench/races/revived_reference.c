/* Two threads share a cached, reference-counted connection. The last user drops the count before
 * it locks the cache, so a look-up can revive the connection from zero, and it is closed twice. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <unistd.h>

typedef struct {
    atomic_int references;
    bool is_open;
} Connection;

static pthread_mutex_t cache_lock = PTHREAD_MUTEX_INITIALIZER;
static Connection connections[2];
static int connections_made;
static Connection *cached;

static Connection *acquire(void) {
    pthread_mutex_lock(&cache_lock);
    if (!cached) { /* window of the race */
        cached = &connections[connections_made++];
        cached->is_open = true;
    }
    Connection *connection = cached; /* window of the race */
    connection->references++;        /* window of the race */
    pthread_mutex_unlock(&cache_lock);
    return connection;
}

static void evict(Connection *connection) {
    if (!connection->is_open)
        abort();
    connection->is_open = false;
    cached = NULL;
}

static void release(Connection *connection) {
#ifdef FIXED
    pthread_mutex_lock(&cache_lock);
    if (--connection->references == 0)
        evict(connection);
    pthread_mutex_unlock(&cache_lock);
#else
    if (--connection->references == 0) {
        pthread_mutex_lock(&cache_lock); /* window of the race */
        evict(connection);
        pthread_mutex_unlock(&cache_lock);
    }
#endif
}

static void query(void) {
    Connection *connection = acquire();
    usleep(200); /* The server's answer. */
    release(connection);
}

static void *check_health(void *unused) {
    usleep(2000);
    query();
    return unused;
}

int main(void) {
    pthread_t checker;
    pthread_create(&checker, NULL, check_health, NULL);
    query();
    pthread_join(checker, NULL);
}
