#include "exchange/text/text_writer.h"

#include "exchange/text/text_names.h"

#include <inttypes.h>

static GArray *new_names(const char *unknown) {
    slice first = slice_of(unknown);
    return g_array_append_vals(g_array_new(FALSE, TRUE, sizeof(slice)), &first, 1);
}

text_writer *text_writer_new(const inq_trace *trace, FILE *out) {
    text_writer *to = g_new0(text_writer, 1);
    to->trace = trace;
    to->strings = g_string_chunk_new(1 << 16);
    to->classes = new_names(TEXT_UNKNOWN_CLASS);
    to->methods = new_names(TEXT_UNKNOWN_METHOD);
    to->fields = new_names("?");
    to->hidden_fields = g_hash_table_new(g_direct_hash, g_direct_equal);
    to->threads = g_hash_table_new(g_direct_hash, g_direct_equal);
    to->thread_names = g_hash_table_new(g_str_hash, g_str_equal);
    to->thread_name = slice_of(TEXT_VM_THREAD);
    g_hash_table_insert(to->threads, NULL, TEXT_VM_THREAD);
    g_hash_table_add(to->thread_names, TEXT_VM_THREAD);
    to->pages = g_hash_table_new_full(g_direct_hash, g_direct_equal, NULL, g_free);
    to->out.out = out;
    return to;
}

int text_writer_close(text_writer *to) {
    sink_flush(&to->out);
    int error = to->out.error;
    g_string_chunk_free(to->strings);
    g_array_unref(to->classes);
    g_array_unref(to->methods);
    g_array_unref(to->fields);
    g_hash_table_unref(to->hidden_fields);
    g_hash_table_unref(to->threads);
    g_hash_table_unref(to->thread_names);
    g_hash_table_unref(to->pages);
    g_free(to);
    return error;
}

/* Frees `name`. */
static void learn(text_writer *to, GArray *names, uint32_t id, char *name) {
    g_array_set_size(names, MAX(names->len, id + 1));
    g_array_index(names, slice, id) = slice_of(g_string_chunk_insert(to->strings, name));
    g_free(name);
}

static char *method_name(const inq_event *method) {
    g_autofree char *holder = text_name(method->holder);
    g_autofree char *name = text_name(method->name);
    g_autofree char *descriptor = text_name(method->descriptor);
    return g_strdup_printf("%s.%s %s", holder, name, descriptor);
}

void text_writer_define(text_writer *to, const inq_event *event) {
    if (event->kind == INQ_CLASS)
        learn(to, to->classes, event->class_id, text_class_name(event->descriptor));
    else if (event->kind == INQ_METHOD)
        learn(to, to->methods, event->method, method_name(event));
    else if (event->kind == INQ_FIELD)
        learn(to, to->fields, event->field, text_escape(event->name, ":"));
}

written_object *text_writer_object(text_writer *to, inq_object_id id) {
    uint64_t key = (id >> TEXT_PAGE_BITS) + 1;
    struct written_page *cached = &to->cache[key % TEXT_PAGE_CACHE];
    if (G_UNLIKELY(cached->key != key)) {
        *cached = (struct written_page){key, g_hash_table_lookup(to->pages, GSIZE_TO_POINTER(key))};
        if (!cached->objects) {
            cached->objects = g_new0(written_object, 1 << TEXT_PAGE_BITS);
            g_hash_table_insert(to->pages, GSIZE_TO_POINTER(key), cached->objects);
        }
    }
    return &cached->objects[id % (1 << TEXT_PAGE_BITS)];
}

static void put(text_writer *to, slice text) {
    sink_bytes(&to->out, text.start, text.length);
}

static void put_name(text_writer *to, const GArray *names, uint32_t id) {
    const slice *all = (const slice *)(const void *)names->data;
    put(to, id < names->len && all[id].start ? all[id] : all[0]);
}

void text_write_id(text_writer *to, slice key, uint64_t id) {
    char digits[] = "0x0000000000000000";
    for (char *digit = digits + sizeof digits - 1; id; id >>= 4)
        *--digit = "0123456789abcdef"[id & 15];
    put(to, key);
    sink_bytes(&to->out, digits, sizeof digits - 1);
}

void text_write_number(text_writer *to, slice key, uint64_t number) {
    put(to, key);
    sink_number(&to->out, number);
}

void text_write_class(text_writer *to, slice key, inq_class_id class_id) {
    put(to, key);
    put_name(to, to->classes, class_id);
}

void text_write_class_of(text_writer *to, slice key, inq_object_id object) {
    put(to, key);
    if (object)
        put_name(to, to->classes, text_writer_object(to, object)->class_id);
    else
        sink_text(&to->out, "NULL");
}

static unsigned count_hiders(text_writer *to, inq_class_id class_id, inq_field_id field) {
    void *key = GSIZE_TO_POINTER((uint64_t)class_id * (INQ_ID_LIMIT + 1) + field);
    void *count;
    if (!g_hash_table_lookup_extended(to->hidden_fields, key, NULL, &count)) {
        count = GUINT_TO_POINTER(text_field_hiders(to->trace, class_id, field));
        g_hash_table_insert(to->hidden_fields, key, count);
    }
    return GPOINTER_TO_UINT(count);
}

void text_write_field(text_writer *to, inq_class_id class_id, inq_field_id field) {
    sink_text(&to->out, ", F:");
    for (unsigned hiders = count_hiders(to, class_id, field); hiders; hiders--)
        sink_text(&to->out, TEXT_HIDDEN_FIELD);
    put_name(to, to->fields, field);
}

/* The name is all that tells threads apart, so each gets one of its own, and keeps it. */
static char *name_thread(text_writer *to, inq_thread_id thread) {
    g_autofree char *given = text_escape(inq_trace_thread(to->trace, thread)->name, "");
    g_autoptr(GString) name = g_string_new(g_strstrip(given));
    while (name->len == 0 || g_hash_table_contains(to->thread_names, name->str))
        g_string_append_printf(name, "#%" PRIu64, thread);
    char *kept = g_string_chunk_insert(to->strings, name->str);
    g_hash_table_add(to->thread_names, kept);
    g_hash_table_insert(to->threads, GSIZE_TO_POINTER(thread), kept);
    return kept;
}

void text_write_thread(text_writer *to, inq_thread_id thread) {
    if (G_UNLIKELY(thread != to->thread)) {
        const char *name = g_hash_table_lookup(to->threads, GSIZE_TO_POINTER(thread));
        to->thread_name = slice_of(name ? name : name_thread(to, thread));
        to->thread = thread;
    }
    sink_text(&to->out, ", T:");
    put(to, to->thread_name);
}

void text_write_method(text_writer *to, inq_method_id method) {
    sink_text(&to->out, ", M:");
    if (method == TEXT_FOUND)
        sink_text(&to->out, TEXT_FOUND_METHOD);
    else
        put_name(to, to->methods, method);
    sink_text(&to->out, "\n");
}
