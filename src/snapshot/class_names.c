#include "snapshot/class_names.h"

#include "input/spelling.h"

#include <string.h>

enum {
    MOST_SUGGESTED = 5,
    SHORTEST_GUESSED = 3, /* characters: anything is near a shorter name */
};

typedef struct candidate {
    const char *name;
    uint64_t objects;
    unsigned distance; /* from what was typed */
} candidate;

enum {
    SAME,
    SAME_ENDING,
    NEAR, /* plus the number of edits */
    FAR = 100
};

static const char *last_part(const char *dotted) {
    const char *dot = strrchr(dotted, '.');
    return dot ? dot + 1 : dotted;
}

static unsigned distance_between(const char *typed, const char *name) {
    if (g_str_equal(typed, name))
        return SAME;
    g_autofree char *want = g_strdelimit(g_strdup(typed), "$/", '.');
    g_autofree char *have = g_strdelimit(g_strdup(name), "$/", '.');
    size_t start = strlen(have) - MIN(strlen(want), strlen(have));
    if (g_str_equal(have + start, want) && (start == 0 || have[start - 1] == '.'))
        return SAME_ENDING;
    g_autofree char *small_want = g_ascii_strdown(last_part(want), -1);
    g_autofree char *small_have = g_ascii_strdown(last_part(have), -1);
    unsigned edits = spelling_distance(small_want, small_have);
    size_t length = strlen(small_want);
    if (length < SHORTEST_GUESSED)
        return edits ? FAR : NEAR;
    unsigned allowed = MIN(length / 4 + 1, 3);
    return edits <= allowed ? NEAR + edits : strstr(small_have, small_want) ? NEAR + 4 : FAR;
}

static int compare_candidates(const void *first, const void *second) {
    const candidate *a = first, *b = second;
    if (a->distance != b->distance)
        return (int)a->distance - (int)b->distance;
    return a->objects != b->objects ? (a->objects < b->objects) - (a->objects > b->objects)
                                    : strcmp(a->name, b->name);
}

static void count_name(GHashTable *counts, const char *name, uint64_t objects) {
    name = snapshot_intern(name);
    objects += GPOINTER_TO_SIZE(g_hash_table_lookup(counts, name));
    g_hash_table_insert(counts, (void *)name, GSIZE_TO_POINTER(objects));
}

/* Every class that the file knows, with its instances now. */
static GHashTable *count_classes(const snapshot *heap) {
    g_autofree uint32_t *by_shape = g_new0(uint32_t, heap->shapes->len);
    for (snapshot_node node = 1; node < heap->node_limit; node++)
        by_shape[heap->shape_of[node]]++;
    GHashTable *counts = g_hash_table_new(NULL, NULL);
    for (guint i = 1; i < heap->shapes->len; i++) {
        const snapshot_shape *shape = &g_array_index(heap->shapes, snapshot_shape, i);
        count_name(counts, shape->class_name, by_shape[i]);
        if (shape->title != shape->class_name)
            count_name(counts, shape->title + strlen("class "), 0);
    }
    for (uint32_t id = 1; heap->trace && id < inq_trace_limits(heap->trace).classes; id++)
        count_name(counts, inq_trace_class(heap->trace, id)->name, 0);
    return counts;
}

static GArray *rank_candidates(const snapshot *heap, const char *typed) {
    g_autoptr(GHashTable) counts = count_classes(heap);
    GArray *ranked = g_array_new(FALSE, FALSE, sizeof(candidate));
    GHashTableIter each;
    void *name, *objects;
    for (g_hash_table_iter_init(&each, counts); g_hash_table_iter_next(&each, &name, &objects);) {
        candidate one = {name, GPOINTER_TO_SIZE(objects), distance_between(typed, name)};
        if (one.distance < FAR)
            g_array_append_val(ranked, one);
    }
    g_array_sort(ranked, compare_candidates);
    return ranked;
}

const char *class_name_resolve(const snapshot *heap, const char *typed, char **problem) {
    const char *prefix = g_str_has_prefix(typed, "class ") ? "class " : "";
    typed += strlen(prefix);
    g_autoptr(GArray) ranked = rank_candidates(heap, typed);
    const candidate *best = (const candidate *)ranked->data;
    bool is_known = ranked->len && best->distance <= SAME_ENDING;
    bool has_rival = ranked->len > 1 && best[1].distance == best->distance &&
                     (best[1].objects || !best->objects);
    if (is_known && !has_rival) {
        g_autofree char *title = g_strconcat(prefix, best->name, NULL);
        return snapshot_intern(title);
    }
    GString *text = g_string_new(NULL);
    g_string_printf(text, is_known ? "several classes are called `%s`" : "there is no class `%s`",
                    typed);
    for (guint i = 0; i < MIN(ranked->len, MOST_SUGGESTED); i++) {
        if (!is_known || best[i].distance == best->distance)
            g_string_append_printf(text, "%s%s", i ? ", " : ": try ", best[i].name);
    }
    if (!ranked->len)
        g_string_append(text, ": `inquest heap --top 0` lists them all");
    *problem = g_string_free(text, FALSE);
    return NULL;
}
