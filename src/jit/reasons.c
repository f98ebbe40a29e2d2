#include "jit/reasons.h"

#define WARM_UP "Warm up with input like the real one, or move the rare path to its own method."
#define FEWER_TYPES "Give each type its own call site, or warm up with every type."
#define NO_SPECULATION "Try `-XX:TypeProfileLevel=0`."
#define PLAIN_LOOP "Give the loop simple bounds that lie within the array."
#define EARLY_CLASS "Initialize the class before the hot code runs; keep hot loops out of <clinit>."
#define JVM_LIMIT "This is a limit of the JVM: try a later JDK, and report it if it stays."
#define ASK_GRAAL "Ask Graal why, with its TraceDeoptimization and Dump options."

static const jit_trap_meaning traps[] = {
    {"null_check", "a reference was null", "Test for null first.", "NullPointerException"},
    {"range_check", "an index was out of bounds", "Test the index first.",
     "ArrayIndexOutOfBoundsException"},
    {"div0_check", "a divisor was zero", "Test the divisor first.", "ArithmeticException"},
    {"array_check", "an array was of an unexpected class", "Store only into arrays of one class.",
     "ArrayStoreException"},
    {"class_check", "a call or cast met a new class",
     "Test with instanceof before a cast; give each type its own call site.", "ClassCastException"},
    {"bimorphic", "a call met a third class", FEWER_TYPES, NULL},
    {"null_assert", "a value that had always been null was not", "Load its class earlier.", NULL},
    {"speculate_class_check", "a guess at a class was wrong", NO_SPECULATION, NULL},
    {"speculate_null_check", "a value guessed not to be null was null", NO_SPECULATION, NULL},
    {"speculate_null_assert", "a value guessed to be null was not", NO_SPECULATION, NULL},
    {"unstable_if", "a branch went a way it never had", WARM_UP, NULL},
    {"unstable_fused_if", "one of two merged tests went a way it never had", WARM_UP, NULL},
    {"unreached", "code ran that never had", WARM_UP, NULL},
    {"intrinsic", "an intrinsic met operands off its fast path",
     "Look at the arguments: an overflow, a null or a bad range.", NULL},
    {"predicate", "a check hoisted out of a loop failed", PLAIN_LOOP, NULL},
    {"profile_predicate", "a check hoisted out of a loop failed",
     "Simplify the loop, or try `-XX:-UseProfiledLoopPredicate`.", NULL},
    {"loop_limit_check", "a loop's limit could overflow", PLAIN_LOOP, NULL},
    {"auto_vectorization_check", "a vectorized loop's assumption failed", PLAIN_LOOP, NULL},
    {"unloaded", "a class had not been loaded", EARLY_CLASS, NULL},
    {"uninitialized", "a class had not been initialized", EARLY_CLASS, NULL},
    {"initialized", "a class has since been initialized", EARLY_CLASS, NULL},
    {"unhandled", "the compiler cannot compile this bytecode", JVM_LIMIT, NULL},
    {"constraint", "a run-time constraint was broken", JVM_LIMIT, NULL},
    {"receiver_constraint", "a receiver was not of the interface", JVM_LIMIT, NULL},
    {"age", "the code was due to be profiled again", JVM_LIMIT, NULL},
    {"tenured", "the code's age counter ran out", JVM_LIMIT, NULL},
    {"none", "the JVM's own housekeeping", JVM_LIMIT, NULL},
    {"rtm_state_change", "transactional locking changed mode", "Remove `-XX:+UseRTMLocking`.",
     NULL},
    {"type_checked_inlining", "an inlined call met a new class", FEWER_TYPES, NULL},
    {"optimized_type_check", "a type test met a new class", FEWER_TYPES, NULL},
    {"not_compiled_exception_handler", "an exception reached a handler that never ran", WARM_UP,
     NULL},
    {"aliasing", "two references were the same after all", ASK_GRAAL, NULL},
    {"transfer_to_interpreter", "the code asked to be interpreted", ASK_GRAAL, NULL},
    {"unresolved", "a class or member had not been resolved", EARLY_CLASS, NULL},
    {"jsr_mismatch", "a subroutine returned to another place", ASK_GRAAL, NULL},
};

const jit_trap_meaning *jit_explain_trap(const char *reason) {
    static const jit_trap_meaning other = {"", "an assumption of the compiler failed", WARM_UP,
                                           NULL};
    for (size_t i = 0; i < G_N_ELEMENTS(traps); i++) {
        if (g_str_equal(traps[i].reason, reason))
            return &traps[i];
    }
    return &other;
}

#define SHRINK "Move its cold paths, such as error handling, to methods of their own."
#define FLATTEN "Flatten the chain of calls, or try a higher `-XX:MaxInlineLevel`."
#define SPLIT_CALLER "The caller has used up its budget: split it, so that the hot loop is alone."
#define CONSTANT_HANDLE "Keep the MethodHandle or VarHandle in a static final field."
#define LOAD_EARLY "Load and initialize the classes before the code gets hot."
#define MEND_BYTECODE "Mend the bytecode's generator, or remove the option that excludes it."
#define LIFT_COMMAND "Remove the `dontinline` or `exclude` command, unless it is meant."

static const jit_inline_meaning inlinings[] = {
    /* C2's refusals. */
    {"hot method too big", "too big even for a hot call",
     "A hot callee may have 325 bytes (FreqInlineSize). " SHRINK, true},
    {"too big", "too big for a call this rare", NULL, false},
    {"already compiled into a big method", "its machine code is too big",
     "The limit is InlineSmallCode, 2,000 or 2,500 bytes. " SHRINK, false},
    {"already compiled into a medium method", "too much code for a rare call", NULL, false},
    {"inlining too deep", "nested too deeply", FLATTEN, false},
    {"MaxForceInlineLevel", "nested too deeply, though forced", FLATTEN, false},
    {"recursive", "recursion is inlined only once", NULL, false},
    {"size > DesiredMethodLimit", "the caller has inlined its fill", SPLIT_CALLER, false},
    {"NodeCountInliningCutoff", "the caller's graph is too big", SPLIT_CALLER, false},
    {"live nodes > LiveNodeCountInliningCutoff", "the caller's graph is too big", SPLIT_CALLER,
     false},
    {"virtual call", "no one class of receiver", NULL, true},
    {"never executed", "it had never run", NULL, false},
    {"call site not reached", "this call had never run", NULL, false},
    {"too cold to inline", "it is rarely called", NULL, false},
    {"executed < MinInliningThreshold times", "it had hardly run", NULL, false},
    {"low call site frequency", "this call is rare", NULL, false},
    {"unloaded signature classes", "its signature has unloaded classes", LOAD_EARLY, false},
    {"method holder not initialized", "its class is not initialized", LOAD_EARLY, false},
    {"receiver not constant", "the method handle is not constant", CONSTANT_HANDLE, true},
    {"member_name not constant", "the method handle is not constant", CONSTANT_HANDLE, true},
    {"not compilable", "it cannot be compiled", MEND_BYTECODE, true},
    {"cannot be parsed", "it cannot be compiled", MEND_BYTECODE, true},
    {"disallowed by", "a compile command forbids it", LIFT_COMMAND, true},
    {"excluded by", "a compile command excludes it", LIFT_COMMAND, true},
    {"don't inline by annotation", "it is marked @DontInline", NULL, true},
    {"not an accessor", "inlining is switched off", "Remove `-XX:-Inline`.", true},
    {"native", "it is native", NULL, false},
    {"abstract method", "it is abstract", NULL, false},
    {"exception method", "it belongs to an exception", NULL, false},
    {"method changes current thread", "it switches threads", NULL, false},
    {"failed initial checks", "its class is not ready", NULL, false},
    {"receiver is always null", "the receiver is always null", NULL, false},
    {"signatures mismatch", "the handle's type does not fit", NULL, false},
    {"argument types mismatch", "the handle's type does not fit", NULL, false},
    {"NativeEntryPoint not constant", "the native target is not constant", NULL, false},
    {"late call devirtualization failed", "still no one class of receiver", NULL, false},
    /* C1's. */
    {"callee is too large", "too big for C1", NULL, false},
    {"callee uses too much stack", "too many locals for C1", NULL, false},
    {"total inlining greater than", "the caller has inlined its fill", NULL, false},
    {"no static binding", "C1 cannot tell the receiver", NULL, false},
    {"not static or statically bindable", "C1 cannot tell the receiver", NULL, false},
    {"MemberName not constant", "the method handle is not constant", NULL, false},
    {"not inlineable", "it is not loaded or linked yet", NULL, false},
    {"callee's klass not", "its class is not ready", NULL, false},
    {"inlining prohibited by policy", "C2 has compiled a loop of it", NULL, false},
    {"don't inline Throwable constructors", "it constructs an exception", NULL, false},
    {"intrinsic method inlining disabled", "its intrinsic is switched off", NULL, false},
    {"callee has exception handlers", "it has exception handlers", NULL, false},
    {"callee is synchronized", "it is synchronized", NULL, false},
    {"callee's monitors do not match", "its locking is unbalanced", NULL, false},
    {"jsrs not handled", "it has subroutines", NULL, false},
    {"caller and callee have different strict", "strictfp differs", NULL, false},
    {"mdo allocation failed", "no memory for its profile", NULL, false},
    /* Successes. */
    {"inline (hot)", "hot, and small enough", NULL, false},
    {"inline", "small", NULL, false},
    {"accessor", "a getter or setter", NULL, false},
    {"intrinsic", "the compiler's own version", NULL, false},
    {"many throws", "it often throws", NULL, false},
    {"receiver is statically known", "the receiver is known", NULL, false},
    {"force inline by annotation", "marked @ForceInline", NULL, false},
    {"force", "a compile command forces it", NULL, false},
};

jit_inline_meaning jit_explain_inlining(const char *reason) {
    for (size_t i = 0; reason && i < G_N_ELEMENTS(inlinings); i++) {
        if (*reason == *inlinings[i].reason && g_str_has_prefix(reason, inlinings[i].reason))
            return inlinings[i];
    }
    return (jit_inline_meaning){reason, reason ? reason : "no reason given", NULL, false};
}
