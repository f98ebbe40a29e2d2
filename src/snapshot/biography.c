#include "snapshot/biography.h"

#include "snapshot/naming.h"

#include <inttypes.h>

enum {
    MENTION_LIMIT = 500, /* from each end of its life */
    SHORT_HISTORY = 30,  /* rows, which text shows whatever --top says */
};

typedef struct biography {
    inq_trace *trace;
    inq_object_id id;
    history *own;
    GArray *rows;        /* of mention. A store that does not name the object overwrote it */
    GArray *others;      /* the ids that those name */
    GHashTable *classes; /* id -> class */
    GHashTable *slots;   /* those of the others that hold it now */
    size_t losses;
    mention last_loss;
} biography;

static void note_other(void *data, size_t which, const mention *each) {
    biography *self = data;
    if (each->object != g_array_index(self->others, inq_object_id, which))
        return;
    if (each->kind == INQ_ALLOC || each->kind == INQ_ALLOC_ARRAY || each->kind == INQ_FOUND)
        g_hash_table_insert(self->classes, GSIZE_TO_POINTER(each->object),
                            GUINT_TO_POINTER(each->class_id));
    if (!mention_is_store(each) || each->object == self->id)
        return;
    void *slot =
        GSIZE_TO_POINTER((uint64_t)which << 32 | (each->field ? each->field : each->index));
    if (each->value == self->id) {
        g_hash_table_add(self->slots, slot);
    } else if (g_hash_table_remove(self->slots, slot)) {
        self->last_loss = *each;
        if (self->losses++ < MENTION_LIMIT)
            g_array_append_vals(self->rows, each, 1);
    }
}

/* A second pass learns the classes of the objects that it met, and when they let go of it. */
static void read_others(biography *self, uint64_t until) {
    for (guint i = 0; i < self->rows->len; i++) {
        const mention *each = &g_array_index(self->rows, mention, i);
        g_array_append_val(self->others, each->object);
        g_array_append_val(self->others, each->value);
    }
    history_query query = {(const inq_object_id *)self->others->data, self->others->len,
                           .until = until, .wants_stores_into = true};
    history_scan(self->trace, &query, note_other, self);
}

static char *name_object(const biography *self, inq_object_id id) {
    if (!id)
        return g_strdup("null");
    inq_class_id class_id =
        GPOINTER_TO_UINT(g_hash_table_lookup(self->classes, GSIZE_TO_POINTER(id)));
    g_autofree char *brief = name_briefly(inq_trace_class(self->trace, class_id)->name);
    return g_strdup_printf("%s %" PRIu64, brief, id);
}

static char *describe_store(const biography *self, const mention *each) {
    const inq_field *field = inq_trace_field(self->trace, each->field);
    g_autofree char *slot = each->field ? g_strconcat(".", field->name, NULL)
                                        : g_strdup_printf("[%" PRIu32 "]", each->index);
    bool is_seen = !each->site && each->kind != INQ_REFERENT_CLEAR;
    if (each->object == self->id) {
        g_autofree char *value = name_object(self, each->value);
        return g_strdup_printf("its %s %s %s", slot, is_seen ? "is" : "set to", value);
    }
    const char *verb = each->value != self->id  ? "dropped from"
                       : is_seen                ? "seen in"
                       : each->kind == INQ_COPY ? "copied to"
                                                : "stored in";
    if (field->flags & INQ_STATIC) {
        g_autofree char *class = name_briefly(inq_trace_class(self->trace, field->class_id)->name);
        return g_strdup_printf("%s static %s%s", verb, class, slot);
    }
    g_autofree char *holder = name_object(self, each->object);
    return g_strdup_printf("%s %s of %s", verb, slot, holder);
}

static char *describe(const biography *self, const mention *each) {
    static const char *const plain[INQ_KIND_LIMIT] = {
        [INQ_ALLOC] = "allocated",
        [INQ_ALLOC_ARRAY] = "allocated",
        [INQ_FOUND] = "found: made before recording, or by the VM",
        [INQ_CLASS_LOAD] = "its class is loaded",
        [INQ_THREAD_START] = "its thread starts",
        [INQ_PARAMETER] = "passed as a parameter",
        [INQ_LOCAL] = "stored in a local",
        [INQ_RETURN] = "returned",
    };
    if (mention_is_store(each))
        return describe_store(self, each);
    if (each->kind == INQ_REFERENT_READ)
        return g_strdup(each->value == self->id ? "read from a Reference" : "its referent is read");
    if (plain[each->kind])
        return g_strdup(plain[each->kind]);
    return g_strdup_printf("%s a root (%s)", each->kind == INQ_ROOT_DELETE ? "no longer" : "is",
                           inq_root_kind_name(each->root_kind));
}

static void add_row(const snapshot *heap, report_table *table, const mention *each,
                    const char *kind, const char *what) {
    const inq_trace *trace = heap->trace;
    g_autofree char *where = name_site(trace, each->context ? each->context : each->site);
    REPORT_ROW(table, time_in(heap, each->nanos), report_id(each->number),
               report_text(each->thread ? inq_trace_thread(trace, each->thread)->name : NULL),
               report_text(kind), report_text(what), report_name(where),
               place_of_site(trace, each->context), place_of_site(trace, each->site),
               each->object ? report_id(each->object) : report_none(),
               each->value ? report_id(each->value) : report_none());
}

static int compare_numbers(const void *first, const void *second) {
    const mention *a = first, *b = second;
    return (a->number > b->number) - (a->number < b->number);
}

static biography read_biography(inq_trace *trace, inq_object_id id, uint64_t from, uint64_t until) {
    history *own =
        histories_read(trace, &(history_query){&id, 1, from, until, true}, MENTION_LIMIT);
    biography self = {
        .trace = trace,
        .id = id,
        .own = own,
        .rows = own->mentions,
        .others = g_array_new(FALSE, FALSE, sizeof id),
        .classes = g_hash_table_new(NULL, NULL),
        .slots = g_hash_table_new(NULL, NULL),
    };
    read_others(&self, until);
    g_array_sort(self.rows, compare_numbers);
    return self;
}

static void clear_biography(biography *self) {
    histories_free(self->own, 1);
    g_array_unref(self->others);
    g_hash_table_unref(self->classes);
    g_hash_table_unref(self->slots);
}

/* Each snapshot of the roots says again what the last one did. */
static bool is_repeat(const mention *each, const mention *last) {
    return each->kind == INQ_ROOT && last->kind == INQ_ROOT && each->root_kind == last->root_kind &&
           each->thread == last->thread && each->site == last->site;
}

static void tabulate(const biography *self, const snapshot *heap, uint64_t died, report *to) {
    static const report_column columns[] = {{"nanos", "Time", REPORT_NANOS},
                                            {"event", "Event", REPORT_ID},
                                            {"thread", "Thread", REPORT_TEXT},
                                            {"kind", NULL, REPORT_TEXT},
                                            {"what", "What", REPORT_TEXT},
                                            {NULL, "Where", REPORT_NAME},
                                            {"context", NULL, REPORT_PLACE},
                                            {"site", NULL, REPORT_PLACE},
                                            {"object", NULL, REPORT_ID},
                                            {"value", NULL, REPORT_ID},
                                            {0}};
    report_table *table = report_add_table(to, "history", "Its history", columns);
    size_t shown = 0;
    for (guint i = 0; i < self->rows->len; i++) {
        const mention *each = &g_array_index(self->rows, mention, i);
        if (i && is_repeat(each, each - 1))
            continue;
        g_autofree char *what = describe(self, each);
        bool is_loss = each->object != self->id && each->value != self->id;
        add_row(heap, table, each, is_loss ? "dropped" : inq_kind_name(each->kind), what);
        shown++;
    }
    if (died != STILL_ALIVE) {
        mention last = history_event(self->trace, died);
        add_row(heap, table, &last, "death", "dies");
    }
    if (shown <= SHORT_HISTORY)
        report_add_hints(table, REPORT_WHOLE);
}

void biography_report(const snapshot *heap, inq_object_id id, uint64_t born, uint64_t died,
                      report *to) {
    biography self = read_biography(heap->trace, id, born, died);
    tabulate(&self, heap, died, to);
    uint64_t left_out = self.own->left_out + self.losses - MIN(self.losses, MENTION_LIMIT);
    g_autofree char *count = report_format(report_count(left_out));
    report_add_fact(to, "history_left_out", NULL, report_count(left_out));
    if (left_out)
        report_add_note(to, "The history leaves out %s events in the middle of its life.", count);
    clear_biography(&self);
}

char *biography_last_loss(inq_trace *trace, inq_object_id id, uint64_t until, mention *store) {
    biography self = read_biography(trace, id, 0, until);
    *store = self.last_loss;
    char *words = self.losses ? describe_store(&self, store) : NULL;
    clear_biography(&self);
    return words;
}
