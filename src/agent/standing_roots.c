#include "agent/standing_roots.h"

#include "agent/classes.h"

#include <stdlib.h>

/* Each root is its kind above its id. The standing ones are sorted. */
static list standing, noted;

static void add(list *roots, uint64_t root) {
    LIST_APPEND(roots, uint64_t, root);
}

void standing_roots_note(inq_root_kind kind, uint32_t id) {
    /* A system class is a root of the boot loader, which the writer adds as the class loads. */
    if (kind == INQ_ROOT_JNI_GLOBAL || kind == INQ_ROOT_MONITOR || kind == INQ_ROOT_VM)
        add(&noted, (uint64_t)kind << 32 | id);
}

static int in_order(const void *a, const void *b) {
    return (*(const uint64_t *)a > *(const uint64_t *)b) -
           (*(const uint64_t *)a < *(const uint64_t *)b);
}

static uint64_t root_at(const list *roots, size_t i) {
    return i < roots->count ? LIST_AT(roots, uint64_t, i) : UINT64_MAX;
}

static void emit(lane *own, inq_kind kind, uint64_t root) {
    lane_emit(own, &(inq_event){.kind = kind, .root_kind = root >> 32, .object = (uint32_t)root});
}

void standing_roots_compare(lane *own, uint32_t kinds) {
    for (size_t i = 0; i < standing.count; i++) {
        if (!(kinds >> (root_at(&standing, i) >> 32) & 1))
            add(&noted, root_at(&standing, i));
    }
    if (noted.count)
        qsort(noted.items, noted.count, sizeof(uint64_t), in_order);
    for (size_t old = 0, new = 0; old < standing.count || new < noted.count;) {
        uint64_t before = root_at(&standing, old);
        uint64_t after = root_at(&noted, new);
        if (before != after)
            emit(own, before < after ? INQ_ROOT_DELETE : INQ_ROOT_ADD,
                 before < after ? before : after);
        old += before <= after;
        new += after <= before;
    }
    list_free(&standing);
    standing = noted;
    noted = (list){0};
}

void standing_roots_forget(void) {
    list_free(&standing);
}

void standing_roots_each(void (*keep)(void *data, uint32_t id), void *data) {
    for (size_t i = 0; i < standing.count; i++)
        keep(data, (uint32_t)root_at(&standing, i));
    for (uint32_t id = classes_count(); id > 0; id--) {
        keep(data, classes[id].mirror_id);
        keep(data, classes[id].loader_id);
    }
}
