#include "jit/sites.h"

#include "jit/index.h"

GPtrArray *jit_ranking_new(void) {
    return g_ptr_array_new_with_free_func(g_free);
}

void jit_rank(GPtrArray *ranking, uint64_t weight, const void *item) {
    g_ptr_array_add(ranking, g_memdup2(&(jit_ranked){weight, item}, sizeof(jit_ranked)));
}

static int heavier_first(gconstpointer a, gconstpointer b) {
    uint64_t left = **(const uint64_t *const *)a, right = **(const uint64_t *const *)b;
    return (left < right) - (left > right);
}

GPtrArray *jit_sort_heaviest(GPtrArray *ranking) {
    g_ptr_array_sort(ranking, heavier_first);
    return ranking;
}

typedef struct gathering {
    GHashTable *index;
    GPtrArray *sites;
    size_t site_size;
} gathering;

static gathering gathering_new(size_t site_size) {
    return (gathering){jit_index_new(), jit_ranking_new(), site_size};
}

static jit_key key_at(jit_place place, const void *first, const void *second) {
    return (jit_key){{place.method, first, second}, place.bci};
}

/* Zeroed if it is new. */
static void *site_for(gathering *all, jit_key key) {
    void *site = jit_index_find(all->index, key);
    if (!site) {
        site = jit_index_add(all->index, key, g_malloc0(all->site_size));
        g_ptr_array_add(all->sites, site);
    }
    return site;
}

static GPtrArray *gathered(gathering *all) {
    g_hash_table_unref(all->index);
    return jit_sort_heaviest(all->sites);
}

GPtrArray *jit_trap_sites(const jit_log *log) {
    gathering all = gathering_new(sizeof(jit_trap_site));
    for (guint i = 0; i < log->compilations->len; i++) {
        const jit_compilation *code = log->compilations->pdata[i];
        for (const jit_trap *trap = code->traps; trap; trap = trap->next) {
            jit_trap_site *site = site_for(&all, key_at(trap->place, trap->reason, trap->action));
            site->first = site->busiest ? MIN(site->first, trap->first) : trap->first;
            site->last = MAX(site->last, trap->last);
            if (!site->busiest || trap->count > site->busiest->count)
                site->busiest = trap;
            site->count += trap->count;
            site->compilations++;
        }
    }
    return gathered(&all);
}

GPtrArray *jit_optimized_code(const jit_log *log) {
    GPtrArray *all = g_ptr_array_new();
    for (guint i = 0; i < log->methods->len; i++) {
        const jit_method *method = log->methods->pdata[i];
        for (size_t kind = 0; kind < G_N_ELEMENTS(method->optimized); kind++) {
            if (method->optimized[kind])
                g_ptr_array_add(all, method->optimized[kind]);
        }
    }
    return all;
}

GPtrArray *jit_refusals(const jit_log *log) {
    gathering all = gathering_new(sizeof(jit_refusal));
    g_autoptr(GPtrArray) optimized = jit_optimized_code(log);
    for (guint i = 0; i < optimized->len; i++) {
        const jit_compilation *code = optimized->pdata[i];
        for (uint32_t j = 1; j < code->tree->call_count; j++) {
            const jit_call *call = &code->tree->calls[j];
            if (call->verdict != JIT_REFUSED || !call->reason)
                continue;
            jit_place place = jit_call_site(code->tree, call);
            jit_refusal *site = site_for(&all, key_at(place, call->callee, call->reason));
            if (!site->call || call->weight > site->weight)
                *site = (jit_refusal){call->weight, place, call, code, site->copies};
            site->copies++;
        }
    }
    return gathered(&all);
}

/* C2 inlines for two classes, or for one that has nine calls in ten. */
bool jit_is_megamorphic(const jit_call *call) {
    uint64_t commonest = call->receiver_counts[0], second = call->receiver_counts[1];
    return call->verdict == JIT_REFUSED && g_strcmp0(call->reason, "virtual call") == 0 &&
           commonest + second < call->count && 10 * commonest < 9 * (uint64_t)call->count;
}

GPtrArray *jit_remark_sites(const jit_log *log, unsigned kinds) {
    gathering all = gathering_new(sizeof(jit_remark_site));
    g_autoptr(GPtrArray) optimized = jit_optimized_code(log);
    for (guint i = 0; i < optimized->len; i++) {
        const jit_compilation *code = optimized->pdata[i];
        for (uint32_t j = 0; j < code->tree->remark_count; j++) {
            const jit_remark *remark = &code->tree->remarks[j];
            if (!(kinds & 1U << remark->kind))
                continue;
            jit_remark_site *site =
                site_for(&all, key_at(remark->place, remark->text, GUINT_TO_POINTER(remark->kind)));
            uint64_t weight = remark->count ? remark->count : site->weight + 1;
            if (weight > site->weight)
                *site = (jit_remark_site){weight, remark, code};
        }
    }
    return gathered(&all);
}

GPtrArray *jit_throwers(const jit_log *log) {
    GPtrArray *throwers = jit_ranking_new();
    for (guint i = 0; i < log->methods->len; i++) {
        const jit_method *method = log->methods->pdata[i];
        if (method->throwouts)
            jit_rank(throwers, method->throwouts, method);
    }
    return jit_sort_heaviest(throwers);
}

GPtrArray *jit_causes(const jit_method *method) {
    gathering all = gathering_new(sizeof(jit_cause));
    for (const jit_compilation *code = method->compilations; code; code = code->next) {
        if (!jit_is_optimizing(code) || !jit_was_invalidated(code))
            continue;
        const jit_trap *trap = code->last_trap;
        jit_cause *cause = site_for(&all, trap ? key_at(trap->place, trap->reason, NULL)
                                               : (jit_key){.number = code->fate});
        *cause = (jit_cause){cause->count + 1, code};
    }
    return gathered(&all);
}

GPtrArray *jit_use_sites(const jit_method *method) {
    gathering all = gathering_new(sizeof(jit_use_site));
    for (guint i = 0; i < method->uses->len; i++) {
        const jit_use *use = &g_array_index(method->uses, jit_use, i);
        jit_use_site *site = site_for(&all, (jit_key){{use->code, use->reason}, use->verdict});
        if (!site->copies++)
            *site = (jit_use_site){(uint64_t)use->code->level << 32 | use->code->id, use, 1};
    }
    return gathered(&all);
}

jit_churn jit_churn_of(const jit_method *method) {
    jit_churn churn = {0};
    const jit_compilation *previous = NULL;
    for (const jit_compilation *code = method->compilations; code; code = code->next) {
        churn.invalidations += jit_is_optimizing(code) && jit_was_invalidated(code);
        if (code->installed == JIT_NEVER && code->retired == JIT_NEVER)
            continue;
        churn.compilations++;
        if (code->kind != JIT_STANDARD)
            continue;
        churn.evictions +=
            previous && previous->retired == JIT_NEVER && previous->level == code->level;
        previous = code;
    }
    return churn;
}
