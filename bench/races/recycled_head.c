/* Two threads borrow buffers from a lock-free free list. The swap compares only the head, which
 * may have been taken and put back with another successor (ABA): a buffer is then lent twice. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    BUFFERS = 8,
    INDEX_MASK = 0xff
};
#ifdef FIXED
enum {
    VERSION_STEP = INDEX_MASK + 1
};
#else
enum {
    VERSION_STEP = 0
};
#endif

static struct {
    atomic_uint next;
    atomic_bool is_lent;
} buffers[BUFFERS];
static _Atomic uint64_t head;

static uint64_t head_after(uint64_t seen, unsigned index) {
    return (seen & ~(uint64_t)INDEX_MASK) + VERSION_STEP + index; /* window of the race */
}

static unsigned borrow(void) {
    for (;;) {
        uint64_t seen = head;
        unsigned index = seen & INDEX_MASK;
        uint64_t rest = head_after(seen, buffers[index].next);
        if (!atomic_compare_exchange_strong(&head, &seen, rest)) /* window of the race */
            continue;
        if (atomic_exchange(&buffers[index].is_lent, true))
            abort();
        return index;
    }
}

static void give_back(unsigned index) {
    buffers[index].is_lent = false;
    uint64_t seen;
    do {
        seen = head;
        buffers[index].next = seen & INDEX_MASK;
    } while (!atomic_compare_exchange_strong(&head, &seen, head_after(seen, index)));
}

/* Decodes a request into a second buffer, which the connection keeps. */
static void *receive(void *unused) {
    usleep(1000);
    unsigned raw = borrow();
    borrow();
    give_back(raw);
    return unused;
}

int main(void) {
    for (unsigned i = 0; i < BUFFERS; i++)
        buffers[i].next = i + 1;
    pthread_t receiver;
    pthread_create(&receiver, NULL, receive, NULL);
    unsigned header = borrow();
    unsigned body = borrow();
    pthread_join(receiver, NULL);
    give_back(body);
    give_back(header);
}
