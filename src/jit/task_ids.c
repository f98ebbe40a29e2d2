#include "jit/task_ids.h"

#include "jit/names.h"

enum {
    ID_LIMIT = 1 << 20 /* they count the objects that one compilation looks at */
};

typedef struct meaning {
    uint64_t task; /* in which it holds */
    jit_method *method;
    uint32_t name_start, name_length; /* of a type, in `spellings` */
    char primitive;                   /* its letter in a signature */
} meaning;

struct task_ids {
    jit_log *log;
    uint64_t task;
    GArray *meanings;
    GString *spellings, *method_text;
};

task_ids *task_ids_new(jit_log *log) {
    task_ids *ids = g_new(task_ids, 1);
    *ids = (task_ids){log, 1, g_array_new(FALSE, TRUE, sizeof(meaning)), g_string_new(NULL),
                      g_string_new(NULL)};
    return ids;
}

void task_ids_free(task_ids *ids) {
    g_array_unref(ids->meanings);
    g_string_free(ids->spellings, TRUE);
    g_string_free(ids->method_text, TRUE);
    g_free(ids);
}

void task_ids_forget(task_ids *ids) {
    ids->task++;
    g_string_truncate(ids->spellings, 0);
}

static const meaning *meaning_of(const task_ids *ids, slice id) {
    static const meaning none;
    uint64_t index = (uint64_t)text_integer(id, -1);
    if (index >= ids->meanings->len)
        return &none;
    const meaning *found = &g_array_index(ids->meanings, meaning, index);
    return found->task == ids->task ? found : &none;
}

static slice spelling_of(const task_ids *ids, const meaning *type) {
    return (slice){ids->spellings->str + type->name_start, type->name_length};
}

static void append(GString *out, slice text) {
    if (text.length)
        g_string_append_len(out, text.start, (gssize)text.length);
}

static void append_descriptor(task_ids *ids, slice id) {
    GString *out = ids->method_text;
    const meaning *type = meaning_of(ids, id);
    slice name = spelling_of(ids, type);
    if (type->primitive) {
        g_string_append_c(out, type->primitive);
    } else if (slice_starts(name, "[") || slice_ends(name, ";")) {
        append(out, name);
    } else {
        g_string_append_c(out, 'L');
        append(out, name);
        g_string_append_c(out, ';');
    }
}

/* Spells the method as the tty section does, so that both name the same one. */
static jit_method *read_method(task_ids *ids, const jit_tag *tag) {
    GString *out = g_string_truncate(ids->method_text, 0);
    append(out, spelling_of(ids, meaning_of(ids, tag_text(tag, "holder"))));
    g_string_append_c(out, ' ');
    append(out, tag_text(tag, "name"));
    g_string_append_c(out, ' ');
    g_string_append_c(out, '(');
    slice arguments = tag_text(tag, "arguments"), first;
    while (arguments.length && slice_cut(&arguments, " ", &first))
        append_descriptor(ids, first);
    if (arguments.length)
        append_descriptor(ids, arguments);
    g_string_append_c(out, ')');
    append_descriptor(ids, tag_text(tag, "return"));

    jit_method *method = jit_method_of(ids->log, (slice){out->str, out->len});
    uint32_t bytes = tag_counter(tag, "bytes"), invocations = tag_counter(tag, "iicount");
    method->bytes = MAX(method->bytes, bytes);
    method->invocations = MAX(method->invocations, invocations);
    return method;
}

static char letter_of(slice primitive) {
    if (slice_is(primitive, "boolean"))
        return 'Z';
    if (slice_is(primitive, "long"))
        return 'J';
    return primitive.length ? g_ascii_toupper(*primitive.start) : '?';
}

void task_ids_declare(task_ids *ids, const jit_tag *tag) {
    uint64_t id = (uint64_t)tag_integer(tag, "id", -1);
    if (id >= ID_LIMIT)
        return;
    meaning declared = {.task = ids->task};
    if (tag->element == TAG_method) {
        declared.method = read_method(ids, tag);
    } else if (tag->element == TAG_type) {
        declared.primitive = letter_of(tag_text(tag, "name"));
    } else {
        slice name = tag_text(tag, "name");
        declared.name_start = (uint32_t)ids->spellings->len;
        declared.name_length = (uint32_t)name.length;
        append(ids->spellings, name);
    }
    if (id >= ids->meanings->len)
        g_array_set_size(ids->meanings, (guint)id + 1);
    g_array_index(ids->meanings, meaning, id) = declared;
}

const char *task_ids_class(const task_ids *ids, slice id) {
    const meaning *type = meaning_of(ids, id);
    return type->name_length ? jit_class_word(ids->log, spelling_of(ids, type)) : NULL;
}

jit_method *task_ids_method(const task_ids *ids, slice id) {
    jit_method *method = meaning_of(ids, id)->method;
    return method ? method : ids->log->unknown_method;
}
