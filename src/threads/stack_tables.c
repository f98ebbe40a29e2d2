/* All of a dump's threads, by their stacks: as a table, and as a flame graph. */
#include "threads/findings.h"

enum {
    MOST_STACKS = 2000,
    DEEPEST_FLAME = 200
};

static bool is_at_rest(const GPtrArray *group) {
    thread_activity activity = ((dump_thread *)group->pdata[0])->activity;
    return activity == DOING_NOTHING || activity == DOING_IDLE;
}

static int resting_last(const void *one, const void *other) {
    return is_at_rest(*(GPtrArray *const *)one) - is_at_rest(*(GPtrArray *const *)other);
}

static const char *say_names(inquiry *self, const GPtrArray *group) {
    const dump_thread *first = group->pdata[0];
    bool same_name = true, same_pool = true, same_family = true;
    for (EACH_THREAD(thread, group)) {
        same_name &= thread->name == first->name;
        same_pool &= thread->pool == first->pool;
        same_family &= thread->family == first->family;
    }
    const char *name = same_name ? first->name : same_pool ? first->pool : first->family;
    name = *name ? name : first->is_virtual ? "(virtual)" : "(unnamed)";
    return same_family ? name : say(self, "%s, …", name);
}

static void add_stack_row(inquiry *self, report_table *table, const GPtrArray *group) {
    const dump_thread *first = group->pdata[0];
    const java_stack *stack = first->stack;

    guint virtual = 0;
    for (EACH_THREAD(thread, group))
        virtual += thread->is_virtual;
    g_auto(GStrv) frames = g_new0(char *, stack->depth + 1);
    for (unsigned depth = 0; depth < stack->depth; depth++) {
        GString *frame = g_string_new(NULL);
        java_frame_append(frame, stack->frames[depth]);
        frames[depth] = g_string_free(frame, FALSE);
    }

    REPORT_ROW(table, report_count(group->len), report_text(say_names(self, group)),
               report_text(activity_words(first->activity)), place_of(first),
               report_text(thread_state_name(first->state)), report_count(virtual),
               report_id(first->line), list_names(self, group),
               report_list((const char *const *)frames));
    g_autofree char *lines = g_strjoinv("\n", frames);
    report_add_minor_listing(report_under_row(table), "", lines);
}

static const java_stack *stack_of(const void *group) {
    return ((dump_thread *)((const GPtrArray *)group)->pdata[0])->stack;
}

/* The method that many frames from the outermost, or NULL. */
static const char *method_at(const java_stack *stack, unsigned level) {
    return level < stack->depth ? stack->frames[stack->depth - 1 - level]->method : NULL;
}

static int by_callers(const void *one, const void *other) {
    const java_stack *a = stack_of(*(void *const *)one);
    const java_stack *b = stack_of(*(void *const *)other);
    unsigned level = 0;
    while (method_at(a, level) && method_at(a, level) == method_at(b, level))
        level++;
    return g_strcmp0(method_at(a, level), method_at(b, level));
}

/* The groups from `from` up to `to` share their outer `level` frames. */
static void add_flames(report_table *flames, const GPtrArray *groups, guint from, guint to,
                       unsigned level) {
    while (from < to && level < DEEPEST_FLAME) {
        const char *method = method_at(stack_of(groups->pdata[from]), level);
        guint end = from;
        uint64_t threads = 0;
        for (; end < to && method_at(stack_of(groups->pdata[end]), level) == method; end++)
            threads += ((GPtrArray *)groups->pdata[end])->len;
        if (method) {
            REPORT_BRANCH(flames, level, report_name(method), report_count(threads));
            add_flames(flames, groups, from, end, level + 1);
        }
        from = end;
    }
}

void show_stacks(inquiry *self, report *out) {
    static const report_column columns[] = {
        {"count", "Threads", REPORT_COUNT}, {"name", "Named", REPORT_TEXT},
        {"activity", "Are", REPORT_TEXT},   {"site", "At", REPORT_PLACE},
        {"state", NULL, REPORT_TEXT},       {"virtual", NULL, REPORT_COUNT},
        {"line", NULL, REPORT_ID},          {"threads", NULL, REPORT_LIST},
        {"frames", NULL, REPORT_LIST},      {0}};
    static const report_column flame_columns[] = {
        {NULL, "Method", REPORT_NAME}, {NULL, "Threads", REPORT_COUNT}, {0}};
    g_autoptr(GPtrArray) groups = groups_by_stack(self->dump->threads);
    if (groups->len > MOST_STACKS) {
        report_add_note(self->out, "Only the %d commonest of %u different stacks are listed.",
                        MOST_STACKS, groups->len);
        g_ptr_array_set_size(groups, MOST_STACKS);
    }
    g_ptr_array_sort(groups, resting_last);
    report_table *table = report_add_table(out, "stacks", "Threads with the same stack", columns);
    for (guint i = 0; i < groups->len; i++)
        add_stack_row(self, table, groups->pdata[i]);
    g_ptr_array_sort(groups, by_callers);
    add_flames(report_add_flames(out, NULL, "All stacks", flame_columns), groups, 0, groups->len,
               0);
}
