/* The event table writes the code that prints each kind, so a new event needs nothing here. */
#include "exchange/ndjson.h"
#include "exchange/sink.h"
#include "report/report.h"
#include "report/unicode.h"

#include <jansson.h>
#include <stddef.h>
#include <stdlib.h>

/* The things that an id can stand for. */
typedef enum subject {
    CLASSES,
    FIELDS,
    METHODS,
    SITES,
    THREADS,
    SUBJECT_COUNT
} subject;

typedef struct exporter {
    const inq_trace *trace;
    GHashTable *names[SUBJECT_COUNT]; /* from id to its name as a JSON string */
    bool defining;                    /* this event may change a name */
    sink to;
} exporter;

static char *quote(const char *text) {
    g_autofree char *valid = unicode_repair(text);
    json_auto_t *string = json_string(valid);
    return json_dumps(string, JSON_ENCODE_ANY);
}

static char *name_of(const inq_trace *trace, subject of, uint64_t id) {
    switch (of) {
    case CLASSES:
        return g_strdup(inq_trace_class(trace, (inq_class_id)id)->name);
    case FIELDS: {
        const inq_field *field = inq_trace_field(trace, (inq_field_id)id);
        return g_strconcat(inq_trace_class(trace, field->class_id)->name, ".", field->name, NULL);
    }
    case METHODS:
        return g_strdup(inq_trace_method(trace, (inq_method_id)id)->name);
    case SITES: {
        const inq_site *site = inq_trace_site(trace, (inq_site_id)id);
        return report_format(report_place(inq_trace_method(trace, site->method)->name, site->line));
    }
    default:
        return g_strdup(inq_trace_thread(trace, id)->name);
    }
}

static void put_name(exporter *self, const char *key, subject of, uint64_t id) {
    if (id == 0)
        return;
    void *handle = GSIZE_TO_POINTER(id);
    char *quoted = self->defining ? NULL : g_hash_table_lookup(self->names[of], handle);
    if (!quoted) {
        g_autofree char *name = name_of(self->trace, of, id);
        quoted = quote(name);
        g_hash_table_insert(self->names[of], handle, quoted);
    }
    sink_text(&self->to, key);
    sink_text(&self->to, quoted);
}

/* `word` is one of our own, and needs no escapes. */
static void put_word(exporter *self, const char *key, const char *word) {
    sink_text(&self->to, key);
    sink_text(&self->to, "\"");
    sink_text(&self->to, word);
    sink_text(&self->to, "\"");
}

#define KEY(name) ",\"" name "\":"
#define MEMBER(name) offsetof(inq_event, name)

/* `member` is a constant, so each use compiles to one case. */
G_ALWAYS_INLINE static inline void put_meaning(exporter *self, size_t member, uint64_t number) {
    switch (member) {
    case MEMBER(thread):
        put_name(self, KEY("thread_name"), THREADS, number);
        break;
    case MEMBER(subject):
        put_name(self, KEY("subject_name"), THREADS, number);
        break;
    case MEMBER(site):
        put_name(self, KEY("site_name"), SITES, number);
        break;
    case MEMBER(context):
        put_name(self, KEY("context_name"), SITES, number);
        break;
    case MEMBER(class_id):
        put_name(self, KEY("class_name"), CLASSES, number);
        break;
    case MEMBER(super_id):
        put_name(self, KEY("super_name"), CLASSES, number);
        break;
    case MEMBER(field):
        put_name(self, KEY("field_name"), FIELDS, number);
        break;
    case MEMBER(method):
        put_name(self, KEY("method_name"), METHODS, number);
        break;
    case MEMBER(root_kind):
        put_word(self, KEY("root_kind_name"), inq_root_kind_name((inq_root_kind)number));
        break;
    case MEMBER(strength):
        put_word(self, KEY("strength_name"), inq_strength_name((inq_strength)number));
        break;
    case MEMBER(gap):
        put_word(self, KEY("gap_name"), inq_gap_name((inq_gap)number));
        break;
    default:
        break;
    }
}

G_ALWAYS_INLINE static inline void put_number(exporter *self, size_t member, uint64_t number) {
    sink_number(&self->to, number);
    put_meaning(self, member, number);
}

static void put_text(exporter *self, G_GNUC_UNUSED size_t member, const char *text) {
    char *quoted = quote(text ? text : "");
    sink_text(&self->to, quoted);
    free(quoted);
}

static void put_objects(exporter *self, G_GNUC_UNUSED size_t member, inq_objects objects) {
    sink_text(&self->to, "[");
    for (uint32_t i = 0; i < objects.count; i++) {
        if (i > 0)
            sink_text(&self->to, ",");
        sink_number(&self->to, objects.ids[i]);
    }
    sink_text(&self->to, "]");
}

/* clang-format off */
#define PUT(member)                                                                                \
    (sink_text(&self->to, KEY(#member)),                                                           \
     _Generic(event->member, const char *: put_text, inq_objects: put_objects,                     \
              default: put_number)(self, MEMBER(member), event->member))
/* clang-format on */

/* Every line has its thread and time already. */
#define PUT_OWN(coding, member)                                                                    \
    if (MEMBER(member) != MEMBER(thread) && MEMBER(member) != MEMBER(nanos))                       \
        PUT(member);

#define DEFINE_PRINTER(code, NAME, name, members)                                                  \
    static void put_##name##_event(G_GNUC_UNUSED exporter *self,                                   \
                                   G_GNUC_UNUSED const inq_event *event) {                         \
        members                                                                                    \
    }
INQ_EVENTS(DEFINE_PRINTER, PUT_OWN)

#define LIST_PRINTER(code, NAME, name, members) [code] = put_##name##_event,
static void (*const printers[INQ_KIND_LIMIT])(exporter *, const inq_event *) = {
    INQ_EVENTS(LIST_PRINTER, INQ_IGNORE_MEMBER)};

static void put_event(exporter *self, const inq_event *event) {
    self->defining = (int)event->kind < INQ_FIRST_HAPPENING;
    put_word(self, "{\"kind\":", inq_kind_name(event->kind));
    PUT(number);
    PUT(nanos);
    PUT(thread);
    printers[event->kind](self, event);
    if (event->kind == INQ_ALLOC || event->kind == INQ_ALLOC_ARRAY)
        PUT(size);
    sink_text(&self->to, "}\n");
}

int ndjson_export(inq_trace *trace, FILE *out) {
    g_autofree exporter *self = g_new0(exporter, 1);
    self->trace = trace;
    self->to.out = out;
    for (size_t i = 0; i < SUBJECT_COUNT; i++)
        self->names[i] = g_hash_table_new_full(NULL, NULL, NULL, free);

    for (const inq_event *event; !self->to.error && (event = inq_trace_next(trace));)
        put_event(self, event);
    sink_flush(&self->to);

    for (size_t i = 0; i < SUBJECT_COUNT; i++)
        g_hash_table_unref(self->names[i]);
    return self->to.error;
}
