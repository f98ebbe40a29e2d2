/* What the trace's enumerations are called in reports and dumps. */
#include "inquest/trace.h"

#include <glib.h>

#define NAME_IN(names, value)                                                                      \
    ((size_t)(value) < G_N_ELEMENTS(names) && (names)[value] ? (names)[value] : "?")

const char *inq_kind_name(inq_kind kind) {
#define NAME_OF(code, NAME, name, members) [code] = #name,
    static const char *const names[] = {INQ_EVENTS(NAME_OF, INQ_IGNORE_MEMBER)};
    return NAME_IN(names, kind);
}

const char *inq_root_kind_name(inq_root_kind kind) {
    static const char *const names[] = {
        [INQ_ROOT_THREAD] = "thread",
        [INQ_ROOT_STACK] = "stack",
        [INQ_ROOT_JNI_LOCAL] = "jni_local",
        [INQ_ROOT_JNI_GLOBAL] = "jni_global",
        [INQ_ROOT_MONITOR] = "monitor",
        [INQ_ROOT_SYSTEM_CLASS] = "system_class",
        [INQ_ROOT_VM] = "vm",
        [INQ_ROOT_CLASS_LOADER] = "class_loader",
    };
    return NAME_IN(names, kind);
}

const char *inq_strength_name(inq_strength strength) {
    static const char *const names[] = {"strong", "soft", "weak", "final", "phantom"};
    return NAME_IN(names, strength);
}

const char *inq_gap_name(inq_gap gap) {
    static const char *const names[] = {
        [INQ_GAP_METHOD] = "method",
        [INQ_GAP_STACK_OVERFLOW] = "stack_overflow",
        [INQ_GAP_SNAPSHOT] = "snapshot",
        [INQ_GAP_OBJECT] = "object",
    };
    return NAME_IN(names, gap);
}
