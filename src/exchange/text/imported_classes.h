/*
 * The classes and fields that a text trace mentions. It gives them piecemeal, so the draft gets a
 * placeholder for each at once, and the real definitions are written when all is known.
 *
 * The text names no superclasses, so a class here holds its inherited fields as its own. Nor does
 * it name loaders. Where a second size or a second mirror shows that two classes share a name, the
 * second is a *namesake*: a subclass of the first, with statics of its own.
 */
#ifndef INQUEST_EXCHANGE_TEXT_IMPORTED_CLASSES_H
#define INQUEST_EXCHANGE_TEXT_IMPORTED_CLASSES_H

#include "exchange/object_layout.h"
#include "input/slice.h"
#include "trace/writer.h"

enum {
    IMPORTED_OBJECT_CLASS = 1,
    IMPORTED_UNKNOWN_CLASS,
    IMPORTED_MIRROR_CLASS,
};

typedef struct imported_field {
    char *name, *descriptor;
    bool is_static;
    inq_field_id final_id; /* in the real trace */
} imported_field;

typedef struct imported_class {
    slice name;
    inq_class_id namesake_of;
    GArray *fields;      /* of inq_field_id */
    uint32_t size;       /* of an instance that was allocated; 0 if there is none */
    uint32_t found_size; /* of one that was not */
    bool has_mirror;
    bool is_listed;    /* in class.txt */
    bool is_reference; /* known to extend java.lang.ref.Reference */
} imported_class;

typedef struct imported_classes {
    trace_writer *draft;
    char **app_packages; /* NULL for anything outside the JDK */
    GHashTable *names;
    GArray *classes, *fields;
    object_layouts layouts;
} imported_classes;

void imported_classes_init(imported_classes *all, trace_writer *draft, char **app_packages);
void imported_classes_clear(imported_classes *all);

static inline imported_class *imported_class_at(const imported_classes *all, inq_class_id id) {
    return &g_array_index(all->classes, imported_class, id);
}

static inline imported_field *imported_field_at(const imported_classes *all, inq_field_id id) {
    return &g_array_index(all->fields, imported_field, id);
}

/* These add what is not there yet. */
inq_class_id imported_class_named(imported_classes *all, slice name);
inq_class_id imported_class_of_size(imported_classes *all, inq_class_id class_id, uint32_t size);
/* `*is_new` tells whether this is the first that was heard of the mirror. */
inq_class_id imported_class_of_mirror(imported_classes *all, slice name, inq_object_id mirror,
                                      bool *is_new);
inq_field_id imported_reference_field(imported_classes *all, inq_class_id class_id, slice name,
                                      bool is_static);

/* For class.txt. A class's later blocks add only the reference fields that it lacks. */
void imported_class_list_field(imported_classes *all, inq_class_id class_id, slice name,
                               slice descriptor, bool is_static);

/* Whether the name is no class's, but is the start of one's. */
bool imported_classes_have_only_longer(const imported_classes *all, slice name);
bool imported_classes_is_application(const imported_classes *all, slice name);

#endif
