#include "snapshot/values.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    ELEMENTS_SHOWN = 8
};

typedef struct kept_value {
    snapshot_node node;
    uint32_t size : 31, is_cut : 1;
    const uint8_t *bytes;
} kept_value;

struct snapshot_values {
    GStringChunk *bytes;
    GArray *kept;
    GHashTable *fields; /* shape -> GArray of value_field */
};

snapshot_values *values_new(void) {
    snapshot_values *self = g_new(snapshot_values, 1);
    *self = (snapshot_values){
        g_string_chunk_new(1 << 20),
        g_array_sized_new(FALSE, FALSE, sizeof(kept_value), 1),
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref),
    };
    return self;
}

void values_free(snapshot_values *self) {
    g_string_chunk_free(self->bytes);
    g_array_unref(self->kept);
    g_hash_table_unref(self->fields);
    g_free(self);
}

void values_define(snapshot_values *self, uint32_t shape, value_field field) {
    GArray *fields = g_hash_table_lookup(self->fields, GUINT_TO_POINTER(shape));
    if (!fields) {
        fields = g_array_new(FALSE, FALSE, sizeof field);
        g_hash_table_insert(self->fields, GUINT_TO_POINTER(shape), fields);
    }
    g_array_append_val(fields, field);
}

void values_keep(snapshot_values *self, snapshot_node node, const uint8_t *bytes, uint32_t size,
                 bool is_cut) {
    const char *copy = g_string_chunk_insert_len(self->bytes, (const char *)bytes, size);
    g_array_append_val(self->kept, ((kept_value){node, size, is_cut, (const uint8_t *)copy}));
}

static int compare_nodes(const void *node, const void *value) {
    snapshot_node a = *(const snapshot_node *)node;
    snapshot_node b = ((const kept_value *)value)->node;
    return (a > b) - (a < b);
}

/* One object's bytes, and how to read them. It has no fields if nothing was kept. */
typedef struct contents {
    kept_value value;
    const value_field *fields;
    guint field_count;
} contents;

static contents contents_of(const snapshot *heap, snapshot_node node) {
    const snapshot_values *self = heap->values;
    if (!self)
        return (contents){0};
    const kept_value *value =
        bsearch(&node, self->kept->data, self->kept->len, sizeof *value, compare_nodes);
    const GArray *fields =
        g_hash_table_lookup(self->fields, GUINT_TO_POINTER(heap->shape_of[node]));
    return value && fields ? (contents){*value, (const value_field *)fields->data, fields->len}
                           : (contents){0};
}

static unsigned width_of(char type) {
    return strchr("ZB", type) ? 1 : strchr("CS", type) ? 2 : strchr("IF", type) ? 4 : 8;
}

static char *format_value(const uint8_t *bytes, char type) {
    union {
        int64_t whole;
        double real;
    } wide = {type != 'C' && bytes[0] & 0x80 ? -1 : 0};
    for (unsigned i = 0; i < width_of(type); i++)
        wide.whole = (int64_t)((uint64_t)wide.whole << 8 | bytes[i]);
    union {
        int32_t whole;
        float real;
    } narrow = {(int32_t)wide.whole};
    if (type == 'Z')
        return g_strdup(wide.whole ? "true" : "false");
    if (type == 'F' || type == 'D')
        return g_strdup_printf("%.*g", type == 'F' ? 7 : 15, type == 'F' ? narrow.real : wide.real);
    return g_strdup_printf("%" PRId64, wide.whole);
}

static char *field_value(const contents *object, const char *name) {
    for (const value_field *each = object->fields; each < object->fields + object->field_count;
         each++) {
        if (g_strcmp0(each->name, name) == 0)
            return format_value(object->value.bytes + each->offset, each->type);
    }
    return NULL;
}

char *values_text(const snapshot *heap, snapshot_node node) {
    g_autofree char *coder = NULL;
    if (g_str_equal(snapshot_shape_of(heap, node)->class_name, "java.lang.String")) {
        contents string = contents_of(heap, node);
        coder = string.fields ? field_value(&string, "coder") : NULL;
        node = snapshot_follow(heap, node, "value");
    }
    contents array = contents_of(heap, node);
    if (!array.fields || array.fields->name || !strchr("BC", array.fields->type))
        return NULL;
    const char *encoding = array.fields->type == 'C'    ? "UTF-16BE"
                           : g_strcmp0(coder, "1") == 0 ? "UTF-16LE"
                                                        : "ISO-8859-1";
    gsize used; /* asking for it allows a cut within a surrogate pair */
    g_autofree char *text = g_convert((const char *)array.value.bytes, array.value.size, "UTF-8",
                                      encoding, &used, NULL, NULL);
    return text ? g_strconcat(text, array.value.is_cut ? "…" : "", NULL) : NULL;
}

static char *describe_array(const contents *array) {
    unsigned width = width_of(array->fields->type);
    uint32_t count = array->value.size / width;
    GString *text = g_string_new("{");
    for (uint32_t i = 0; i < MIN(count, ELEMENTS_SHOWN); i++) {
        g_autofree char *element =
            format_value(array->value.bytes + i * width, array->fields->type);
        g_string_append_printf(text, "%s%s", i ? ", " : "", element);
    }
    g_string_append(text, count > ELEMENTS_SHOWN ? ", …}" : "}");
    return g_string_free(text, FALSE);
}

static char *describe_itself(const snapshot *heap, snapshot_node node) {
    const snapshot_shape *shape = snapshot_shape_of(heap, node);
    g_autofree char *text =
        g_str_equal(shape->class_name, "byte[]") ? NULL : values_text(heap, node);
    if (text)
        return g_strconcat("\"", text, "\"", NULL);
    contents object = contents_of(heap, node);
    if (!object.fields)
        return NULL;
    return shape->is_array ? describe_array(&object) : field_value(&object, "value");
}

char *values_describe(const snapshot *heap, snapshot_node node) {
    if (!heap->values)
        return NULL;
    char *own = describe_itself(heap, node);
    for (const char *const *field = (const char *const[]){"key", "name", NULL}; !own && *field;
         field++) {
        g_autofree char *part = describe_itself(heap, snapshot_follow(heap, node, *field));
        own = part ? g_strconcat(*field, "=", part, NULL) : NULL;
    }
    return own;
}

void values_each_field(const snapshot *heap, snapshot_node node,
                       void (*visit)(void *data, const char *name, const char *value), void *data) {
    contents object = contents_of(heap, node);
    for (guint i = 0; i < object.field_count && object.fields[i].name; i++) {
        const value_field *field = &object.fields[i];
        g_autofree char *value = format_value(object.value.bytes + field->offset, field->type);
        visit(data, field->name, value);
    }
}
