#include "jit/model.h"

#include "jit/index.h"
#include "jit/names.h"

enum {
    FIRST_STEP = 10,
    PAGE_IDS = 64,
    MOST_RECORDS = 10000000,
    LONGEST_HANDSHAKE = 250, /* for which a failed dependency waits on all threads */
    SAME_MOMENT = 20         /* milliseconds between two lines that tell of one event */
};

static void free_method(void *data) {
    jit_method *method = data;
    if (method->uses)
        g_array_unref(method->uses);
    g_slist_free(method->bans);
    g_free(method);
}

void jit_drop_tree(jit_compilation *code) {
    if (code->tree) {
        g_free(code->tree->calls);
        g_free(code->tree->remarks);
    }
    g_clear_pointer(&code->tree, g_free);
}

static void free_compilation(void *data) {
    jit_compilation *code = data;
    jit_drop_tree(code);
    if (code->assembly)
        g_string_free(code->assembly, TRUE);
    g_free(code);
}

jit_log *jit_log_new(const char *name, const char *pattern) {
    jit_log *log = g_new(jit_log, 1);
    *log = (jit_log){
        .name = g_strdup(name),
        .methods = g_ptr_array_new_with_free_func(free_method),
        .compilations = g_ptr_array_new_with_free_func(free_compilation),
        .bans = g_ptr_array_new_with_free_func(g_free),
        .cache_samples = g_array_new(FALSE, FALSE, sizeof(jit_cache_sample)),
        .trap_times.step = FIRST_STEP,
        .c1_refusals = g_hash_table_new(NULL, NULL),
        .c2_refusals = g_hash_table_new(NULL, NULL),
        .intrinsics = g_hash_table_new(NULL, NULL),
        .side_files = g_ptr_array_new_with_free_func(g_free),
        .names = jit_names_new(pattern),
        .compilation_index = g_hash_table_new_full(NULL, NULL, NULL, g_free),
        .trap_index = jit_index_new(),
        .pace_index = jit_index_new(),
        .line_index = jit_index_new(),
        .owned = g_ptr_array_new_with_free_func(g_free),
    };
    log->unknown_method = jit_method_of(log, slice_of("(unknown)"));
    log->unknown_method->is_watched = false;
    return log;
}

void jit_log_free(jit_log *log) {
    g_free(log->name);
    g_free(log->version);
    g_ptr_array_unref(log->methods);
    g_ptr_array_unref(log->compilations);
    g_ptr_array_unref(log->bans);
    g_array_unref(log->cache_samples);
    g_hash_table_unref(log->c1_refusals);
    g_hash_table_unref(log->c2_refusals);
    g_hash_table_unref(log->intrinsics);
    g_ptr_array_unref(log->side_files);
    jit_names_free(log->names);
    g_hash_table_unref(log->compilation_index);
    g_hash_table_unref(log->trap_index);
    g_hash_table_unref(log->pace_index);
    g_hash_table_unref(log->line_index);
    g_ptr_array_unref(log->owned);
    g_free(log);
}

/* Ids come nearly in order, so the index keeps neighbours together in pages. */
static void *page_key(uint32_t id, jit_kind kind) {
    return GSIZE_TO_POINTER((size_t)id / PAGE_IDS << 2 | kind);
}

jit_compilation *jit_find_compilation(const jit_log *log, uint32_t id, jit_kind kind) {
    jit_compilation **page = g_hash_table_lookup(log->compilation_index, page_key(id, kind));
    return page ? page[id % PAGE_IDS] : NULL;
}

static void index_compilation(jit_log *log, jit_compilation *code) {
    void *key = page_key(code->id, code->kind);
    jit_compilation **page = g_hash_table_lookup(log->compilation_index, key);
    if (!page) {
        page = g_new0(jit_compilation *, PAGE_IDS);
        g_hash_table_insert(log->compilation_index, key, page);
    }
    page[code->id % PAGE_IDS] = code;
}

jit_compilation *jit_compilation_of(jit_log *log, uint32_t id, jit_kind kind) {
    jit_compilation *code = jit_find_compilation(log, id, kind);
    if (code)
        return code;
    code = g_new(jit_compilation, 1);
    *code = (jit_compilation){
        .method = log->unknown_method,
        .id = id,
        .kind = kind,
        .osr_bci = JIT_NO_BCI,
        .queued = JIT_NEVER,
        .started = JIT_NEVER,
        .finished = JIT_NEVER,
        .installed = JIT_NEVER,
        .retired = JIT_NEVER,
        .reclaimed = JIT_NEVER,
    };
    index_compilation(log, code);
    g_ptr_array_add(log->compilations, code);
    return code;
}

/* Also from the name of its thread. */
jit_compiler jit_compiler_named(slice name) {
    if (name.length < 2)
        return JIT_SOME_COMPILER;
    if (g_ascii_tolower(name.start[0]) != 'c')
        return JIT_GRAAL;
    return name.start[1] == '1' ? JIT_C1 : name.start[1] == '2' ? JIT_C2 : JIT_SOME_COMPILER;
}

static void histogram_add(jit_histogram *histogram, jit_time time) {
    for (; time / histogram->step >= JIT_HISTOGRAM_SIZE; histogram->step *= 2) {
        uint64_t *counts = histogram->counts;
        for (size_t i = 0; i < JIT_HISTOGRAM_SIZE; i++)
            counts[i] = 2 * i < JIT_HISTOGRAM_SIZE ? counts[2 * i] + counts[2 * i + 1] : 0;
    }
    histogram->counts[time / histogram->step]++;
}

static jit_key guard_key(const jit_firing *firing, const jit_compilation *code) {
    jit_place place = firing->stack[0];
    return (jit_key){{place.method, firing->reason, firing->action, code}, place.bci};
}

static jit_pace *pace_of(jit_log *log, const jit_firing *firing) {
    jit_pace *pace = jit_index_find(log->pace_index, guard_key(firing, NULL));
    if (!pace) {
        pace = jit_index_add(log->pace_index, guard_key(firing, NULL), g_new0(jit_pace, 1));
        g_ptr_array_add(log->owned, pace);
    }
    return pace;
}

static jit_trap *add_trap(jit_log *log, const jit_firing *firing) {
    jit_compilation *code = firing->code;
    jit_place place = firing->stack[0];
    size_t callers = firing->depth - 1;
    jit_trap *trap = g_malloc(sizeof *trap + callers * sizeof(jit_place));
    *trap = (jit_trap){.next_here = place.method->traps,
                       .code = code,
                       .place = place,
                       .reason = firing->reason,
                       .action = firing->action,
                       .first = firing->time,
                       .pace = pace_of(log, firing),
                       .caller_count = (uint32_t)callers};
    memcpy(trap->callers, firing->stack + 1, callers * sizeof(jit_place));
    g_ptr_array_add(log->owned, trap);
    *(code->traps ? &code->newest_trap->next : &code->traps) = trap;
    code->newest_trap = place.method->traps = trap;
    return jit_index_add(log->trap_index, guard_key(firing, code), trap);
}

void jit_add_firing(jit_log *log, const jit_firing *firing) {
    jit_trap *trap = jit_index_find(log->trap_index, guard_key(firing, firing->code));
    trap = trap ? trap : add_trap(log, firing);
    trap->count++;
    trap->first = MIN(trap->first, firing->time);
    trap->last = MAX(trap->last, firing->time);
    jit_pace *pace = trap->pace;
    pace->in_second = pace->second == firing->time / 1000 ? pace->in_second + 1 : 1;
    pace->second = firing->time / 1000;
    pace->peak = MAX(pace->peak, pace->in_second);
    if (firing->code->retired == JIT_NEVER && !g_str_equal(firing->action, "none"))
        firing->code->last_trap = trap;
    log->traps_fired++;
    histogram_add(&log->trap_times, firing->time);
}

void jit_add_ban(jit_log *log, jit_ban ban) {
    jit_ban *kept = g_memdup2(&ban, sizeof ban);
    g_ptr_array_add(log->bans, kept);
    ban.method->bans = g_slist_prepend(ban.method->bans, kept);
}

void jit_add_line(jit_log *log, jit_place place, uint32_t line) {
    if (!jit_line_of(log, place))
        jit_index_add(log->line_index, (jit_key){{place.method}, place.bci},
                      GUINT_TO_POINTER(line));
}

uint32_t jit_line_of(const jit_log *log, jit_place place) {
    return GPOINTER_TO_UINT(jit_index_find(log->line_index, (jit_key){{place.method}, place.bci}));
}

void jit_add_cache_sample(jit_log *log, jit_time time, uint64_t free_bytes) {
    jit_cache_sample sample = {time, free_bytes};
    g_array_append_val(log->cache_samples, sample);
}

void jit_add_cache_full(jit_log *log, jit_time time) {
    if (!log->cache_full_count++)
        log->cache_first_full = time;
}

void jit_tally(GHashTable *counts, const char *word) {
    size_t count = GPOINTER_TO_SIZE(g_hash_table_lookup(counts, word));
    g_hash_table_insert(counts, (void *)word, GSIZE_TO_POINTER(count + 1));
}

bool jit_next_block(const jit_log *log, input *in, slice *block) {
    size_t records = (size_t)log->compilations->len + log->methods->len + log->bans->len +
                     log->cache_samples->len + log->owned->len;
    if (records <= MOST_RECORDS)
        return input_next_block(in, block);
    input_refuse(in, input_line_number(in) + 1,
                 "it has over 10 million compilations, methods and other records");
    return false;
}

/* A task at the highest enabled tier names no level, and one in the queue names no compiler. */
static void settle_level(const jit_log *log, jit_compilation *code) {
    if (code->kind == JIT_WRAPPER)
        return;
    int top = log->options.stop_level ? log->options.stop_level : JIT_TOP_LEVEL;
    if (!code->level)
        code->level = code->compiler == JIT_C1 && top == JIT_TOP_LEVEL ? 1 : top;
    if (!code->compiler)
        code->compiler = code->level < JIT_TOP_LEVEL ? JIT_C1 : JIT_C2;
}

static bool has_successor(const jit_compilation *code) {
    if (code->installed == JIT_NEVER)
        return false; /* the log lacks its start, and so its method */
    for (const jit_compilation *later = code->next; later; later = later->next) {
        if (later->installed != JIT_NEVER && later->kind == code->kind)
            return later->level != code->level && later->installed <= code->retired + SAME_MOMENT;
    }
    return false;
}

/* Before JDK 25 the log does not say why code was retired: what happened just before must tell. */
static jit_fate fate_of(const jit_compilation *code) {
    const char *stated = code->stated_fate;
    if (code->retired == JIT_NEVER)
        return JIT_IN_USE;
    if (stated) {
        if (g_str_equal(stated, "not used") || g_str_has_prefix(stated, "OSR invalidation"))
            return JIT_REPLACED;
        if (g_str_equal(stated, "marked for deoptimization"))
            return JIT_ASSUMPTION_BROKEN;
        return code->last_trap ? JIT_TRAPPED : JIT_UNEXPLAINED;
    }
    if (code->last_trap && (!g_str_equal(code->last_trap->action, "maybe_recompile") ||
                            code->retired <= code->last_trap->last + SAME_MOMENT))
        return JIT_TRAPPED;
    if (!jit_is_optimizing(code) && has_successor(code))
        return JIT_REPLACED;
    if (code->dependency)
        return JIT_ASSUMPTION_BROKEN;
    return code->compiler == JIT_C1 ? JIT_REPLACED : JIT_UNEXPLAINED;
}

static int by_id(gconstpointer a, gconstpointer b) {
    const jit_compilation *left = *(jit_compilation *const *)a;
    const jit_compilation *right = *(jit_compilation *const *)b;
    return (left->id > right->id) - (left->id < right->id);
}

static int by_time(gconstpointer a, gconstpointer b) {
    const jit_cache_sample *left = a, *right = b;
    return (left->time > right->time) - (left->time < right->time);
}

void jit_log_settle(jit_log *log) {
    g_ptr_array_sort(log->compilations, by_id);
    g_array_sort(log->cache_samples, by_time);
    for (guint i = log->compilations->len; i--;) {
        jit_compilation *code = log->compilations->pdata[i];
        code->next = code->method->compilations;
        code->method->compilations = code;
        settle_level(log, code);
        if (code->dependency && code->retired > code->dependency->time + LONGEST_HANDSHAKE)
            code->dependency = NULL;
        code->fate = fate_of(code);
        if (code->fate != JIT_TRAPPED)
            code->last_trap = NULL;
        if (code->fate != JIT_ASSUMPTION_BROKEN)
            code->dependency = NULL;
    }
}
