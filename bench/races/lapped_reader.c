/* A monitor samples the newest entry of a ring of traffic totals. It checks the entry's number
 * before it copies but not after, so a writer that comes round the ring tears the copy. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <unistd.h>

enum {
    SLOTS = 8,
    ENTRIES = 24,
    SAMPLES = 4,
    PACKET_SIZE = 1500,
    BEING_WRITTEN = -1
};

typedef struct {
    atomic_long number, packets, bytes;
} Entry;

typedef struct {
    long packets, bytes;
} Totals;

static Entry ring[SLOTS];
static atomic_long newest;

static void *record(void *unused) {
    for (long number = 1; number <= ENTRIES; number++) {
        usleep(100);
        Entry *entry = &ring[number % SLOTS];
        entry->number = BEING_WRITTEN;
        entry->packets = number;
        entry->bytes = number * PACKET_SIZE;
        entry->number = number;
        newest = number;
    }
    return unused;
}

static bool sample(Totals *totals) {
    long number = newest;
    Entry *entry = &ring[number % SLOTS];
    if (entry->number != number)
        return false;
    totals->packets = entry->packets;
    totals->bytes = entry->bytes; /* window of the race */
#ifdef FIXED
    return entry->number == number;
#else
    return true;
#endif
}

int main(void) {
    pthread_t recorder;
    pthread_create(&recorder, NULL, record, NULL);
    for (int i = 0; i < SAMPLES; i++) {
        usleep(500);
        Totals totals;
        if (sample(&totals) && totals.bytes != totals.packets * PACKET_SIZE) {
            fprintf(stderr, "%ld bytes in %ld packets\n", totals.bytes, totals.packets);
            return 1;
        }
    }
    pthread_join(recorder, NULL);
}
