#include "exchange/text/text_names.h"

#include "report/unicode.h"

static const char *const storage_names[INQ_ROOT_KIND_COUNT] = {
    [INQ_ROOT_THREAD] = "Thread OopStorage",
    [INQ_ROOT_STACK] = "Stack",
    [INQ_ROOT_JNI_LOCAL] = "JNI Local",
    [INQ_ROOT_JNI_GLOBAL] = "JNI Global",
    [INQ_ROOT_MONITOR] = "Monitor",
    [INQ_ROOT_SYSTEM_CLASS] = "System Class",
    [INQ_ROOT_VM] = "VM Global",
};

char *text_escape(const char *name, const char *reserved) {
    g_autofree char *valid = unicode_repair(name);
    GString *escaped = g_string_new(NULL);
    for (const char *c = valid; *c; c++) {
        if (g_ascii_iscntrl(*c) || strchr(reserved, *c))
            g_string_append_printf(escaped, "\\x%02x", *c);
        else
            g_string_append_c(escaped, *c);
    }
    return g_string_free(escaped, FALSE);
}

/* Only a hidden class has a dot in its name, where HotSpot's own symbol has a plus. */
char *text_name(const char *name) {
    return g_strdelimit(text_escape(name, ":"), ".", '+');
}

char *text_class_name(const char *descriptor) {
    if (*descriptor != 'L')
        return text_name(descriptor);
    g_autofree char *name = g_strndup(descriptor + 1, strcspn(descriptor + 1, ";"));
    return text_name(name);
}

char *text_class_file_name(slice name) {
    char *restored = slice_dup(name);
    char *plus = g_strrstr(restored, "+0x");
    if (plus)
        *plus = '.';
    return restored;
}

unsigned text_field_hiders(const inq_trace *trace, inq_class_id class_id, inq_field_id field) {
    const inq_field *hidden = inq_trace_field(trace, field);
    unsigned count = 0;
    for (inq_class_id id = hidden->flags & INQ_STATIC ? hidden->class_id : class_id; id;) {
        const inq_class *class = inq_trace_class(trace, id);
        for (uint32_t i = 0; i < class->field_count; i++) {
            if (class->first_field + i == field)
                return count;
            const inq_field *other = inq_trace_field(trace, class->first_field + i);
            count += other->is_reference && hidden->is_reference &&
                     !((other->flags ^ hidden->flags) & INQ_STATIC) &&
                     g_str_equal(other->name, hidden->name);
        }
        id = class->super_id;
    }
    return 0;
}

const char *text_storage_name(inq_root_kind kind) {
    return storage_names[kind];
}

inq_root_kind text_storage_kind(slice name) {
    for (inq_root_kind kind = 0; kind < INQ_ROOT_KIND_COUNT; kind++) {
        if (storage_names[kind] && slice_is(name, storage_names[kind]))
            return kind;
    }
    return INQ_ROOT_VM;
}
