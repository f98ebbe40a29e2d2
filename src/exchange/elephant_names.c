#include "exchange/elephant_names.h"
#include "exchange/class_words.h"

typedef struct numbered_site {
    tally_key key;
    uint32_t number;
} numbered_site;

/* Whether a static method with this descriptor has a reference in the slot. */
static bool takes_reference_in(const char *descriptor, uint32_t wanted) {
    const char *at = descriptor + (*descriptor == '(');
    for (uint32_t slot = 0; *at && *at != ')' && slot <= wanted; slot++) {
        if (slot == wanted)
            return *at == 'L' || *at == '[';
        slot += *at == 'J' || *at == 'D';
        at += strspn(at, "[");
        at = *at == 'L' ? strchrnul(at, ';') : at;
        at += *at != '\0';
    }
    return false;
}

/* A trace does not say which methods are static. A receiver gives itself away: it moves the
 * arguments up a slot, so that the last reference lands where a static method has none. */
static void note_parameter(elephant_names *names, const inq_event *event) {
    inq_method_id id = inq_trace_site(names->trace, event->site)->method;
    if (!names->has_receiver[id])
        names->has_receiver[id] =
            !takes_reference_in(inq_trace_method(names->trace, id)->descriptor, event->index);
}

static void note_interface(elephant_names *names, const inq_event *event) {
    GString **list = &names->interfaces[event->class_id];
    if (!*list)
        *list = g_string_new(NULL);
    g_string_append_printf(*list, " I:0x%x", event->super_id);
}

void elephant_names_init(elephant_names *names, inq_trace *trace) {
    inq_limits limits = inq_trace_limits(trace);
    *names =
        (elephant_names){trace, g_new0(bool, limits.methods), g_new0(GString *, limits.classes),
                         tallies_new(sizeof(numbered_site))};
    for (inq_method_id id = 0; id < limits.methods; id++)
        names->has_receiver[id] = g_str_has_suffix(inq_trace_method(trace, id)->name, ".<init>");
    inq_trace_rewind(trace);
    inq_trace_want(trace, INQ_KIND_BIT(INQ_PARAMETER) | INQ_KIND_BIT(INQ_INTERFACE));
    for (const inq_event *event; (event = inq_trace_next(trace));) {
        if (event->kind == INQ_PARAMETER)
            note_parameter(names, event);
        else if (event->kind == INQ_INTERFACE)
            note_interface(names, event);
    }
    inq_trace_rewind(trace);
}

void elephant_names_clear(elephant_names *names) {
    for (inq_class_id id = inq_trace_limits(names->trace).classes; id-- > 0;) {
        if (names->interfaces[id])
            g_string_free(names->interfaces[id], TRUE);
    }
    g_free(names->interfaces);
    g_free(names->has_receiver);
    tallies_free(names->sites);
}

uint32_t elephant_site(elephant_names *names, inq_site_id site, inq_class_id class_id) {
    numbered_site *entry =
        tallies_at(names->sites, (tally_key){.site = site, .class_id = class_id});
    if (!entry->number)
        entry->number = names->sites->records->len;
    return entry->number;
}

static char *class_word(const char *dotted_name) {
    return g_strdelimit(word_of(dotted_name), ".", '/');
}

/* Returns the class's name. */
static char *write_class(const elephant_names *names, inq_class_id id, FILE *out) {
    const inq_class *class = inq_trace_class(names->trace, id);
    char *name = class_word(class->name);
    bool is_interface = class->flags & INQ_IS_INTERFACE;
    fprintf(out, "%c 0x%x %s", is_interface ? 'I' : 'C', id, name);
    if (class->super_id && !is_interface)
        fprintf(out, " 0x%x", class->super_id);
    fprintf(out, "%s\n", names->interfaces[id] ? names->interfaces[id]->str : "");
    for (inq_field_id i = class->first_field; i < class->first_field + class->field_count; i++) {
        const inq_field *field = inq_trace_field(names->trace, i);
        g_autofree char *word = word_of(field->name);
        g_autofree char *type = word_of(field->descriptor);
        fprintf(out, "F %c 0x%x %s 0x%x %s %s\n", field->flags & INQ_STATIC ? 'S' : 'I', i, word,
                id, name, type);
    }
    return name;
}

void elephant_names_write(const elephant_names *names, FILE *out) {
    const inq_trace *trace = names->trace;
    inq_limits limits = inq_trace_limits(trace);
    g_autoptr(GHashTable) ids = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (inq_class_id id = 1; id < limits.classes; id++) {
        if (!inq_trace_class(trace, id)->element_size)
            g_hash_table_insert(ids, write_class(names, id, out), GUINT_TO_POINTER(id));
    }

    /* A method knows its class only by name, and the trace may describe no such class. */
    g_autofree inq_class_id *holders = g_new0(inq_class_id, limits.methods);
    for (inq_method_id id = 1; id < limits.methods; id++) {
        const inq_method *method = inq_trace_method(trace, id);
        g_autofree char *holder = class_word(method->name);
        g_autofree char *descriptor = word_of(method->descriptor);
        char *slash = strrchr(holder, '/');
        if (!slash)
            continue;
        *slash = '\0';
        holders[id] = GPOINTER_TO_UINT(g_hash_table_lookup(ids, holder));
        if (!holders[id]) {
            holders[id] = limits.classes++;
            g_hash_table_insert(ids, g_strdup(holder), GUINT_TO_POINTER(holders[id]));
            fprintf(out, "C 0x%x %s\n", holders[id], holder);
        }
        fprintf(out, "N 0x%x 0x%x %s %s %s %c\n", id, holders[id], holder, slash + 1, descriptor,
                names->has_receiver[id] ? 'I' : 'S');
    }

    for (guint i = 0; i < names->sites->records->len; i++) {
        const numbered_site *site = names->sites->records->pdata[i];
        inq_method_id method = inq_trace_site(trace, site->key.site)->method;
        g_autofree char *type = word_of(inq_trace_class(trace, site->key.class_id)->descriptor);
        fprintf(out, "S 0x%x 0x%x 0x%x %s %d\n", method, holders[method], site->number, type,
                *type == '[');
    }
}
