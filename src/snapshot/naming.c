#include "snapshot/naming.h"

#include <inttypes.h>
#include <string.h>

static const char *after_package(const char *name, size_t length) {
    const char *dot = memrchr(name, '.', length);
    return dot ? dot + 1 : name;
}

char *name_briefly(const char *title) {
    const char *prefix = g_str_has_prefix(title, "class ") ? "class " : "";
    const char *name = title + strlen(prefix);
    name = after_package(name, strcspn(name, "/"));
    const char *address = strchrnul(name, '/'); /* of a hidden class */
    return g_strdup_printf("%s%.*s%s", prefix, (int)(address - name), name,
                           strchrnul(address, '['));
}

/* A method without its package, and with its line if that is known: "Shop.checkout:12". */
static char *name_line(const char *method, uint32_t line) {
    const char *own_name = after_package(method, strlen(method));
    const char *brief = own_name > method ? after_package(method, own_name - method - 1) : method;
    return line ? g_strdup_printf("%s:%" PRIu32, brief, line) : g_strdup(brief);
}

char *name_site(const inq_trace *trace, inq_site_id site) {
    const inq_site *place = inq_trace_site(trace, site);
    return site ? name_line(inq_trace_method(trace, place->method)->name, place->line) : NULL;
}

report_value time_in(const snapshot *heap, uint64_t nanos) {
    return heap->is_timeless ? report_none() : report_nanos(nanos);
}

char *name_moment(const snapshot *heap, uint64_t nanos, uint64_t event) {
    g_autofree char *time = report_format(report_nanos(nanos));
    return heap->is_timeless ? g_strdup_printf("event %" PRIu64, event)
                             : g_strdup_printf("%s (event %" PRIu64 ")", time, event);
}

char *name_id(const snapshot *heap, snapshot_node node) {
    return g_strdup_printf(heap->trace ? "%" PRIu64 : "0x%" PRIx64, heap->ids[node]);
}

char *name_edge(const snapshot *heap, snapshot_node holder, uint32_t edge) {
    const edge_label *label = snapshot_label(heap, holder, edge);
    if (label->kind == EDGE_ELEMENT)
        return g_strdup_printf("[%" PRIu32 "]", edge - SNAPSHOT_FIRST_SLOT);
    const snapshot_shape *shape = snapshot_shape_of(heap, holder);
    if (edge == shape->referent_edge)
        return g_strdup_printf(".%s (%s)", label->name, inq_strength_name(shape->strength));
    static const char *const prefixes[] = {
        [EDGE_FIELD] = ".", [EDGE_STATIC] = "static ", [EDGE_TIE] = ""};
    return g_strconcat(prefixes[label->kind], label->name, NULL);
}

char *name_root(const snapshot *heap, const snapshot_root *root) {
    static const char *const kinds[INQ_ROOT_KIND_COUNT] = {
        [INQ_ROOT_THREAD] = "a running thread",
        [INQ_ROOT_STACK] = "a local",
        [INQ_ROOT_JNI_LOCAL] = "a JNI local reference",
        [INQ_ROOT_JNI_GLOBAL] = "a JNI global reference",
        [INQ_ROOT_MONITOR] = "a lock that is in use",
        [INQ_ROOT_SYSTEM_CLASS] = "a class that is never unloaded",
        [INQ_ROOT_CLASS_LOADER] = "a class that is never unloaded",
        [INQ_ROOT_VM] = "a root inside the VM",
    };
    if (root->is_inferred)
        return g_strdup(heap->trace ? "an unrecorded local or the VM"
                                    : "the lost part of the dump");
    GString *text = g_string_new(kinds[root->kind]);
    if (root->method) {
        g_autofree char *line = name_line(root->method, root->line);
        g_string_append_printf(text, " of %s", line);
    }
    if (root->thread)
        g_string_append_printf(text, root->kind == INQ_ROOT_THREAD ? ", %s" : " in thread %s",
                               root->thread);
    return g_string_free(text, FALSE);
}

bool is_plumbing(const char *title) {
    static const char *const collections[] = {"$",     "Map",    "List",  "Set",       "Queue",
                                              "Deque", "Vector", "Stack", "Hashtable", "Atomic"};
    const char *brackets = strchr(title, '[');
    if (brackets)
        return brackets[2] || strchr(title, '.') || g_ascii_isupper(*title);
    for (size_t i = 0; g_str_has_prefix(title, "java.util.") && i < G_N_ELEMENTS(collections);
         i++) {
        if (strstr(title, collections[i]))
            return true;
    }
    return g_str_has_prefix(title, "java.lang.ThreadLocal$ThreadLocalMap") ||
           g_str_has_prefix(title, "java.lang.ref.");
}

bool is_collection_node(const char *title) {
    return is_plumbing(title) && strchr(title, '$') && !strchr(title, '[');
}
