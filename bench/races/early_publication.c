/* A table is published one store before its rows are. */
#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

typedef struct table {
    int *_Atomic rows;
} table;

static int rows[1];
static table only;
static table *_Atomic published;

static void *look_up(void *unused) {
    usleep(1000);
    table *seen = published;
    if (seen)
        seen->rows[0]++;
    return unused;
}

int main(void) {
    pthread_t reader;
    pthread_create(&reader, NULL, look_up, NULL);
    published = &only;
    only.rows = rows; /* window of the race */
    pthread_join(reader, NULL);
}
