#include "bisect/builder/private.h"

#include <string.h>

/* The successful steps by part: compilations under their source's path and under their variant. */
static GHashTable *index_steps(const GPtrArray *steps) {
    GHashTable *index =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    for (guint i = 0; i < steps->len; i++) {
        build_step *step = steps->pdata[i];
        bool compiles = step->kind == STEP_COMPILE;
        g_autofree char *path = compiles ? compile_job_path(&step->job) : NULL;
        g_autofree char *variant = compiles ? compile_job_variant(&step->job) : NULL;
        const char *name = compiles ? path : step->kind == STEP_LINK ? PART_LINKS : PART_OTHERS;
        for (const char *const *key = WORD_LIST(name, variant); *key && step->succeeded; key++) {
            if (!g_hash_table_contains(index, *key))
                g_hash_table_insert(index, g_strdup(*key), g_ptr_array_new());
            g_ptr_array_add(g_hash_table_lookup(index, *key), step);
        }
    }
    return index;
}

static bool writes(const GPtrArray *steps, const char *output) {
    for (guint i = 0; steps && i < steps->len; i++) {
        if (g_str_equal(((const build_step *)steps->pdata[i])->output, output))
            return true;
    }
    return false;
}

static void free_part(void *memory) {
    build_part *part = memory;
    g_free(part->name);
    g_free(part->title);
    g_ptr_array_unref(part->outputs);
    g_free(part->in_place);
    g_free(part);
}

static build_part *add_part(builder *self, GHashTable *const indexes[2], step_kind kind,
                            const char *name, const char *title) {
    const GPtrArray *good = g_hash_table_lookup(indexes[SIDE_GOOD], name);
    const GPtrArray *bad = g_hash_table_lookup(indexes[SIDE_BAD], name);
    build_part *part = g_new(build_part, 1);
    *part = (build_part){kind, g_strdup(name), g_strdup(title), .is_used = good && bad,
                         .outputs = g_ptr_array_new()};
    for (guint i = 0; bad && i < bad->len; i++) {
        const build_step *step = bad->pdata[i];
        bool lasts = writes(good, step->output) || kind == STEP_OTHER;
        if (*step->output && lasts &&
            !g_ptr_array_find_with_equal_func(part->outputs, step->output, g_str_equal, NULL))
            g_ptr_array_add(part->outputs, step->output);
    }
    if (kind == STEP_COMPILE && good && bad) {
        part->step = bad->pdata[bad->len - 1];
        part->digests[SIDE_BAD] = part->step->digest;
        part->digests[SIDE_GOOD] = ((const build_step *)good->pdata[good->len - 1])->digest;
    }
    g_ptr_array_add(self->parts, part);
    return part;
}

/* A source is one part for each way in which it is compiled. But if its command differs from one
 * build to the next, as with -DBUILD_TIME, the ways cannot be told apart. */
static void add_source(builder *self, GHashTable *const indexes[2], const char *path) {
    const GPtrArray *steps = g_hash_table_lookup(indexes[SIDE_BAD], path);
    g_autoptr(GPtrArray) variants = g_ptr_array_new_with_free_func(g_free);
    bool are_steady = true;
    for (guint i = 0; i < steps->len; i++) {
        g_autofree char *variant = compile_job_variant(&((build_step *)steps->pdata[i])->job);
        are_steady &= g_hash_table_contains(indexes[SIDE_GOOD], variant);
        if (!g_ptr_array_find_with_equal_func(variants, variant, g_str_equal, NULL))
            g_ptr_array_add(variants, g_steal_pointer(&variant));
    }
    const char *title = builder_short_path(self, path);
    if (variants->len == 1 || !are_steady) {
        add_part(self, indexes, STEP_COMPILE, path, title);
        return;
    }
    for (guint i = 0; i < variants->len; i++)
        add_part(self, indexes, STEP_COMPILE, variants->pdata[i], title)->is_variant = true;
}

/* In an order that a parallel build does not change. */
static int compare_parts(const void *a, const void *b) {
    const build_part *first = *(build_part *const *)a, *second = *(build_part *const *)b;
    int order = strcmp(first->title, second->title);
    return order ? order : strcmp(first->name, second->name);
}

void find_build_parts(builder *self) {
    g_autoptr(GHashTable) good = index_steps(self->surveys[SIDE_GOOD]);
    g_autoptr(GHashTable) bad = index_steps(self->surveys[SIDE_BAD]);
    GHashTable *const indexes[] = {[SIDE_GOOD] = good, [SIDE_BAD] = bad};
    g_clear_pointer(&self->parts, g_ptr_array_unref);
    self->parts = g_ptr_array_new_with_free_func(free_part);
    g_autofree const char **names = (const char **)g_hash_table_get_keys_as_array(bad, NULL);
    for (const char **name = names; *name; name++) {
        if (g_path_is_absolute(*name) && g_hash_table_contains(good, *name))
            add_source(self, indexes, *name);
    }
    g_ptr_array_sort(self->parts, compare_parts);
    add_part(self, indexes, STEP_LINK, PART_LINKS, "the link");
    add_part(self, indexes, STEP_OTHER, PART_OTHERS, "the probes");
}

const build_part *first_unmade_part(const builder *self, const bool *wanted,
                                    const GPtrArray *steps) {
    g_autoptr(GHashTable) index = index_steps(steps);
    for (unsigned i = 0; i < OTHERS_OF(self); i++) {
        const build_part *part = builder_part(self, i);
        if (!wanted[i] || !part->is_used)
            continue;
        const GPtrArray *made = g_hash_table_lookup(index, part->name);
        bool is_whole = made != NULL;
        for (guint j = 0; j < part->outputs->len; j++)
            is_whole &= writes(made, part->outputs->pdata[j]);
        if (!is_whole)
            return part;
    }
    return NULL;
}
