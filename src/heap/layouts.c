#include "heap/layouts.h"

static void free_field_list(void *list) {
    if (list)
        g_array_unref(list);
}

void layouts_init(layouts *all, const inq_trace *trace) {
    *all = (layouts){trace, g_ptr_array_new_with_free_func(free_field_list)};
}

void layouts_clear(layouts *all) {
    g_ptr_array_unref(all->lists);
}

static GArray *list_fields(const inq_trace *trace, inq_class_id class_id, bool statics) {
    GArray *list = g_array_new(FALSE, FALSE, sizeof(inq_field_id));
    while (class_id) {
        const inq_class *class = inq_trace_class(trace, class_id);
        for (inq_field_id id = class->first_field + class->field_count;
             id-- > class->first_field;) {
            const inq_field *field = inq_trace_field(trace, id);
            if (field->is_reference && !(field->flags & INQ_STATIC) != statics)
                g_array_prepend_val(list, id);
        }
        class_id = statics ? 0 : class->super_id;
    }
    return list;
}

const GArray *layouts_fields(const layouts *all, inq_class_id class_id, bool statics) {
    /* Most classes add no field, and a trace need not define every number. They share a list. */
    while (class_id && inq_trace_class(all->trace, class_id)->field_count == 0)
        class_id = statics ? 0 : inq_trace_class(all->trace, class_id)->super_id;
    guint place = 2 * class_id + statics;
    if (place >= all->lists->len)
        g_ptr_array_set_size(all->lists, (gint)place + 1);
    if (!all->lists->pdata[place])
        all->lists->pdata[place] = list_fields(all->trace, class_id, statics);
    return all->lists->pdata[place];
}
