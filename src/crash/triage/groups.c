/*
 * Crashes that belong together. A bug tends to crash in one place, so a signature gathers its
 * crashes. A damaged heap crashes whoever next touches the damage, so its crashes are scattered
 * over the JVM's own code, and what gathers them is their circumstances: one collector, and one
 * phase of it or one build of the JDK.
 */
#include "crash/judge/judge.h"
#include "crash/triage/patterns.h"

/* A crash in the JVM's own code might be from a damaged heap, if it is not alone. */
static bool may_be_damage(const crash_case *each) {
    verdict_kind kind = each->verdict->kind;
    bool is_elsewhere = kind == VERDICT_compiled_code || kind == VERDICT_vm_crash;
    return each->gc && each->verdict->confidence == CONFIDENCE_LOW &&
           (kind == VERDICT_heap_corruption || kind == VERDICT_collector_crash ||
            (is_elsewhere && (each->phase || (each->place && !crash_is(each->place, "null")))));
}

static guint root_of(guint *parents, guint member) {
    while (parents[member] != member)
        member = parents[member] = parents[parents[member]];
    return member;
}

static void link_by(GHashTable *firsts, guint *parents, guint member, const char *gc,
                    const char *circumstance) {
    if (!circumstance)
        return;
    char *key = g_strjoin("\n", gc, circumstance, NULL);
    void *first;
    if (g_hash_table_lookup_extended(firsts, key, NULL, &first))
        parents[root_of(parents, member)] = root_of(parents, GPOINTER_TO_UINT(first));
    g_hash_table_insert(firsts, key, GUINT_TO_POINTER(member));
}

/* For each crash, the list of those that it is linked with, kept at the place of one of them. */
static GPtrArray **link_suspects(const GPtrArray *crashes, guint *parents) {
    g_autoptr(GHashTable) firsts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < crashes->len; i++) {
        const crash_case *each = crashes->pdata[i];
        parents[i] = i;
        if (may_be_damage(each)) {
            link_by(firsts, parents, i, each->gc, each->phase);
            link_by(firsts, parents, i, each->gc, each->jdk_version);
        }
    }
    GPtrArray **linked = g_new0(GPtrArray *, crashes->len);
    for (guint i = 0; i < crashes->len; i++) {
        GPtrArray **list = &linked[root_of(parents, i)];
        *list = *list ? *list : g_ptr_array_new();
        g_ptr_array_add(*list, crashes->pdata[i]);
    }
    return linked;
}

static void cite_sites(const GPtrArray *cases, verdict *out) {
    enum {
        MOST_SITES = 5
    };
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < cases->len && g_hash_table_size(seen) < MOST_SITES; i++) {
        const crash_case *each = cases->pdata[i];
        const GPtrArray *evidence = each->verdict->evidence;
        if (g_hash_table_add(seen, (void *)each->site) && evidence->len)
            verdict_cite(out, (crash_line){0}, "%s. %s", crash_case_name(each),
                         (const char *)evidence->pdata[0]);
    }
}

static verdict *judge_together(const GPtrArray *cases, guint sites) {
    const crash_case *first = cases->pdata[0];
    verdict *out = verdict_new();
    guint faults, by_blame[BLAME_HOST + 1] = {0};
    g_autoptr(GArray) traits = crash_traits_of(cases, &faults);
    const char *phase = NULL;
    cite_sites(cases, out);
    for (EACH_ITEM(crash_trait, each, traits)) {
        if (each->crashes == cases->len && crash_is(each->kind, "phase"))
            phase = each->value;
        else if (crash_is(each->kind, "library") && each->crashes == cases->len && !out->suspect)
            out->suspect = verdict_keep(out, each->value);
        if (each->crashes * 2 > cases->len && !(phase && crash_is(each->kind, "collector")))
            verdict_cite(out, (crash_line){0}, "%s %s.",
                         each->crashes == cases->len
                             ? "All"
                             : verdict_format(out, "%u of them", each->crashes),
                         verdict_take(out, crash_trait_words(each)));
    }
    for (guint i = 0; i < cases->len; i++)
        by_blame[((const crash_case *)cases->pdata[i])->verdict->blame]++;
    out->doubt = "crashes that move about show that the heap is damaged, but not by whom.";
    advise_on_heap(NULL, first->gc, first->jdk_major, out);
    verdict_decide(out, VERDICT_heap_corruption,
                   out->suspect || by_blame[BLAME_LIBRARY] * 2 > cases->len ? BLAME_LIBRARY
                   : by_blame[BLAME_APPLICATION]                            ? BLAME_APPLICATION
                                                                            : BLAME_COLLECTOR,
                   sites > 2 ? CONFIDENCE_MEDIUM : CONFIDENCE_LOW,
                   "Suspected heap corruption: %u crashes at %u places, all %s %s", cases->len,
                   sites, phase ? "during" : "with",
                   phase ? phase : crash_collector_name(first->gc));
    return out;
}

static void free_group(void *data) {
    crash_group *group = data;
    g_ptr_array_unref(group->cases);
    g_clear_pointer(&group->joint, verdict_free);
    g_free(group);
}

static crash_group *add_group(GPtrArray *groups, GPtrArray *cases) {
    crash_group *group = g_new(crash_group, 1);
    *group = (crash_group){.cases = cases};
    g_ptr_array_add(groups, group);
    return group;
}

static int larger_first(const void *a, const void *b) {
    return (int)(*(crash_group *const *)b)->cases->len -
           (int)(*(crash_group *const *)a)->cases->len;
}

GPtrArray *crash_groups_of(const GPtrArray *crashes) {
    GPtrArray *groups = g_ptr_array_new_with_free_func(free_group);
    g_autofree guint *parents = g_new(guint, crashes->len);
    g_autofree GPtrArray **linked = link_suspects(crashes, parents);
    for (guint i = 0; i < crashes->len; i++) {
        guint sites = linked[i] ? crash_count_sites(linked[i]) : 0;
        if (sites > 1)
            add_group(groups, linked[i])->joint = judge_together(linked[i], sites);
        else
            g_clear_pointer(&linked[i], g_ptr_array_unref);
    }
    g_autoptr(GHashTable) by_signature = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < crashes->len; i++) {
        crash_case *each = crashes->pdata[i];
        if (linked[root_of(parents, i)])
            continue;
        crash_group *group = g_hash_table_lookup(by_signature, each->signature);
        if (!group)
            g_hash_table_insert(by_signature, (void *)each->signature,
                                group = add_group(groups, g_ptr_array_new()));
        g_ptr_array_add(group->cases, each);
    }
    g_ptr_array_sort(groups, larger_first);
    return groups;
}
