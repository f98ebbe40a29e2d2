#include "crash/judge/evidence.h"

#include "report/shell.h"

#include <inttypes.h>

const char *frame_words(const crash_frame *frame, verdict *out) {
    return verdict_take(out, crash_frame_brief(frame));
}

static const char *pointer_words(const crash_fault *fault) {
    static const char *const words[] = {
        [FAULT_NULL] = "through a null pointer",
        [FAULT_NON_CANONICAL] = "through a wild pointer",
        [FAULT_MISALIGNED] = "at a misaligned address",
        [FAULT_STACK_GUARD] = "beside the stack's guard",
        [FAULT_HEAP] = "in a part of the heap that is not in use",
        [FAULT_FILE] = "in a mapped file",
        [FAULT_MAPPED] = "in protected memory",
        [FAULT_UNMAPPED] = "in unmapped memory",
        [FAULT_OUTSIDE_HEAP] = "at a bad address outside the heap",
        [FAULT_ELSEWHERE] = "at a bad address",
    };
    return words[fault->place];
}

const char *deed_words(const inquiry *about, verdict *out) {
    static const char *const verbs[] = {[CRASH_ACCESS_UNKNOWN] = "faulted",
                                        [CRASH_READ] = "read",
                                        [CRASH_WRITE] = "wrote",
                                        [CRASH_EXECUTE] = "jumped"};
    const crash_fault *fault = &about->fault;
    const crash_error *error = &about->log->error;
    if (error->kind != CRASH_SIGNAL)
        return "failed a check of its own";
    if (pointer_words(fault))
        return verdict_format(out, "%s %s", verbs[fault->access], pointer_words(fault));
    if (fault->instruction.is_privileged)
        return "strayed into bytes that are no code of its own";
    if (fault->place == FAULT_REFUSED)
        return "made an access that the CPU refused";
    if (fault->instruction.culprit == CULPRIT_OVERFLOW)
        return "overflowed in a division";
    if (crash_is(error->code, "FPE_INTDIV") || crash_has(error->signal, "DIVIDE_BY_ZERO"))
        return "divided by zero";
    if (fault->instruction.kind == INSTRUCTION_TRAP)
        return "stopped at a trap, as a failed assertion does";
    if (crash_has(error->signal, "UNCAUGHT_CXX"))
        return "threw a C++ exception that nothing caught";
    return verdict_format(out, "crashed with %s", error->signal);
}

static char *without_directories(const char *text, size_t length) {
    static GRegex *directories;
    if (g_once_init_enter(&directories))
        g_once_init_leave(
            &directories,
            g_regex_new("\\b[A-Za-z]:\\\\([^\\\\:]++\\\\)*+|(?<![\\w/)])/([^\\s/]++/)++",
                        G_REGEX_RAW, 0, NULL));
    return g_regex_replace_literal(directories, text, (gssize)length, 0, "", 0, NULL);
}

const char *message_words(const crash_log *log, verdict *out) {
    const char *message = log->error.message.text;
    if (!message)
        return NULL;
    /* After an exception's class comes its message. -XX:AbortVMOnException names any class. */
    const char *class =
        strstr(message, crash_has(message, "fatal error: Saw ") ? "Saw " : "Exception: ");
    size_t length = class ? (size_t)(class - message) + strcspn(class, ":,") : strlen(message);
    return verdict_take(out, without_directories(message, length));
}

bool met_wild_pointer(const inquiry *about) {
    /* The thread library is given threads and locks, which are not in the heap. */
    return crash_fault_is_wild(&about->fault) &&
           !crash_find_frame(about->stack.native, 1, "pthread");
}

/* 7200 5810 % ! 4 a.B::m @ 12 (276 bytes), or on JDK 6 a.B.m(I)V (276 bytes). */
const char *compiled_method(const crash_log *log, verdict *out) {
    const char *task = log->jvm.task.text, *start = task ? strstr(task, "::") : NULL;
    start = start || !task ? start : strchr(task, '.');
    if (!start)
        return NULL;
    while (start > task && start[-1] != ' ')
        start--;
    return verdict_take(out, g_strndup(start, strcspn(start, " (")));
}

static const char *place_words(const inquiry *about, verdict *out) {
    const crash_fault *fault = &about->fault;
    const char *heap = about->log->jvm.heap.end ? ", outside the Java heap" : "";
    switch (fault->place) {
    case FAULT_NULL:
        return fault->address ? "is null plus an offset" : "is null";
    case FAULT_NON_CANONICAL:
        return "is non-canonical: no process can have it";
    case FAULT_MISALIGNED:
        return "is misaligned for this instruction";
    case FAULT_STACK_GUARD:
        return "is beside the guard pages at the end of this thread's stack";
    case FAULT_HEAP:
        return "is inside the Java heap's range, where no memory is committed";
    case FAULT_FILE:
        return verdict_format(out, "is in the mapping of %s%s (line %" PRIu64 ")",
                              fault->mapping->is_deleted ? "the deleted file " : "",
                              crash_base_name(fault->mapping->path), fault->mapping->line.number);
    case FAULT_MAPPED:
        return verdict_format(out, "is in memory with the permissions %s (line %" PRIu64 ")%s",
                              fault->mapping->permissions, fault->mapping->line.number, heap);
    case FAULT_UNMAPPED:
        return verdict_format(out, "is not mapped%s", heap);
    case FAULT_OUTSIDE_HEAP:
        return "is outside the Java heap";
    default:
        return "is not near null";
    }
}

static const char *alignment_words(const inquiry *about) {
    const crash_fault *fault = &about->fault;
    const memory_access *access = &fault->instruction.accesses[0];
    if (!fault->is_misaligned || fault->place == FAULT_MISALIGNED)
        return "";
    if (access->is_misaligned)
        return " It is also misaligned for this instruction.";
    /* Most instructions take any address, and native code and copying stubs may use any. */
    const crash_frame *top = about->stack.top;
    bool is_on_objects =
        top && (top->kind == 'V' || crash_frame_is_java(top)) && fault->place != FAULT_FILE;
    return is_on_objects && access->base.value % 8
               ? " An object's address would be a multiple of 8."
               : "";
}

static void cite_address(const inquiry *about, verdict *out) {
    const crash_fault *fault = &about->fault;
    const crash_error *error = &about->log->error;
    if (fault->place == FAULT_NO_ADDRESS || fault->instruction.is_privileged)
        return;
    if (fault->place == FAULT_REFUSED) {
        verdict_quote(out, error->siginfo,
                      "a protection fault, which reports no address. The pointer was not null, but "
                      "probably non-canonical or misaligned.");
    } else if (fault->is_text) {
        verdict_cite(out, error->siginfo,
                     "the pointer is made of text (not shown): characters have overwritten it, or "
                     "were taken for it.");
    } else {
        bool is_reported = crash_known(error->address) && error->address.value == fault->address;
        verdict_quote(out, error->siginfo, "%s 0x%" PRIx64 "%s %s.%s%s",
                      is_reported ? "the address" : "the real address,", fault->address,
                      is_reported ? "" : " by the registers,", place_words(about, out),
                      alignment_words(about),
                      fault->is_poison ? " The pointer is a pattern that marks unused memory."
                                       : "");
    }
}

void cite_instruction(const inquiry *about, verdict *out) {
    const instruction *decoded = &about->fault.instruction;
    crash_line line = about->log->code.line;
    /* A summary gives the values of registers. */
    const char *summary = about->fault.is_text ? "" : decoded->summary;
    if (decoded->kind == INSTRUCTION_INVALID)
        verdict_cite(out, line, "the bytes at the pc, %s, are no instruction.", decoded->bytes);
    else if (decoded->kind != INSTRUCTION_NO_BYTES && decoded->kind != INSTRUCTION_NO_DECODER)
        verdict_cite(out, line, "the instruction %s`%s`%s%s.", *summary ? "" : "is ", decoded->text,
                     *summary ? " " : "", summary);
}

void cite_fault(const inquiry *about, verdict *out) {
    const crash_log *log = about->log;
    const crash_frame *top = about->stack.top;
    const char *message = message_words(log, out);
    if (message)
        verdict_cite(out, log->error.message, "%s", message);
    if (log->error.kind == CRASH_SIGNAL && top && crash_frame_is_named(top) && top->library)
        verdict_quote(out, top->line, "%s in %s, at %s+0x%" PRIx64 ".", log->error.signal,
                      frame_words(top, out), top->library, top->offset);
    else if (log->error.kind == CRASH_SIGNAL && top)
        verdict_quote(out, top->line, "%s %s %s.", log->error.signal,
                      crash_frame_is_named(top) ? "in" : "at", frame_words(top, out));
    else if (log->error.line.number)
        verdict_quote(out, log->error.line, "%s%s%s.",
                      log->error.signal ? log->error.signal : "the JVM stopped itself",
                      log->error.source ? " at " : "", log->error.source ? log->error.source : "");
    cite_instruction(about, out);
    cite_address(about, out);
}

void cite_callers(const inquiry *about, verdict *out) {
    const crash_stack *stack = &about->stack;
    bool is_on_top = stack->top && crash_frame_is_java(stack->top);
    if (stack->caller && !is_on_top)
        verdict_quote(out, stack->caller->line, "the nearest Java method is %s.",
                      stack->caller->name);
    if (stack->application && stack->application != stack->caller)
        verdict_quote(out, stack->application->line, "the nearest outside the JDK is %s.",
                      stack->application->name);
}

void cite_phase(const inquiry *about, verdict *out) {
    const crash_phase *phase = &about->phase;
    const char *collector = crash_collector_name(about->log->jvm.gc);
    if (phase->name)
        verdict_quote(out, phase->line, "%s was in %s.", collector, phase->name);
    else if (phase->in_collector)
        verdict_quote(out, phase->line, "the thread belongs to %s.", collector);
}

bool cite_added_libraries(const inquiry *about, verdict *out) {
    enum {
        MOST_NAMED = 5
    };
    const GPtrArray *added = about->added_libraries;
    if (added->len == 0)
        return false;
    g_autoptr(GString) names = g_string_new(NULL);
    for (guint i = 0; i < MIN(added->len, MOST_NAMED); i++) {
        const crash_mapping *each = added->pdata[i];
        g_autofree char *name = library_stable_name(crash_base_name(each->path));
        g_string_append_printf(names, "%s%s", i ? ", " : "", name);
    }
    if (added->len > MOST_NAMED)
        g_string_append_printf(names, " and %u more", added->len - MOST_NAMED);
    const crash_mapping *first = added->pdata[0];
    verdict_cite(out, first->line, "native code from outside the JDK was loaded: %s.", names->str);
    return true;
}

const crash_event *unsafe_use(const crash_log *log) {
    const crash_event *latest = NULL;
    for (EACH_ITEM(crash_event, each, log->events)) {
        /* Any JDK 8 logs a failed lookup of Unsafe's older methods as it starts. */
        if (crash_has_any(each->what, "sun.misc.Unsafe::|class sun/misc/Unsafe") &&
            !crash_has(each->what, "Exception"))
            latest = each;
    }
    return latest;
}

bool cite_unsafe_use(const inquiry *about, verdict *out) {
    const crash_event *latest = unsafe_use(about->log);
    if (latest)
        verdict_cite(out, latest->line, "sun.misc.Unsafe was in use shortly before.");
    return latest;
}

void advise_update(const inquiry *about, verdict *out) {
    const crash_jvm *jvm = &about->log->jvm;
    verdict_advise(out,
                   "Move to the latest update of the JDK%s%s%s. If it still crashes, send its "
                   "vendor the copy that `inquest crash --redact` writes.",
                   jvm->version ? " (this is " : "", jvm->version ? jvm->version : "",
                   jvm->version ? ")" : "");
}

void advise_exclusion(const char *method, verdict *out) {
    /* A hidden class has another name in each run, and CompileCommand takes no other characters. */
    bool is_nameable = !crash_has_any(method, "/0x|$$Lambda|LambdaForm$|'| |,");
    g_autoptr(GString) pattern = g_string_new(method);
    const char *dot = strrchr(method, '.');
    if (dot && !strstr(method, "::"))
        g_string_insert(g_string_erase(pattern, dot - method, 1), dot - method, "::");
    g_autofree char *option =
        shell_word(g_string_prepend(pattern, "-XX:CompileCommand=exclude,")->str);
    if (is_nameable)
        verdict_advise(out, "Keep the method out of the JIT: `%s`.", option);
}
