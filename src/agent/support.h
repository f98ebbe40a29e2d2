/* What the agent would take from GLib, if it could depend on more than libc. */
#ifndef INQUEST_AGENT_SUPPORT_H
#define INQUEST_AGENT_SUPPORT_H

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))
#define MILLISECOND UINT64_C(1000000)
#define SECOND (1000 * MILLISECOND)
#define NEVER UINT64_MAX

/* Nanoseconds on the monotonic clock. */
uint64_t now(void);

/* Defines a condition that goes by that clock. pthread_cond_clockwait would need glibc 2.30. */
#define CONDITION(name)                                                                            \
    static pthread_cond_t name;                                                                    \
    __attribute__((constructor)) static void init_##name(void) {                                   \
        condition_init(&name);                                                                     \
    }                                                                                              \
    static pthread_cond_t name
void condition_init(pthread_cond_t *condition);
/* False once the deadline has passed. */
bool wait_until(pthread_cond_t *condition, pthread_mutex_t *mutex, uint64_t deadline);
void sleep_for(uint64_t nanos);

/* Zeroed memory that costs nothing until it is touched. NULL, having failed the recording. */
void *pages_reserve(size_t size);
void pages_clear(void *pages, size_t size);
void pages_release(void *pages, size_t size);

/* A growing array. Adding returns NULL, having failed the recording, if memory is short. */
typedef struct list {
    void *items;
    size_t count, capacity;
} list;

void *list_add(list *items, size_t item_size);
void list_free(list *items);
#define LIST_ADD(items, type) ((type *)list_add(items, sizeof(type)))
/* The item is evaluated only if there is room for it. */
#define LIST_APPEND(items, type, ...)                                                              \
    do {                                                                                           \
        type *appended = LIST_ADD(items, type);                                                    \
        if (appended)                                                                              \
            *appended = (__VA_ARGS__);                                                             \
    } while (0)
#define LIST_AT(list_, type, i) (((type *)(list_)->items)[i])

/* A map from keys other than 0 to values that start as 0. */
typedef struct map {
    struct map_entry {
        uint64_t key, value;
    } * entries;
    size_t count, capacity;
} map;

/* Valid until the next call. If memory is short, it fails the recording and returns a stand-in. */
uint64_t *map_place(map *values, uint64_t key);
uint64_t map_get(const map *values, uint64_t key);
void map_free(map *values);

/* Modified UTF-8 to UTF-8, in place. */
char *to_utf8(char *text);

#endif
