/* A core's threads, with like stacks shown once. */
#include "crash/core/model.h"
#include "input/slice.h"

#include <inttypes.h>
#include <string.h>

enum {
    NAMED_THREADS = 3
};

typedef struct stack_group {
    GArray *frames;
    GArray *ids; /* of uint32_t */
    char *listing;
    bool has_died, has_java, is_waiting, is_at_rest;
} stack_group;

static const struct {
    const char *name;
    char letter; /* as in an hs_err log */
} kinds[] = {
    [FRAME_NATIVE] = {"native", 'C'},
    [FRAME_VM] = {"vm", 'V'},
    [FRAME_INTERPRETED] = {"interpreted", 'j'},
    [FRAME_COMPILED] = {"compiled", 'J'},
    [FRAME_STUB] = {"stub", 'v'},
    [FRAME_SIGNAL] = {"signal", '!'},
    [FRAME_NOWHERE] = {"nowhere", '?'},
    [FRAME_GAP] = {"gap", ' '},
};

/* Without a C++ function's parameters, which would fill the line. */
static int short_length(const char *function) {
    const char *end = strrchr(function, ')');
    for (int depth = 0; end && end > function; end--) {
        depth += (*end == ')') - (*end == '(');
        if (depth)
            continue;
        bool is_in_name =
            strstr(end, ")::") || slice_ends(slice_between(function, end), "operator");
        return is_in_name ? (int)strlen(function) : (int)(end - function);
    }
    return (int)strlen(function);
}

static void append_native(GString *text, const stack_frame *frame) {
    const source_place *place = &frame->place;
    if (!place->function) {
        g_string_append_printf(text, "%s+0x%" PRIx64, frame->owner->name,
                               frame->pc - frame->owner->start);
        return;
    }
    g_string_append_printf(text, "%.*s (", short_length(place->function), place->function);
    if (place->file)
        g_string_append_printf(text, "%s:%u, ", crash_base_name(place->file), place->line);
    g_string_append_printf(text, "%s)", frame->is_inlined ? "inlined" : frame->owner->name);
}

char *core_describe_frame(const stack_frame *frame) {
    GString *text = g_string_new(NULL);
    const char *function = frame->place.function;
    if (frame->owner) {
        append_native(text, frame);
    } else if (frame->kind == FRAME_NOWHERE) {
        g_string_printf(text, "0x%" PRIx64 ", which is not code", frame->pc);
    } else if (frame->kind == FRAME_SIGNAL) {
        g_string_printf(text, "%s arrived here", function);
    } else if (frame->kind == FRAME_GAP) {
        g_string_printf(text, "... %s", function);
    } else {
        g_string_append(text, function                     ? function
                              : stack_frame_is_java(frame) ? "a Java method"
                                                           : "generated code");
        if (frame->place.line)
            g_string_append_printf(text, ":%u", frame->place.line);
        if (frame->is_inlined || frame->is_from_log)
            g_string_append(text, frame->is_inlined ? " (inlined)" : " (from the log)");
    }
    return g_string_free(text, FALSE);
}

static char *list_frames(const GArray *frames) {
    GString *lines = g_string_new(NULL);
    for (EACH_ITEM(stack_frame, frame, frames)) {
        if (frame->is_inlined && stack_frame_is_libc(frame)) /* two more lines in every stack */
            continue;
        g_autofree char *text = core_describe_frame(frame);
        g_string_append_printf(lines, "%c  %s", kinds[frame->kind].letter, text);
        if (frame->repeats > 1)
            g_string_append_printf(lines, ", %u times", frame->repeats);
        g_string_append_c(lines, '\n');
    }
    return g_string_free(lines, FALSE);
}

static bool has_java(const GArray *frames) {
    for (EACH_ITEM(stack_frame, each, frames)) {
        if (stack_frame_is_java(each))
            return true;
    }
    return false;
}

/* Where the VM's own structures could not be read, the log still has one thread's Java frames. */
static void add_frames_of_log(GArray *frames, const crash_log *log) {
    if (has_java(frames))
        return;
    /* A thread that was running Java code has them only among its native frames. */
    const GArray *logged = log->java_frames->len ? log->java_frames : log->native_frames;
    g_autoptr(GArray) java = g_array_new(FALSE, FALSE, sizeof(stack_frame));
    for (EACH_ITEM(crash_frame, each, logged)) {
        stack_frame frame = {each->kind == 'j' ? FRAME_INTERPRETED : FRAME_COMPILED, each->pc,
                             .place.function = each->name, .is_from_log = true, .repeats = 1};
        if (crash_frame_is_java(each))
            g_array_append_val(java, frame);
    }
    const stack_frame *end = &g_array_index(frames, stack_frame, frames->len);
    if (!java->len || end[-1].kind != FRAME_GAP)
        return;
    /* They take the place of the unnamed code at which the walk ended. */
    if (frames->len > 1 && end[-2].kind == FRAME_STUB && !end[-2].place.function)
        g_array_set_size(frames, frames->len - 2);
    g_array_append_vals(frames, java->data, java->len);
}

static void free_group(void *data) {
    stack_group *self = data;
    g_array_unref(self->frames);
    g_array_unref(self->ids);
    g_free(self->listing);
    g_free(self);
}

static bool is_the_applications(const stack_frame *frame) {
    return stack_frame_is_java(frame) && frame->place.function &&
           !crash_has_any(frame->place.function, "^java.|^jdk.|^sun.");
}

static bool is_waiting(const GArray *frames) {
    for (EACH_ITEM(stack_frame, frame, frames)) {
        if (!stack_frame_is_libc(frame))
            break;
        if (crash_has_any(frame->place.function, "wait|sleep|join"))
            return true;
    }
    return false;
}

/* A thread of the JVM's own that has nothing to do, and whose stack is known in full. */
static bool is_at_rest(const stack_group *group) {
    for (EACH_ITEM(stack_frame, frame, group->frames)) {
        if (is_the_applications(frame) || frame->kind == FRAME_SIGNAL || frame->kind == FRAME_GAP)
            return false;
    }
    return !group->has_died && group->is_waiting;
}

static int compare_groups(const void *a, const void *b) {
    const stack_group *first = *(stack_group *const *)a, *second = *(stack_group *const *)b;
    if (first->has_died != second->has_died)
        return second->has_died - first->has_died;
    if (first->is_at_rest != second->is_at_rest)
        return first->is_at_rest - second->is_at_rest;
    if (first->has_java != second->has_java)
        return second->has_java - first->has_java;
    return (int)second->ids->len - (int)first->ids->len;
}

static int compare_ids(const void *a, const void *b) {
    const uint32_t *first = a, *second = b;
    return (*first > *second) - (*first < *second);
}

static stack_group *new_group(GArray *frames, const char *listing, bool has_died) {
    stack_group *group = g_new(stack_group, 1);
    *group = (stack_group){
        .frames = g_array_ref(frames),
        .ids = g_array_new(FALSE, FALSE, sizeof(uint32_t)),
        .listing = g_strdup(listing),
        .has_died = has_died,
        .has_java = has_java(frames),
        .is_waiting = is_waiting(frames),
    };
    group->is_at_rest = is_at_rest(group);
    return group;
}

static GPtrArray *group_stacks(const core *self, const core_death *death, const crash_log *log) {
    GPtrArray *groups = g_ptr_array_new_with_free_func(free_group);
    g_autoptr(GHashTable) by_listing = g_hash_table_new(g_str_hash, g_str_equal);
    for (EACH_ITEM(thread_stack, stack, self->stacks)) {
        g_autoptr(GArray) frames = g_array_copy(stack->frames);
        if (log && log->thread.id == stack->id)
            add_frames_of_log(frames, log);
        g_autofree char *listing = list_frames(frames);
        bool has_died = stack == death->stack;
        stack_group *group = has_died ? NULL : g_hash_table_lookup(by_listing, listing);
        if (!group) {
            group = new_group(frames, listing, has_died);
            g_ptr_array_add(groups, group);
            if (!has_died)
                g_hash_table_insert(by_listing, group->listing, group);
        }
        g_array_append_val(group->ids, stack->id);
    }
    for (guint i = 0; i < groups->len; i++)
        g_array_sort(((stack_group *)groups->pdata[i])->ids, compare_ids);
    g_ptr_array_sort(groups, compare_groups);
    return groups;
}

static char *name_threads(const stack_group *group, const crash_log *log) {
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < MIN(group->ids->len, NAMED_THREADS); i++) {
        uint32_t id = g_array_index(group->ids, uint32_t, i);
        const char *name = core_thread_name(log, id);
        g_string_append_printf(text, "%s%u", i ? ", " : "", id);
        if (name)
            g_string_append_printf(text, " \"%s\"", name);
    }
    if (group->ids->len > NAMED_THREADS)
        g_string_append_printf(text, " and %u more", group->ids->len - NAMED_THREADS);
    return g_string_free(text, FALSE);
}

static void report_group(const core *self, const stack_group *group, const crash_log *log,
                         report *out) {
    static const report_column thread_columns[] = {
        {"id", NULL, REPORT_ID}, {"name", NULL, REPORT_TEXT}, {0}};
    static const report_column frame_columns[] = {{"kind", NULL, REPORT_TEXT},
                                                  {"pc", NULL, REPORT_TEXT},
                                                  {"function", NULL, REPORT_NAME},
                                                  {"library", NULL, REPORT_NAME},
                                                  {"offset", NULL, REPORT_TEXT},
                                                  {"file", NULL, REPORT_NAME},
                                                  {"line", NULL, REPORT_ID},
                                                  {"inlined", NULL, REPORT_FLAG},
                                                  {"from_log", NULL, REPORT_FLAG},
                                                  {"repeats", NULL, REPORT_COUNT},
                                                  {0}};
    report_table *threads = report_add_table(out, "threads", NULL, thread_columns);
    for (guint i = 0; i < group->ids->len; i++) {
        uint32_t id = g_array_index(group->ids, uint32_t, i);
        REPORT_ROW(threads, report_id(id), report_text(core_thread_name(log, id)));
    }
    report_table *frames = report_add_table(out, "frames", NULL, frame_columns);
    for (EACH_ITEM(stack_frame, frame, group->frames)) {
        const library *owner = frame->owner;
        REPORT_ROW(frames, report_text(kinds[frame->kind].name),
                   frame->pc || frame->kind == FRAME_NOWHERE ? core_address(self, frame->pc)
                                                             : report_none(),
                   report_name(frame->place.function), report_name(owner ? owner->name : NULL),
                   owner ? core_address(self, frame->pc - owner->start) : report_none(),
                   report_name(frame->place.file),
                   frame->place.line ? report_id(frame->place.line) : report_none(),
                   report_flag(frame->is_inlined), report_flag(frame->is_from_log),
                   report_count(frame->repeats));
    }
    if (group->is_at_rest)
        report_add_minor_listing(out, "", group->listing);
    else
        report_add_listing(out, NULL, "", group->listing);
}

void core_report_stacks(const core *self, const core_death *death, const crash_log *log,
                        report *out) {
    static const report_column columns[] = {{"thread_count", "Threads", REPORT_COUNT},
                                            {NULL, "Which", REPORT_TEXT},
                                            {NULL, "State", REPORT_TEXT},
                                            {"crashed", NULL, REPORT_FLAG},
                                            {0}};
    g_autoptr(GPtrArray) groups = group_stacks(self, death, log);
    report_table *table = report_add_table(
        out, "core.stacks",
        "Stacks in the core (C native, V the JVM, v stub, j interpreted, J compiled)", columns);
    for (guint i = 0; i < groups->len; i++) {
        const stack_group *group = groups->pdata[i];
        g_autofree char *names = name_threads(group, log);
        const char *state = group->has_died ? "crashed" : group->is_waiting ? "waiting" : "";
        REPORT_ROW(table, report_count(group->ids->len), report_text(names), report_text(state),
                   report_flag(group->has_died));
        report_group(self, group, log, report_under_row(table));
    }
}
