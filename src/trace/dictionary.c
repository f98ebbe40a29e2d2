#include "trace/dictionary.h"

#include <string.h>

static const inq_class unknown_class = {.name = "?", .descriptor = "?"};
static const inq_field unknown_field = {.name = "?", .descriptor = "?"};
static const inq_method unknown_method = {.name = "?", .descriptor = "?", .file = "?"};
static const inq_site unknown_site;
static const inq_thread unknown_thread = {.name = "?"};

static GArray *new_table(const void *unknown, guint entry_size) {
    return g_array_append_vals(g_array_new(FALSE, FALSE, entry_size), unknown, 1);
}

void dictionary_init(dictionary *names) {
    *names = (dictionary){
        .strings = g_string_chunk_new(1 << 16),
        .classes = new_table(&unknown_class, sizeof unknown_class),
        .fields = new_table(&unknown_field, sizeof unknown_field),
        .methods = new_table(&unknown_method, sizeof unknown_method),
        .sites = new_table(&unknown_site, sizeof unknown_site),
        .threads = g_hash_table_new_full(g_direct_hash, g_direct_equal, NULL, g_free),
        .properties = g_hash_table_new(g_str_hash, g_str_equal),
    };
}

void dictionary_clear(dictionary *names) {
    g_array_unref(names->classes);
    g_array_unref(names->fields);
    g_array_unref(names->methods);
    g_array_unref(names->sites);
    g_hash_table_unref(names->threads);
    g_hash_table_unref(names->properties);
    g_string_chunk_free(names->strings);
}

static char *keep(dictionary *names, const char *text) {
    return g_string_chunk_insert_const(names->strings, text);
}

static bool put(GArray *table, uint32_t id, const void *entry) {
    if (id == 0 || id >= INQ_ID_LIMIT)
        return false;
    size_t size = g_array_get_element_size(table);
    guint filled = table->len;
    g_array_set_size(table, MAX(filled, id + 1));
    for (; filled < id; filled++)
        memcpy(table->data + filled * size, table->data, size);
    memcpy(table->data + id * size, entry, size);
    return true;
}

static const char *primitive_name(char code) {
    static const char codes[] = "ZBCSIJFDV";
    static const char *const names[] = {"boolean", "byte",  "char",   "short", "int",
                                        "long",    "float", "double", "void"};
    const char *found = code ? strchr(codes, code) : NULL;
    return found ? names[found - codes] : "?";
}

/* Slashes become dots, and the dot in a hidden class's name a slash, as in Class.getName(). */
static GString *dotted(const char *name, size_t length) {
    GString *text = g_string_new_len(name, (gssize)length);
    for (char *c = text->str; *c; c++) {
        if (*c == '/' || *c == '.')
            *c = *c == '/' ? '.' : '/';
    }
    return text;
}

char *dictionary_type_name(const char *descriptor) {
    size_t dimensions = strspn(descriptor, "[");
    const char *element = descriptor + dimensions;
    GString *name = *element == 'L' ? dotted(element + 1, strcspn(element + 1, ";"))
                                    : g_string_new(primitive_name(*element));
    while (dimensions--)
        g_string_append(name, "[]");
    return g_string_free(name, FALSE);
}

static bool is_reference(const char *descriptor) {
    return *descriptor == 'L' || *descriptor == '[';
}

static bool define_class(dictionary *names, const inq_event *event) {
    g_autofree char *name = dictionary_type_name(event->descriptor);
    inq_class entry = {
        .name = keep(names, name),
        .descriptor = keep(names, event->descriptor),
        .super_id = event->super_id,
        .size = (uint32_t)event->size,
        .element_size = event->element_size,
        .holds_references = event->descriptor[0] == '[' && is_reference(event->descriptor + 1),
        .strength = event->strength,
        .flags = event->flags,
    };
    /* A superclass has the smaller id, so that no chain of them is a loop. */
    return event->super_id < MIN(event->class_id, names->classes->len) &&
           event->strength <= INQ_PHANTOM && put(names->classes, event->class_id, &entry);
}

static bool define_field(dictionary *names, const inq_event *event) {
    if (event->class_id == 0 || event->class_id >= names->classes->len)
        return false;
    inq_class *holder = &g_array_index(names->classes, inq_class, event->class_id);
    if (holder->field_count == 0)
        holder->first_field = event->field;
    inq_field entry = {
        .name = keep(names, event->name),
        .descriptor = keep(names, event->descriptor),
        .class_id = event->class_id,
        .offset = event->offset,
        .flags = event->flags,
        .is_reference = is_reference(event->descriptor),
    };
    return event->field == holder->first_field + holder->field_count++ &&
           put(names->fields, event->field, &entry);
}

static bool define_method(dictionary *names, const inq_event *event) {
    g_autoptr(GString) name = dotted(event->holder, strlen(event->holder));
    g_string_append_printf(name, ".%s", event->name);
    inq_method entry = {keep(names, name->str), keep(names, event->descriptor),
                        keep(names, event->file), event->flags};
    return put(names->methods, event->method, &entry);
}

bool dictionary_define(dictionary *names, const inq_event *definition) {
    switch (definition->kind) {
    case INQ_PROPERTY:
        g_hash_table_insert(names->properties, keep(names, definition->name),
                            keep(names, definition->text));
        return true;
    case INQ_CLASS:
        return define_class(names, definition);
    case INQ_INTERFACE:
        return MAX(definition->class_id, definition->super_id) < names->classes->len;
    case INQ_FIELD:
        return define_field(names, definition);
    case INQ_METHOD:
        return define_method(names, definition);
    case INQ_SITE:
        return definition->method < names->methods->len &&
               put(names->sites, definition->site,
                   &(inq_site){definition->method, definition->line});
    case INQ_THREAD: {
        inq_thread entry = {keep(names, definition->name), definition->flags};
        g_hash_table_insert(names->threads, GSIZE_TO_POINTER(definition->subject),
                            g_memdup2(&entry, sizeof entry));
        return true;
    }
    default:
        return false;
    }
}

const inq_thread *dictionary_thread(const dictionary *names, inq_thread_id id) {
    const inq_thread *thread = g_hash_table_lookup(names->threads, GSIZE_TO_POINTER(id));
    return thread ? thread : &unknown_thread;
}
