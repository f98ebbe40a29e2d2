#include "agent/sites.h"

#include "agent/failure.h"
#include "agent/support.h"

#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

method_entry *methods;
site_entry *sites;
probe *probes;
slot *probe_slots;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static map texts, method_numbers, site_numbers, early_sites;
static uint32_t method_count, site_count, probe_count;

bool sites_start(void) {
    methods = pages_reserve(METHOD_LIMIT * sizeof *methods);
    sites = pages_reserve(SITE_LIMIT * sizeof *sites);
    probes = pages_reserve(PROBE_LIMIT * sizeof *probes);
    probe_slots = pages_reserve(PROBE_LIMIT * sizeof *probe_slots);
    return !failure();
}

/* 64 bits stand for the whole: a collision is far less likely than a fault in the hardware. */
static uint64_t key_of(const void *bytes, size_t size) {
    return XXH3_64bits(bytes, size) | 1;
}

static const char *intern_locked(span text) {
    uint64_t *known = map_place(&texts, key_of(text.bytes, text.size));
    char *copy = *known ? NULL : strndup((const char *)text.bytes, text.size);
    if (copy)
        *known = (uintptr_t)to_utf8(copy);
    if (!*known)
        fail_for_memory();
    return *known ? (const char *)(uintptr_t)*known : "?";
}

const char *intern(span text) {
    pthread_mutex_lock(&lock);
    const char *copy = intern_locked(text);
    pthread_mutex_unlock(&lock);
    return copy;
}

/* Once a table is full, everything shares its entry 0. */
static uint32_t next_number(uint32_t *count, uint32_t limit, const char *things) {
    if (*count + 1 < limit)
        return ++*count;
    fail("the program has loaded more than %u %s", limit, things);
    return 0;
}

uint32_t method_number(span holder, span name, span descriptor, span file, bool is_application) {
    pthread_mutex_lock(&lock);
    const char *names[] = {intern_locked(holder), intern_locked(name), intern_locked(descriptor),
                           intern_locked(file)};
    uint64_t *known = map_place(&method_numbers, key_of(names, sizeof names));
    if (!*known) {
        *known = next_number(&method_count, METHOD_LIMIT, "methods");
        methods[*known] = (method_entry){names[0], names[1], names[2], names[3],
                                         .is_application = is_application};
    }
    uint32_t number = (uint32_t)*known;
    pthread_mutex_unlock(&lock);
    return number;
}

uint32_t site_number(uint32_t method, uint32_t line) {
    pthread_mutex_lock(&lock);
    uint64_t *known = map_place(&site_numbers, (uint64_t)(method + 1) << 16 | line);
    if (!*known) {
        *known = next_number(&site_count, SITE_LIMIT, "lines");
        sites[*known] = (site_entry){method, line};
    }
    uint32_t number = (uint32_t)*known;
    pthread_mutex_unlock(&lock);
    return number | (methods[method].is_application ? APPLICATION_SITE : 0);
}

static probe probe_of(member field) {
    return (probe){intern_locked(field.owner), intern_locked(field.name),
                   intern_locked(field.descriptor)};
}

uint32_t probe_numbers(const field_store *stores, uint32_t count) {
    pthread_mutex_lock(&lock);
    uint32_t number = 0;
    for (uint32_t i = 0; i < count; i++) {
        number = next_number(&probe_count, PROBE_LIMIT, "store instructions");
        probes[number] = probe_of(stores[i].field);
        probe_slots[number].site = stores[i].site;
    }
    pthread_mutex_unlock(&lock);
    return number ? number + 1 - count : 0;
}

void note_early_store(field_store store) {
    pthread_mutex_lock(&lock);
    probe names = probe_of(store.field);
    uint64_t *known = map_place(&early_sites, key_of(&names, sizeof names));
    *known = *known ? *known : store.site;
    pthread_mutex_unlock(&lock);
}

uint32_t early_store_site(const char *owner, const char *name, const char *descriptor) {
    probe names = {owner, name, descriptor};
    pthread_mutex_lock(&lock);
    uint32_t site = (uint32_t)map_get(&early_sites, key_of(&names, sizeof names));
    pthread_mutex_unlock(&lock);
    return site;
}
