#include "exchange/text/nested_array.h"

void nested_array_init(nested_array *nest, const inq_trace *trace) {
    *nest = (nested_array){
        .trace = trace,
        .members = g_array_new(FALSE, FALSE, sizeof(nested_member)),
        .places = g_hash_table_new(g_direct_hash, g_direct_equal),
    };
}

void nested_array_clear(nested_array *nest) {
    g_array_unref(nest->members);
    g_hash_table_unref(nest->places);
}

void nested_array_release(nested_array *nest) {
    g_array_set_size(nest->members, 0);
    g_hash_table_remove_all(nest->places);
    nest->links = 0;
}

static const char *descriptor_of(const nested_array *nest, inq_class_id class_id) {
    return inq_trace_class(nest->trace, class_id)->descriptor;
}

static bool is_here(const nested_array *nest, const inq_event *event) {
    return event->thread == nest->thread && event->site == nest->site;
}

bool nested_array_add(nested_array *nest, const inq_event *alloc_array) {
    const char *descriptor = descriptor_of(nest, alloc_array->class_id);
    if (nest->members->len == 0) {
        if (descriptor[0] != '[' || descriptor[1] != '[' || alloc_array->length == 0)
            return false;
        nest->thread = alloc_array->thread;
        nest->site = alloc_array->site;
    } else {
        const char *outermost = descriptor_of(nest, nested_array_member(nest, 0)->array.class_id);
        if (!is_here(nest, alloc_array) || !g_str_has_suffix(outermost + 1, descriptor))
            return false;
    }
    nested_member member = {.array = new_object_of(alloc_array)};
    g_array_append_val(nest->members, member);
    g_hash_table_insert(nest->places, GSIZE_TO_POINTER(member.array.id),
                        GUINT_TO_POINTER(nest->members->len));
    return true;
}

static nested_member *find(const nested_array *nest, inq_object_id object) {
    guint after = GPOINTER_TO_UINT(g_hash_table_lookup(nest->places, GSIZE_TO_POINTER(object)));
    return after ? nested_array_member(nest, after - 1) : NULL;
}

bool nested_array_holds(const nested_array *nest, inq_object_id object) {
    return find(nest, object) != NULL;
}

bool nested_array_link(nested_array *nest, const inq_event *observe_elements, uint32_t nth) {
    nested_member *parent = find(nest, observe_elements->object);
    nested_member *child = find(nest, observe_elements->values.ids[nth]);
    if (!is_here(nest, observe_elements) || !parent || !child || child <= parent ||
        child->is_linked || observe_elements->index + nth != parent->children ||
        !g_str_equal(descriptor_of(nest, parent->array.class_id) + 1,
                     descriptor_of(nest, child->array.class_id)))
        return false;
    child->is_linked = true;
    child->parent = (uint32_t)(parent - nested_array_member(nest, 0));
    child->index = parent->children++;
    nest->links++;
    return true;
}

bool nested_array_is_whole(nested_array *nest) {
    const nested_member *outermost = nested_array_member(nest, 0);
    if (nest->links + 1 != nest->members->len || outermost->children != outermost->array.length)
        return false;
    nest->level_count = 0;
    for (guint i = 0; i < nest->members->len; i++) {
        nested_member *each = nested_array_member(nest, i);
        each->level = i ? nested_array_member(nest, each->parent)->level + 1 : 0;
        if (each->level == NESTED_LEVEL_LIMIT)
            return false;
        if (each->level == nest->level_count)
            nest->lengths[nest->level_count++] = each->array.length;
    }
    for (guint i = 0; i < nest->members->len; i++) {
        const nested_member *each = nested_array_member(nest, i);
        if (each->array.length != nest->lengths[each->level] ||
            each->children != (each->level + 1 < nest->level_count ? each->array.length : 0))
            return false;
    }
    return true;
}
