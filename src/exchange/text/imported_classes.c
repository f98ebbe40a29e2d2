#include "exchange/text/imported_classes.h"

#include "exchange/text/name_table.h"
#include "exchange/text/text_names.h"

#define BYTES_OF(value) ((slice){(const char *)&(value), sizeof(value)})

typedef enum topic {
    CLASSES,
    MIRRORS,
    SIZES,
    FIELDS,
    STATICS,
    TOPIC_COUNT
} topic;

static uint64_t scope(topic about, inq_class_id class_id) {
    return (uint64_t)class_id * TOPIC_COUNT + about;
}

static void clear_class(void *data) {
    imported_class *class = data;
    if (class->fields)
        g_array_unref(class->fields);
}

static void clear_field(void *data) {
    imported_field *field = data;
    g_free(field->name);
    g_free(field->descriptor);
}

static GArray *new_table(guint entry_size, GDestroyNotify clear) {
    GArray *table = g_array_new(FALSE, TRUE, entry_size);
    g_array_set_clear_func(table, clear);
    return g_array_set_size(table, 1);
}

void imported_classes_init(imported_classes *all, trace_writer *draft, char **app_packages) {
    *all = (imported_classes){
        .draft = draft,
        .app_packages = app_packages,
        .names = name_table_new(),
        .classes = new_table(sizeof(imported_class), clear_class),
        .fields = new_table(sizeof(imported_field), clear_field),
        .layouts = ALL_OBJECT_LAYOUTS,
    };
    imported_class_named(all, slice_of("java/lang/Object"));
    imported_class_named(all, slice_of(TEXT_UNKNOWN_CLASS));
    imported_class_named(all, slice_of("java/lang/Class"));
}

void imported_classes_clear(imported_classes *all) {
    g_hash_table_unref(all->names);
    g_array_unref(all->classes);
    g_array_unref(all->fields);
}

static inq_class_id add_class(imported_classes *all, slice name, inq_class_id namesake_of) {
    inq_class_id id = all->classes->len;
    imported_class class = {name, namesake_of,
                            .fields = g_array_new(FALSE, FALSE, sizeof(inq_field_id))};
    g_array_append_val(all->classes, class);
    trace_write_class(all->draft, &(inq_event){.class_id = id});
    return id;
}

static inq_class_id add_namesake(imported_classes *all, inq_class_id first) {
    return add_class(all, imported_class_at(all, first)->name, first);
}

inq_class_id imported_class_named(imported_classes *all, slice name) {
    inq_class_id id = name_table_find(all->names, CLASSES, name);
    return id ? id
              : add_class(all, name_table_add(all->names, CLASSES, name, all->classes->len), 0);
}

inq_class_id imported_class_of_size(imported_classes *all, inq_class_id class_id, uint32_t size) {
    imported_class *class = imported_class_at(all, class_id);
    class->size = class->size ? class->size : size;
    if (G_LIKELY(class->size == size))
        return class_id;
    inq_class_id id = name_table_find(all->names, scope(SIZES, class_id), BYTES_OF(size));
    if (!id) {
        id = add_namesake(all, class_id);
        imported_class_at(all, id)->size = size;
        name_table_add(all->names, scope(SIZES, class_id), BYTES_OF(size), id);
    }
    return id;
}

inq_class_id imported_class_of_mirror(imported_classes *all, slice name, inq_object_id mirror,
                                      bool *is_new) {
    inq_class_id id = name_table_find(all->names, MIRRORS, BYTES_OF(mirror));
    *is_new = id == 0;
    if (id)
        return id;
    id = imported_class_named(all, name);
    id = imported_class_at(all, id)->has_mirror ? add_namesake(all, id) : id;
    imported_class_at(all, id)->has_mirror = true;
    name_table_add(all->names, MIRRORS, BYTES_OF(mirror), id);
    return id;
}

static inq_field_id find_field(const imported_classes *all, inq_class_id class_id, slice name,
                               bool is_static) {
    return name_table_find(all->names, scope(is_static ? STATICS : FIELDS, class_id), name);
}

static bool is_reference(slice descriptor) {
    return slice_starts(descriptor, "L") || slice_starts(descriptor, "[");
}

static inq_field_id add_field(imported_classes *all, inq_class_id class_id, slice name,
                              slice descriptor, bool is_static) {
    inq_field_id id = all->fields->len;
    imported_field field = {slice_dup(name), text_class_file_name(descriptor), is_static, 0};
    g_array_append_val(all->fields, field);
    g_array_append_val(imported_class_at(all, class_id)->fields, id);
    if (is_reference(descriptor) && !find_field(all, class_id, name, is_static))
        name_table_add(all->names, scope(is_static ? STATICS : FIELDS, class_id), name, id);
    trace_write_field(all->draft, &(inq_event){.field = id, .class_id = IMPORTED_OBJECT_CLASS});
    return id;
}

inq_field_id imported_reference_field(imported_classes *all, inq_class_id class_id, slice name,
                                      bool is_static) {
    inq_field_id id = find_field(all, class_id, name, is_static);
    return id ? id : add_field(all, class_id, name, slice_of("Ljava/lang/Object;"), is_static);
}

void imported_class_list_field(imported_classes *all, inq_class_id class_id, slice name,
                               slice descriptor, bool is_static) {
    if (!imported_class_at(all, class_id)->is_listed ||
        (is_reference(descriptor) && !find_field(all, class_id, name, is_static)))
        add_field(all, class_id, name, descriptor, is_static);
}

bool imported_classes_have_only_longer(const imported_classes *all, slice name) {
    return name_table_has_only_longer(all->names, CLASSES, name);
}

static bool is_in_any(slice name, const char *const *packages) {
    for (; *packages; packages++) {
        g_autofree char *path = g_strdelimit(g_strdup(*packages), ".", '/');
        size_t length = strcspn(path, "*");
        length -= length && path[length - 1] == '/';
        if (slice_has_prefix(name, (slice){path, length}) &&
            (length == 0 || length == name.length || strchr("/$", name.start[length])))
            return true;
    }
    return false;
}

bool imported_classes_is_application(const imported_classes *all, slice name) {
    static const char *const jdk[] = {"java",
                                      "javax",
                                      "jdk",
                                      "sun",
                                      "com.sun",
                                      "org.w3c.dom",
                                      "org.xml.sax",
                                      "org.ietf.jgss",
                                      "org.jcp",
                                      "netscape.javascript",
                                      TEXT_UNKNOWN_CLASS,
                                      NULL};
    if (slice_starts(name, "[") || memmem(name.start, name.length, "$$Lambda", strlen("$$Lambda")))
        return false;
    return all->app_packages ? is_in_any(name, (const char *const *)all->app_packages)
                             : !is_in_any(name, jdk);
}
