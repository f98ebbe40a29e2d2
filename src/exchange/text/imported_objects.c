#include "exchange/text/imported_objects.h"

#include "exchange/text/text_names.h"

enum {
    CLASSES_OF_A_HASH = 64 /* chance gives a few, but -XX:hashCode=2 gives every object one hash */
};

void imported_objects_init(imported_objects *all, imported_classes *classes) {
    *all = (imported_objects){
        .classes = classes,
        .afterthoughts = g_hash_table_new_full(g_direct_hash, g_direct_equal, NULL, g_free),
    };
}

void imported_objects_clear(imported_objects *all) {
    hash_bindings_clear(&all->bindings);
    g_hash_table_unref(all->afterthoughts);
}

const afterthought *imported_objects_afterthought(const imported_objects *all, inq_object_id id) {
    return g_hash_table_lookup(all->afterthoughts, GSIZE_TO_POINTER(id));
}

static afterthought *think_again(imported_objects *all, inq_object_id id) {
    afterthought *thought = g_hash_table_lookup(all->afterthoughts, GSIZE_TO_POINTER(id));
    if (!thought) {
        thought = g_new0(afterthought, 1);
        g_hash_table_insert(all->afterthoughts, GSIZE_TO_POINTER(id), thought);
    }
    return thought;
}

static inq_class_id class_of(const imported_objects *all, text_object object) {
    return object.class_name.length ? imported_class_named(all->classes, object.class_name)
                                    : IMPORTED_UNKNOWN_CLASS;
}

/* The hash's binding of this class, or else a new one, or if it has too many, its oldest. */
static binding *place_for(imported_objects *all, uint64_t hash, inq_class_id class_id) {
    binding *oldest = NULL;
    size_t count = 0;
    for (binding *each = NULL; (each = hash_bindings_next(&all->bindings, hash, each)); count++) {
        if (each->class_id == class_id)
            return each;
        oldest = oldest && oldest->object < each->object ? oldest : each;
    }
    return count < CLASSES_OF_A_HASH ? hash_bindings_add(&all->bindings, hash) : oldest;
}

binding imported_objects_bind(imported_objects *all, text_object object) {
    inq_class_id class_id = class_of(all, object);
    all->repeated += hash_bindings_next(&all->bindings, object.hash, NULL) != NULL;
    binding *place = place_for(all, object.hash, class_id);
    *place = (binding){object.hash, .object = ++all->newest, .class_id = class_id};
    return *place;
}

/* The recorder JDK's own examples have `[Ljava/lang/Stri` for an array of strings. */
static bool is_cut_from(slice cut, slice whole) {
    return slice_starts(cut, "[") && !slice_ends(cut, ";") && slice_has_prefix(whole, cut) &&
           memchr(cut.start, 'L', cut.length);
}

/* For a mention whose class is not exactly that of any binding. */
static binding *find_loosely(imported_objects *all, text_object object) {
    bool has_class = object.class_name.length && !slice_is(object.class_name, TEXT_UNKNOWN_CLASS);
    binding *latest = NULL;
    for (binding *each = NULL; (each = hash_bindings_next(&all->bindings, object.hash, each));) {
        slice name = imported_class_at(all->classes, each->class_id)->name;
        bool fits = !has_class || (each->class_id == IMPORTED_UNKNOWN_CLASS && each->is_adopted) ||
                    is_cut_from(name, object.class_name) || is_cut_from(object.class_name, name);
        if (fits && (!latest || each->object > latest->object))
            latest = each;
    }
    if (latest && has_class && latest->class_id == IMPORTED_UNKNOWN_CLASS) {
        latest->class_id = class_of(all, object);
        think_again(all, latest->object)->class_id = latest->class_id;
    }
    return latest;
}

static binding adopt(imported_objects *all, text_object object, uint64_t size) {
    inq_class_id class_id = class_of(all, object);
    binding *added = place_for(all, object.hash, class_id);
    *added = (binding){object.hash, ++all->newest, .is_adopted = true, .class_id = class_id};
    all->adopted++;
    trace_write_found(all->classes->draft,
                      &(inq_event){.class_id = class_id, .object = added->object, .size = size});
    return *added;
}

binding imported_objects_mention(imported_objects *all, text_object object, uint64_t size) {
    if (!object.hash)
        return (binding){0};
    for (binding *each = NULL; (each = hash_bindings_next(&all->bindings, object.hash, each));) {
        if (slice_equal(imported_class_at(all->classes, each->class_id)->name, object.class_name))
            return *each;
    }
    const binding *loose = find_loosely(all, object);
    return loose ? *loose : adopt(all, object, size);
}

void imported_objects_use_element(imported_objects *all, binding array, uint32_t index) {
    if (!array.is_adopted)
        return;
    afterthought *thought = think_again(all, array.object);
    thought->length = MAX(thought->length, index + 1);
}
