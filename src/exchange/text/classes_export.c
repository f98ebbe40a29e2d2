#include "exchange/text/classes_export.h"

#include "exchange/sink.h"
#include "exchange/text/text_names.h"

static void write_own_fields(sink *to, const inq_trace *trace, inq_class_id block,
                             const inq_class *holder) {
    for (inq_field_id id = holder->first_field; id < holder->first_field + holder->field_count;
         id++) {
        const inq_field *field = inq_trace_field(trace, id);
        g_autofree char *descriptor = text_name(field->descriptor);
        g_autofree char *name = text_escape(field->name, ":");
        sink_text(to, field->flags & INQ_STATIC ? "    static " : "     ");
        sink_text(to, descriptor);
        sink_text(to, " ");
        for (unsigned hiders = text_field_hiders(trace, block, id); hiders; hiders--)
            sink_text(to, TEXT_HIDDEN_FIELD);
        sink_text(to, name);
        sink_text(to, ";\n");
    }
}

/* Own fields, then the interfaces', then the superclass's, and so on for each of those. */
static void write_block(sink *to, const inq_trace *trace, GHashTable *interfaces,
                        inq_class_id block) {
    g_autofree char *name = text_class_name(inq_trace_class(trace, block)->descriptor);
    sink_text(to, "Class ");
    sink_text(to, name);
    sink_text(to, "{\n");
    g_autoptr(GHashTable) seen = g_hash_table_new(g_direct_hash, g_direct_equal);
    g_autoptr(GPtrArray) waiting = g_ptr_array_new();
    g_ptr_array_add(waiting, GUINT_TO_POINTER(block));
    while (waiting->len) {
        void *id = g_ptr_array_steal_index(waiting, waiting->len - 1);
        if (!id || !g_hash_table_add(seen, id))
            continue;
        const inq_class *holder = inq_trace_class(trace, GPOINTER_TO_UINT(id));
        write_own_fields(to, trace, block, holder);
        g_ptr_array_add(waiting, GUINT_TO_POINTER(holder->super_id));
        const GPtrArray *implemented = g_hash_table_lookup(interfaces, id);
        for (guint i = implemented ? implemented->len : 0; i--;)
            g_ptr_array_add(waiting, implemented->pdata[i]);
    }
    sink_text(to, "}\n");
}

int classes_export(inq_trace *trace, FILE *out) {
    g_autoptr(GArray) blocks = g_array_new(FALSE, FALSE, sizeof(inq_class_id));
    g_autoptr(GHashTable) interfaces = g_hash_table_new_full(g_direct_hash, g_direct_equal, NULL,
                                                             (GDestroyNotify)g_ptr_array_unref);
    inq_trace_want(trace, 0);
    for (const inq_event *event; (event = inq_trace_next(trace));) {
        void *id = GUINT_TO_POINTER(event->class_id);
        if (event->kind == INQ_CLASS && *event->descriptor == 'L')
            g_array_append_val(blocks, event->class_id);
        if (event->kind != INQ_INTERFACE)
            continue;
        if (!g_hash_table_contains(interfaces, id))
            g_hash_table_insert(interfaces, id, g_ptr_array_new());
        g_ptr_array_add(g_hash_table_lookup(interfaces, id), GUINT_TO_POINTER(event->super_id));
    }

    g_autofree sink *to = g_new0(sink, 1);
    to->out = out;
    for (guint i = 0; i < blocks->len && !to->error; i++)
        write_block(to, trace, interfaces, g_array_index(blocks, inq_class_id, i));
    sink_flush(to);
    return to->error;
}
