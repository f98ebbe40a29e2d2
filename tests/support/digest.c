#include "support/digest.h"

#include "support/run.h"

typedef struct group_key {
    inq_thread_id thread;
    uint32_t kind, class_id, field, site, context, reason;
} group_key;

typedef struct row {
    group_key key;
    event_group names;
    tally total;
} row;

static guint hash_key(gconstpointer pointer) {
    const group_key *key = pointer;
    return (((key->site * 31 + key->context) * 31 + key->class_id) * 31 + key->field) * 31 +
           key->kind + (guint)key->thread * 8191;
}

static gboolean same_key(gconstpointer a, gconstpointer b) {
    return memcmp(a, b, sizeof(group_key)) == 0;
}

/* The reader leaves stale values in the members that an event's kind does not have. */
static inq_event meaningful_part(const inq_event *event) {
    inq_event part = {.kind = event->kind, .nanos = event->nanos, .thread = event->thread};
    switch (event->kind) {
#define COPY_MEMBER(coding, member) part.member = event->member;
#define COPY_EVENT(code, NAME, name, members)                                                      \
    case INQ_##NAME:                                                                               \
        members break;
        INQ_EVENTS(COPY_EVENT, COPY_MEMBER) // NOLINT(bugprone-branch-clone)
    }
    if (event->kind == INQ_ALLOC || event->kind == INQ_ALLOC_ARRAY)
        part.size = event->size;
    return part;
}

static void move_texts(inq_event *event, GString *texts) {
    const char **members[] = {&event->name, &event->descriptor, &event->holder, &event->file,
                              &event->text};
    for (size_t i = 0; i < G_N_ELEMENTS(members); i++) {
        if (*members[i])
            g_string_append_printf(texts, "%s\n", g_steal_pointer(members[i]));
    }
}

static void add_event(digest *all, GHashTable *row_numbers, const inq_event *event) {
    group_key key = {event->thread,
                     event->kind,
                     event->class_id,
                     event->field,
                     event->site,
                     event->context,
                     event->root_kind + event->gap};
    guint number = GPOINTER_TO_UINT(g_hash_table_lookup(row_numbers, &key));
    if (number == 0) {
        g_array_append_vals(all->rows, &(row){.key = key}, 1);
        number = all->rows->len;
        g_hash_table_insert(row_numbers, g_memdup2(&key, sizeof key), GUINT_TO_POINTER(number));
    }
    tally *total = &g_array_index(all->rows, row, number - 1).total;
    total->events++;
    total->bytes += event->size;
}

static const char *site_name(const inq_trace *trace, inq_site_id id) {
    const inq_site *site = inq_trace_site(trace, id);
    return id ? text_of("%s:%u", inq_trace_method(trace, site->method)->name, site->line) : "";
}

static event_group name_group(const inq_trace *trace, const group_key *key) {
    const inq_field *field = inq_trace_field(trace, key->field);
    return (event_group){
        .kind = key->kind,
        .class_name = inq_trace_class(trace, key->class_id)->name,
        .field = text_of("%s.%s", inq_trace_class(trace, field->class_id)->name, field->name),
        .site = site_name(trace, key->site),
        .context = site_name(trace, key->context),
        .thread = inq_trace_thread(trace, key->thread)->name,
        .reason = key->kind == INQ_ROOT || key->kind == INQ_ROOT_ADD || key->kind == INQ_ROOT_DELETE
                      ? inq_root_kind_name(key->reason)
                  : key->kind == INQ_GAP ? inq_gap_name(key->reason)
                                         : "",
    };
}

const digest *digest_trace(const char *path) {
    digest *all = keep(g_new0(digest, 1));
    all->trace = inq_trace_open(path);
    all->rows = g_array_new(false, false, sizeof(row));
    all->texts = g_string_new(NULL);

    g_autoptr(GHashTable) row_numbers = g_hash_table_new_full(hash_key, same_key, g_free, NULL);
    for (const inq_event *next; (next = inq_trace_next(all->trace));) {
        inq_event *event = &all->latest[next->kind];
        *event = meaningful_part(next);
        event->values = (inq_objects){0};
        move_texts(event, all->texts);
        add_event(all, row_numbers, event);
    }
    if (inq_trace_status(all->trace) == INQ_UNREADABLE)
        g_error("%s", inq_trace_problem(all->trace));

    for (guint i = 0; i < all->rows->len; i++) {
        row *group = &g_array_index(all->rows, row, i);
        group->names = name_group(all->trace, &group->key);
    }
    return all;
}

static bool text_matches(const char *pattern, const char *text) {
    return !pattern || g_pattern_match_simple(pattern, text);
}

static bool same_subject(const event_group *question, const event_group *group) {
    return question->kind == group->kind && text_matches(question->class_name, group->class_name) &&
           text_matches(question->field, group->field) &&
           text_matches(question->reason, group->reason);
}

static bool same_origin(const event_group *question, const event_group *group) {
    return text_matches(question->site, group->site) &&
           text_matches(question->context, group->context) &&
           text_matches(question->thread, group->thread);
}

tally tally_events(const digest *all, event_group question) {
    tally sum = {0};
    for (guint i = 0; i < all->rows->len; i++) {
        const row *group = &g_array_index(all->rows, row, i);
        if (same_subject(&question, &group->names) && same_origin(&question, &group->names)) {
            sum.events += group->total.events;
            sum.bytes += group->total.bytes;
        }
    }
    return sum;
}

static const char *or_any(const char *pattern) {
    return pattern ? pattern : "*";
}

static const char *describe(guint64 count, const event_group *group) {
    return text_of("%" G_GUINT64_FORMAT " %s class=%s field=%s site=%s context=%s thread=%s", count,
                   inq_kind_name(group->kind), or_any(group->class_name), or_any(group->field),
                   or_any(group->site), or_any(group->context), or_any(group->thread));
}

void expect_group(const digest *all, guint64 count, event_group question) {
    guint64 found = tally_events(all, question).events;
    if (found == count)
        return;
    g_test_message("expected %s, found %" G_GUINT64_FORMAT, describe(count, &question), found);
    int room = 12;
    for (guint i = 0; i < all->rows->len && room > 0; i++) {
        const row *group = &g_array_index(all->rows, row, i);
        if (same_subject(&question, &group->names) && group->total.events * 100 >= count) {
            g_test_message("  the trace has %s", describe(group->total.events, &group->names));
            room--;
        }
    }
    g_test_fail();
}

const char *marked_site(const char *source, const char *marker) {
    const char *text = file_text(text_of("%s/tests/%s", SOURCE_DIR, source));
    const char *comment = text_of("// @%s\n", marker);
    assert_contains(text, comment);
    int line = 1;
    for (const char *end = strstr(text, comment); text < end; text++)
        line += *text == '\n';
    const char *file = strrchr(source, '/') + 1;
    return text_of("*%.*s*:%d", (int)strcspn(file, "."), file, line);
}
