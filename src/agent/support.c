#include "agent/support.h"

#include "agent/failure.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>

uint64_t now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (uint64_t)time.tv_sec * SECOND + (uint64_t)time.tv_nsec;
}

static struct timespec timespec_of(uint64_t nanos) {
    return (struct timespec){(time_t)(nanos / SECOND), (long)(nanos % SECOND)};
}

void condition_init(pthread_cond_t *condition) {
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(condition, &attributes);
    pthread_condattr_destroy(&attributes);
}

bool wait_until(pthread_cond_t *condition, pthread_mutex_t *mutex, uint64_t deadline) {
    struct timespec time = timespec_of(deadline);
    return pthread_cond_timedwait(condition, mutex, &time) != ETIMEDOUT;
}

void sleep_for(uint64_t nanos) {
    struct timespec time = timespec_of(nanos);
    nanosleep(&time, NULL);
}

void *pages_reserve(size_t size) {
    void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (pages == MAP_FAILED) {
        fail_for_memory();
        return NULL;
    }
    madvise(pages, size, MADV_NOHUGEPAGE);
    return pages;
}

void pages_clear(void *pages, size_t size) {
    madvise(pages, size, MADV_DONTNEED);
}

void pages_release(void *pages, size_t size) {
    if (pages)
        munmap(pages, size);
}

void *list_add(list *items, size_t item_size) {
    if (items->count == items->capacity) {
        size_t capacity = 2 * items->capacity + 16;
        void *larger = reallocarray(items->items, capacity, item_size);
        if (!larger) {
            fail_for_memory();
            return NULL;
        }
        *items = (list){larger, items->count, capacity};
    }
    return (char *)items->items + item_size * items->count++;
}

void list_free(list *items) {
    free(items->items);
    *items = (list){0};
}

static struct map_entry *entry_of(const map *values, uint64_t key) {
    for (size_t place = (key * UINT64_C(0x9E3779B97F4A7C15)) >> 32;; place++) {
        struct map_entry *entry = &values->entries[place & (values->capacity - 1)];
        if (entry->key == key || entry->key == 0)
            return entry;
    }
}

static bool grow(map *values) {
    map larger = {.count = values->count,
                  .capacity = values->capacity ? 2 * values->capacity : 256};
    larger.entries = calloc(larger.capacity, sizeof *larger.entries);
    if (!larger.entries)
        return false;
    for (size_t i = 0; i < values->capacity; i++) {
        if (values->entries[i].key)
            *entry_of(&larger, values->entries[i].key) = values->entries[i];
    }
    free(values->entries);
    *values = larger;
    return true;
}

uint64_t *map_place(map *values, uint64_t key) {
    if (4 * values->count >= 3 * values->capacity && !grow(values)) {
        static _Thread_local uint64_t stand_in;
        fail_for_memory();
        stand_in = 0;
        return &stand_in;
    }
    struct map_entry *entry = entry_of(values, key);
    values->count += entry->key == 0;
    entry->key = key;
    return &entry->value;
}

uint64_t map_get(const map *values, uint64_t key) {
    return values->capacity ? entry_of(values, key)->value : 0;
}

void map_free(map *values) {
    free(values->entries);
    *values = (map){0};
}

char *to_utf8(char *text) {
    uint8_t *out = (uint8_t *)text;
    for (const uint8_t *in = out; *in;) {
        if (in[0] == 0xed && in[1] >> 4 == 0xa && in[2] && in[3] == 0xed && in[4] >> 4 == 0xb &&
            in[5]) {
            uint32_t point = 0x10000 + ((in[1] & 0xfU) << 16 | (in[2] & 0x3fU) << 10 |
                                        (in[4] & 0xfU) << 6 | (in[5] & 0x3fU));
            *out++ = (uint8_t)(0xf0 | point >> 18);
            for (int shift = 12; shift >= 0; shift -= 6)
                *out++ = (uint8_t)(0x80 | (point >> shift & 0x3f));
            in += 6;
        } else {
            *out++ = *in++;
        }
    }
    *out = 0;
    return text;
}
