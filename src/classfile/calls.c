/*
 * The hooks on calls. Native methods and intrinsics allocate and store with no bytecode to rewrite,
 * so their callers report for them.
 */
#include "classfile/hooks.h"

typedef enum action {
    PASS_RESULT,   /* hook(result, site) */
    PASS_OPERANDS, /* hook(operand, site) afterwards, for each of the rule's operands */
    SWAP_OPERAND,  /* operand = hook(operand) beforehand */
    SWAP_RESULT,   /* result = hook(result) */
    REPLACE,       /* hook(operands, site) instead */
    SITE_BEFORE,   /* hook(site) beforehand, for a constructor that the VM calls */
    NOTIFY,        /* hook() afterwards */
    PASS_SLOT,     /* hook(succeeded, object, offset, site) afterwards */
    PASS_REFERENT, /* hook(receiver, result, site) */
} action;

typedef struct rule {
    const char *name;
    const char *owner, *descriptor; /* NULL for any */
    route way;
    action action;
    const char *hook;
    uint32_t operands; /* a bit for each, from the receiver or else the first argument */
} rule;

#define UNSAFE "jdk/internal/misc/Unsafe"
#define ARRAY "java/lang/reflect/Array"
#define HANDLE_NATIVES "java/lang/invoke/MethodHandleNatives"
#define TRACE_ELEMENT "java/lang/StackTraceElement"
#define COPY_PARAMETERS "(" OBJECT "I" OBJECT "II"
#define RESCAN(name, owner, hook, operands)                                                        \
    { name, owner, NULL, ROUTE_RESCAN, PASS_OPERANDS, hook, operands }

static const rule rules[] = {
    {"arraycopy", "java/lang/System", COPY_PARAMETERS ")V", ROUTE_ARRAYCOPY, REPLACE, "arraycopy",
     0},
    {"linkToStatic", "java/lang/invoke/MethodHandle",
     COPY_PARAMETERS "Ljava/lang/invoke/MemberName;)V", ROUTE_INDIRECT, SWAP_OPERAND, "invoked",
     1 << 5},
    {"invoke0", "jdk/internal/reflect/NativeMethodAccessorImpl", NULL, ROUTE_INDIRECT, SWAP_OPERAND,
     "invoked", 1},
    {"invoke0", "jdk/internal/reflect/DirectMethodHandleAccessor$NativeAccessor", NULL,
     ROUTE_INDIRECT, SWAP_OPERAND, "invoked", 1},

    {"clone", NULL, "()" OBJECT, ROUTE_CLONE, PASS_RESULT, "cloned", 0},
    {"newArray", ARRAY, NULL, ROUTE_NEW_ARRAY, PASS_RESULT, "madeArray", 0},
    {"multiNewArray", ARRAY, NULL, ROUTE_NEW_ARRAY, PASS_RESULT, "made", 0},
    {"allocateUninitializedArray", UNSAFE, NULL, ROUTE_NEW_ARRAY, PASS_RESULT, "madeArray", 0},
    {"implMultiplyToLen", "java/math/BigInteger", NULL, ROUTE_NEW_ARRAY, PASS_RESULT, "made", 0},
    {"allocateInstance", UNSAFE, NULL, ROUTE_ALLOCATE_INSTANCE, PASS_RESULT, "madeInstance", 0},
    {"newInstance0", "jdk/internal/reflect/NativeConstructorAccessorImpl", NULL, ROUTE_ALWAYS,
     SITE_BEFORE, "constructing", 0},
    {"newInstance0", "jdk/internal/reflect/DirectConstructorHandleAccessor$NativeAccessor", NULL,
     ROUTE_ALWAYS, SITE_BEFORE, "constructing", 0},

    {"get", NULL, "()" OBJECT, ROUTE_REFERENT, PASS_REFERENT, "got", 0},
    {"clear0", "java/lang/ref/Reference", NULL, ROUTE_REFERENT, PASS_OPERANDS, "cleared", 1},
    {"clear0", "java/lang/ref/PhantomReference", NULL, ROUTE_REFERENT, PASS_OPERANDS, "cleared", 1},

    {"fillInStackTrace", "java/lang/Throwable", "(I)Ljava/lang/Throwable;", ROUTE_RESCAN,
     PASS_OPERANDS, "filled", 1},
    RESCAN("initClassName", "java/lang/Class", "filled", 1),
    RESCAN("initStackTraceElement", TRACE_ELEMENT, "filledDeeply", 3),
    RESCAN("initStackTraceElements", TRACE_ELEMENT, "filledDeeply", 1),
    RESCAN("setBatch", "java/lang/StackStreamFactory$FrameBuffer", "filledDeeply", 1),
    RESCAN("expandStackFrameInfo", "java/lang/StackFrameInfo", "filled", 1),
    RESCAN("init", HANDLE_NATIVES, "filled", 1),
    RESCAN("expand", HANDLE_NATIVES, "filled", 1),
    RESCAN("resolve", HANDLE_NATIVES, "filled", 1),
    RESCAN("setCallSiteTargetNormal", HANDLE_NATIVES, "filled", 1),
    RESCAN("setCallSiteTargetVolatile", HANDLE_NATIVES, "filled", 1),
    RESCAN("copyOutBootstrapArguments", HANDLE_NATIVES, "filled", 1 << 4),
    RESCAN("setHandler", "jdk/jfr/internal/JVM", "filledStatics", 3),
    RESCAN("setConfiguration", "jdk/jfr/internal/JVM", "filledStatics", 3),
    RESCAN("getThreadInfo1", "sun/management/ThreadImpl", "filled", 1 << 2),
    RESCAN("getLastGcInfo0", "com/sun/management/internal/GcInfoBuilder", "filled", 3 << 5),

    {"getDeclaredFields0", "java/lang/Class", NULL, ROUTE_ALWAYS, SWAP_RESULT, "withoutOurFields",
     0},
    {"setCurrentThread", "java/lang/Thread", NULL, ROUTE_ALWAYS, NOTIFY, "switchedThread", 0},
    {"popAll", "jdk/internal/vm/StackableScope", NULL, ROUTE_ALWAYS, NOTIFY, "leftScopes", 0},
};

static const rule unsafe_store = {.way = ROUTE_UNSAFE, .action = PASS_SLOT};

static bool is_unsafe_store(member callee) {
    return span_is(callee.owner, UNSAFE) && span_starts(callee.descriptor, "(" OBJECT "J" OBJECT);
}

/* The receiver's class is not known yet, but some of the JDK's cannot be references. */
static bool may_read_referent(const rewriting *r, const step *call, member callee) {
    static const char *const others[] = {"java/util/concurrent/atomic/", "java/util/Optional",
                                         "java/util/concurrent/Future"};
    for (size_t i = 0; i < sizeof others / sizeof *others; i++) {
        if (span_starts(callee.owner, others[i]))
            return false;
    }
    /* The caller of an overriding get() reports the read. */
    if (call->at.op == OP_INVOKESPECIAL)
        return !span_is(r->ed.method->name, "get");
    return call->at.op == OP_INVOKEVIRTUAL && !span_is(callee.owner, "java/lang/ThreadLocal");
}

static const rule *rule_for(const rewriting *r, const step *call, member callee) {
    if (is_unsafe_store(callee))
        return &unsafe_store;
    for (const rule *each = rules; each < rules + sizeof rules / sizeof *rules; each++) {
        if (callee.name.size && *callee.name.bytes == (uint8_t)*each->name &&
            span_is(callee.name, each->name) &&
            (!each->owner || span_is(callee.owner, each->owner)) &&
            (!each->descriptor || span_is(callee.descriptor, each->descriptor)))
            return each->action != PASS_REFERENT || may_read_referent(r, call, callee) ? each
                                                                                       : NULL;
    }
    return NULL;
}

enum {
    OPERAND_LIMIT = 16
};

/* A call's operands, moved from the stack to scratch locals. */
typedef struct operands {
    uint32_t count;
    span types[OPERAND_LIMIT];
    uint32_t locals[OPERAND_LIMIT];
} operands;

static operands take_operands(editor *ed, member callee, bool with_receiver) {
    operands taken = {0};
    if (with_receiver)
        taken.types[taken.count++] = span_of(OBJECT);
    cursor parameters = parameters_of(ed->class->memory, callee.descriptor);
    for (span type; (type = next_parameter(&parameters)).size;) {
        if (taken.count == OPERAND_LIMIT)
            arena_fail(ed->class->memory, "it calls a JDK method with unexpected parameters");
        taken.types[taken.count++] = type;
    }
    for (uint32_t i = taken.count, slots = 0; i-- > 0; slots += slots_of(taken.types[i])) {
        taken.locals[i] = editor_scratch_locals(ed, slots + slots_of(taken.types[i])) + slots;
        emit_local(ed, OP_ISTORE, *taken.types[i].bytes, taken.locals[i]);
    }
    return taken;
}

static void load_operand(editor *ed, const operands *taken, uint32_t i) {
    if (i >= taken->count)
        arena_fail(ed->class->memory, "it calls a JDK method with unexpected parameters");
    emit_local(ed, OP_ILOAD, *taken->types[i].bytes, taken->locals[i]);
}

static void emit_swap(rewriting *r, const char *hook, span type) {
    span name = *type.bytes == 'L' ? (span){type.bytes + 1, type.size - 2} : type;
    emit_hook(r, hook, "(" OBJECT ")" OBJECT);
    emit_constant(&r->ed, OP_CHECKCAST, pool_add_class(&r->ed.class->pool, name));
}

static void pass_slot(rewriting *r, const step *call, member callee, const operands *taken) {
    editor *ed = &r->ed;
    bool exchanges = span_starts(callee.name, "compareAndExchange");
    bool tests = callee.descriptor.bytes[callee.descriptor.size - 1] == 'Z';
    if (exchanges || tests)
        emit(ed, OP_DUP);
    else
        emit_int(ed, 1);
    if (exchanges) {
        load_operand(ed, taken, 2);
        emit_hook(r, "same", "(" OBJECT OBJECT ")Z");
    }
    load_operand(ed, taken, 0);
    load_operand(ed, taken, 1);
    emit_site(r, call->line);
    emit_hook(r, "storedAt", "(Z" OBJECT "JI)V");
}

static void hook_with_operands(rewriting *r, const step *call, member callee, const rule *hooked) {
    editor *ed = &r->ed;
    operands taken =
        take_operands(ed, callee, has_receiver(call->at.op) && hooked->action != PASS_SLOT);
    for (uint32_t i = 0; i < taken.count; i++) {
        load_operand(ed, &taken, i);
        if (hooked->action == SWAP_OPERAND && hooked->operands >> i & 1)
            emit_swap(r, hooked->hook, taken.types[i]);
    }
    editor_copy_step(ed, call);
    if (hooked->action == PASS_SLOT)
        pass_slot(r, call, callee, &taken);
    for (uint32_t i = 0; i < taken.count; i++) {
        if (hooked->action == PASS_OPERANDS && hooked->operands >> i & 1 &&
            is_reference_type(taken.types[i])) {
            load_operand(ed, &taken, i);
            emit_site(r, call->line);
            emit_hook(r, hooked->hook, "(" OBJECT "I)V");
        }
    }
}

static span result_type(arena *memory, member callee) {
    cursor parameters = parameters_of(memory, callee.descriptor);
    while (next_parameter(&parameters).size) {
    }
    return parameters.rest;
}

void hook_call(rewriting *r, const step *call) {
    editor *ed = &r->ed;
    member callee = pool_member(&ed->class->pool, call->at.operand);
    const rule *hooked = rule_for(r, call, callee);
    if (!hooked || !takes_route(r, hooked->way)) {
        editor_copy_step(ed, call);
        return;
    }
    switch (hooked->action) {
    case PASS_RESULT:
        editor_copy_step(ed, call);
        emit(ed, OP_DUP);
        emit_site(r, call->line);
        emit_hook(r, hooked->hook, "(" OBJECT "I)V");
        break;
    case PASS_REFERENT:
        emit(ed, OP_DUP);
        editor_copy_step(ed, call);
        emit(ed, OP_DUP_X1);
        emit_site(r, call->line);
        emit_hook(r, hooked->hook, "(" OBJECT OBJECT "I)V");
        break;
    case SWAP_RESULT:
        editor_copy_step(ed, call);
        if (is_reference_type(result_type(ed->class->memory, callee)))
            emit_swap(r, hooked->hook, result_type(ed->class->memory, callee));
        break;
    case REPLACE:
        emit_site(r, call->line);
        emit_hook(r, hooked->hook, COPY_PARAMETERS "I)V");
        break;
    case SITE_BEFORE:
        emit_site(r, call->line);
        emit_hook(r, hooked->hook, "(I)V");
        editor_copy_step(ed, call);
        emit(ed, OP_DUP);
        emit_hook(r, "reflected", "(" OBJECT ")V");
        break;
    case NOTIFY:
        editor_copy_step(ed, call);
        emit_hook(r, hooked->hook, "()V");
        break;
    case PASS_OPERANDS:
    case SWAP_OPERAND:
    case PASS_SLOT:
        hook_with_operands(r, call, callee, hooked);
        break;
    }
}
