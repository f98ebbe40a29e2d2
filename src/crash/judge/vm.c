/* Crashes in the JVM's own code, and in the code that it generates. */
#include "crash/judge/evidence.h"
#include "crash/options.h"
#include "crash/public_options.h"
#include "report/report.h"

#define WHO_DAMAGED                                                                                \
    "it shows who tripped over the damage, not who did it. Native code, Unsafe, the collector, "   \
    "the JIT and bad memory all can."

static bool judge_timeout(const inquiry *about, verdict *out) {
    const crash_log *log = about->log;
    bool was_asked = crash_flag_is_on(log, "AbortVMOnSafepointTimeout") ||
                     crash_has_option(log, "-XX:HandshakeTimeout=");
    bool is_signalled = crash_is(log->error.signal, "SIGILL") && log->error.was_sent && was_asked;
    if (!is_signalled && !crash_has(log->error.line.text, "timeout handler") &&
        !crash_has_any(log->error.message.text, "Safepoint sync time longer|VM operation took too"))
        return false;
    verdict_quote(out, log->error.message.number ? log->error.message : log->error.line,
                  "nothing crashed: an option stops the JVM when a pause is overdue.");
    const crash_frame *caller = about->stack.caller;
    if (caller)
        verdict_quote(out, caller->line, "the thread that held it up was in %s.", caller->name);
    out->cause = "safepoint_timeout";
    out->suspect = verdict_keep(out, caller ? caller->name : NULL);
    verdict_advise(out, "Break up the long loop or use -XX:+UseCountedLoopSafepoints, check that "
                        "the host was not swapping, or raise -XX:SafepointTimeoutDelay.");
    return verdict_decide(out, VERDICT_requested_abort, BLAME_APPLICATION, CONFIDENCE_MEDIUM,
                          "A safepoint took too long, and the JVM stopped as it was told to");
}

bool judge_requested_abort(const inquiry *about, verdict *out) {
    if (!crash_has(about->log->error.message.text, "fatal error: Saw "))
        return judge_timeout(about, out);
    const char *exception = message_words(about->log, out) + strlen("fatal error: Saw ");
    verdict_cite(out, about->log->error.message,
                 "nothing crashed: -XX:AbortVMOnException stopped the JVM.");
    cite_callers(about, out);
    out->cause = "exception";
    verdict_advise(out, "Fix what throws it, or remove -XX:AbortVMOnException.");
    return verdict_decide(out, VERDICT_requested_abort, BLAME_APPLICATION, CONFIDENCE_HIGH,
                          "The program threw %s, and the JVM stopped as it was told to", exception);
}

static void advise_other_compiler(const char *compiler, verdict *out) {
    verdict_advise(out, crash_is(compiler, "C1")
                            ? "Do without C1 altogether: -XX:-TieredCompilation."
                            : "Do without the optimizing compiler, at a cost in speed: "
                              "-XX:TieredStopAtLevel=1.");
}

static void advise_bisection(const crash_log *log, verdict *out) {
    verdict_advise(out, "If you can repeat the crash, find the method and the optimization that it "
                        "needs, and a tested workaround:");
    verdict_command(out, verdict_take(out, crash_bisect_command(log)));
}

bool judge_compiler(const inquiry *about, verdict *out) {
    const crash_log *log = about->log;
    const crash_frame *own = crash_find_frame(
        about->stack.native, 12,
        "C2Compiler::|^Compile::|^Phase|^Node::|Node::Ideal|Node::Value|^GraphKit::|^Parse::|"
        "^Matcher::|^Compilation::|^LinearScan|^GraphBuilder::|^LIR_|^ciEnv::|CompileBroker::");
    bool is_compilers = crash_has(log->thread.name, "CompilerThread") || log->jvm.task.number;
    if (log->error.kind == CRASH_UNSTATED || !(is_compilers || own))
        return false;
    const char *about_thread = log->jvm.task.text ? log->jvm.task.text : log->thread.name;
    const char *compiler = crash_has_any(about_thread, "^C1")      ? "C1"
                           : crash_has_any(about_thread, "^C2")    ? "C2"
                           : crash_has_any(about_thread, "^JVMCI") ? "Graal"
                                                                   : "JIT";
    cite_fault(about, out);
    const char *method = out->suspect = compiled_method(log, out);
    if (method) {
        verdict_quote(out, log->jvm.task, "it was compiling %s.", method);
        advise_exclusion(method, out);
    } else if (is_compilers) {
        verdict_quote(out, log->thread.line, "the thread is a compiler's.");
    }
    advise_other_compiler(compiler, out);
    advise_update(about, out);
    advise_bisection(log, out);
    if (crash_has_any(log->error.message.text, "compilable|Hit MemLimit"))
        verdict_cite(out, crash_options_line(log), "this is fatal only because an option says so.");
    return verdict_decide(out, VERDICT_compiler_crash, BLAME_JIT,
                          is_compilers ? CONFIDENCE_HIGH : CONFIDENCE_MEDIUM,
                          "The %s compiler %s%s%s", compiler, deed_words(about, out),
                          method ? ", compiling " : "", method ? method : "");
}

void advise_on_heap(const crash_log *log, const char *gc, unsigned jdk, verdict *out) {
    enum {
        OLDEST_RECORDABLE = 17
    };
    verdict_advise(out, "Catch the damage early: -Xcheck:jni -XX:+UnlockDiagnosticVMOptions "
                        "-XX:+VerifyBeforeGC -XX:+VerifyAfterGC. A failure after a collection, and "
                        "not before, is the collector's.");
    verdict_advise(out,
                   "Rule out one suspect a run: the hardware with another host, the collector with "
                   "%s, the JIT with -XX:TieredStopAtLevel=1.",
                   crash_is(gc, "serial") ? "-XX:+UseG1GC" : "-XX:+UseSerialGC");
    verdict_advise(out,
                   "If you can repeat the crash, the first command tries collectors and compilers "
                   "for you. The second finds the object, the field and the last store to it%s:",
                   jdk && jdk < OLDEST_RECORDABLE ? ", on JDK 17 or later" : "");
    verdict_command(out, verdict_take(out, crash_bisect_command(log)));
    verdict_command(out, "inquest record --verify -o app.inq -- java ...; inquest verify app.inq");
}

/* Code that writes where it likes is a likelier culprit than a collector that millions run. */
static verdict_blame blame_for_damage(const inquiry *about, verdict *out) {
    bool has_unsafe = cite_unsafe_use(about, out);
    out->doubt = WHO_DAMAGED;
    advise_on_heap(about->log, about->log->jvm.gc, about->log->jvm.major, out);
    return cite_added_libraries(about, out) ? BLAME_LIBRARY
           : has_unsafe                     ? BLAME_APPLICATION
                                            : BLAME_COLLECTOR;
}

static bool suspect_heap(const inquiry *about, const char *who, verdict *out) {
    return verdict_decide(out, VERDICT_heap_corruption, blame_for_damage(about, out),
                          CONFIDENCE_LOW, "Suspected heap corruption: %s %s%s%s", who,
                          deed_words(about, out), about->phase.name ? ", during " : "",
                          about->phase.name ? about->phase.name : "");
}

bool judge_collector(const inquiry *about, verdict *out) {
    const crash_log *log = about->log;
    if (!about->phase.in_collector || log->error.kind == CRASH_UNSTATED)
        return false;
    cite_fault(about, out);
    cite_phase(about, out);
    const char *collector = crash_collector_name(log->jvm.gc);
    bool failed_verification = crash_has_any(log->error.message.text, "erif|is_oop|failures");
    if (met_wild_pointer(about) || failed_verification)
        return suspect_heap(about, collector, out);
    out->doubt = "the collector may have a bug, or have met an object that other code had "
                 "overwritten. More logs would tell: a bug tends to stay in one place.";
    advise_update(about, out);
    advise_on_heap(log, log->jvm.gc, log->jvm.major, out);
    return verdict_decide(out, VERDICT_collector_crash, BLAME_COLLECTOR, CONFIDENCE_LOW,
                          "%c%s %s%s%s", g_ascii_toupper(*collector), collector + 1,
                          deed_words(about, out), about->phase.name ? ", during " : "",
                          about->phase.name ? about->phase.name : "");
}

/* A compressed reference, however damaged, cannot reach far from the heap. */
static bool is_beyond_references(const inquiry *about) {
    const crash_jvm *jvm = &about->log->jvm;
    const uint64_t reach = UINT64_C(64) << 30;
    fault_place place = about->fault.place;
    return crash_has(jvm->line.text, "compressed oops") && jvm->heap.end &&
           about->fault.access != CRASH_EXECUTE && about->fault.address > jvm->heap.end + reach &&
           (place == FAULT_UNMAPPED || place == FAULT_FILE || place == FAULT_MAPPED ||
            place == FAULT_OUTSIDE_HEAP);
}

/* The JIT turns a call of Unsafe into one instruction, which leaves no frame. */
static bool judge_raw_memory(const inquiry *about, verdict *out) {
    const crash_stack *stack = &about->stack;
    const crash_frame *user = crash_find_frame(
        stack->java, 3,
        "Unsafe|.unsafe.|nio.Direct|MappedByteBuffer|nio.Bits.|MemorySegment|ScopedMemoryAccess|"
        "PlatformDependent|OffHeap|offheap|MMap|ByteBufferIndexInput|ByteBufferGuard|.agrona.|"
        ".chronicle.|MemoryUtil");
    bool is_beyond = is_beyond_references(about);
    fault_place place = about->fault.place;
    bool may_be_inlined = stack->top->kind == 'J' && about->log->jvm.heap.end &&
                          (place == FAULT_UNMAPPED || place == FAULT_OUTSIDE_HEAP) &&
                          about->fault.access != CRASH_EXECUTE && unsafe_use(about->log);
    if (!is_beyond && !may_be_inlined && (!user || place == FAULT_HEAP))
        return false;
    if (user)
        verdict_quote(out, user->line, "%s works on raw memory.", user->name);
    if (is_beyond)
        verdict_cite(out, about->log->jvm.oops_mode,
                     "no compressed reference can reach that address, so it was a raw one.");
    bool has_unsafe = cite_unsafe_use(about, out);
    if (!user && !(has_unsafe && is_beyond))
        out->doubt = "an inlined call of Unsafe leaves no frame, and a miscompiled method can look "
                     "the same.";
    const crash_frame *culprit = stack->application ? stack->application : stack->caller;
    out->suspect = verdict_keep(out, culprit ? culprit->name : NULL);
    verdict_advise(out, "Look for a direct or mapped buffer that is used after it was freed, or an "
                        "address that Unsafe is given unchecked.");
    verdict_advise(out, "Run with -Xint: if it still crashes, the JIT is clear, and the log names "
                        "the call.");
    return verdict_decide(
        out, VERDICT_unsafe_access, BLAME_APPLICATION,
        out->doubt ? CONFIDENCE_LOW : CONFIDENCE_MEDIUM, "%s %s, probably by way of Unsafe",
        frame_words(stack->caller ? stack->caller : stack->top, out), deed_words(about, out));
}

static void cite_compilation(const inquiry *about, const crash_frame *method, verdict *out) {
    const crash_log *log = about->log;
    const char *dot = strrchr(method->name, '.');
    g_autofree char *spelling =
        dot ? g_strdup_printf(" %.*s::%s ", (int)(dot - method->name), method->name, dot + 1)
            : NULL;
    const crash_event *latest = NULL;
    for (EACH_ITEM(crash_event, each, log->events)) {
        if (spelling && crash_has(each->what, spelling))
            latest = each;
    }
    if (!latest || !crash_known(log->jvm.uptime))
        return;
    const double tick = 1e6; /* events are timed to the millisecond */
    double age = (double)log->jvm.uptime.value - latest->seconds * 1e9;
    verdict_cite(out, latest->line, "the method was compiled %s before the crash.",
                 age < tick ? "just"
                            : verdict_take(out, report_format(report_nanos((uint64_t)age))));
}

/* The JIT plants these where its own reasoning says that control cannot get. */
static bool judge_halt(const inquiry *about, verdict *out) {
    if (!crash_has(about->log->error.message.text, "DEBUG MESSAGE: "))
        return false;
    cite_fault(about, out);
    cite_callers(about, out);
    advise_other_compiler("C2", out);
    advise_update(about, out);
    advise_bisection(about->log, out);
    return verdict_decide(out, VERDICT_compiled_code, BLAME_JIT, CONFIDENCE_HIGH,
                          "Compiled code reached a point that the JIT had taken to be impossible");
}

bool judge_generated_code(const inquiry *about, verdict *out) {
    const crash_log *log = about->log;
    const crash_frame *top = about->stack.top, *caller = about->stack.caller;
    bool is_generated = top && (top->kind == 'v' || crash_frame_is_java(top) ||
                                (!top->library && crash_is(log->thread.state, "_thread_in_Java")));
    if (log->error.kind != CRASH_SIGNAL || !is_generated)
        return judge_halt(about, out);
    cite_fault(about, out);
    cite_callers(about, out);
    if (judge_raw_memory(about, out))
        return true;
    cite_phase(about, out);
    const crash_frame *method = crash_frame_is_java(top) ? top : caller;
    bool is_compiled = method && method->kind != 'j';
    if (!is_compiled && met_wild_pointer(about))
        return suspect_heap(about, top->kind == 'j' ? "the interpreter" : frame_words(top, out),
                            out);
    if (!is_compiled) {
        out->doubt = "this code is so well tried that it was probably given a bad object.";
        advise_update(about, out);
        advise_on_heap(log, log->jvm.gc, log->jvm.major, out);
        return verdict_decide(out, VERDICT_vm_crash, BLAME_VM, CONFIDENCE_LOW, "%s %s",
                              top->kind == 'j' ? "The interpreter" : frame_words(top, out),
                              deed_words(about, out));
    }
    cite_compilation(about, method, out);
    cite_unsafe_use(about, out);
    out->suspect = verdict_keep(out, method->name);
    out->doubt = "a miscompiled method, an inlined call of Unsafe and a damaged object all look "
                 "like this. If excluding the method only moves the crash, it is not the JIT.";
    advise_exclusion(method->name, out);
    advise_other_compiler(crash_is(method->compiler, "c1") ? "C1" : "C2", out);
    advise_update(about, out);
    advise_bisection(log, out);
    return verdict_decide(out, VERDICT_compiled_code, BLAME_JIT, CONFIDENCE_LOW,
                          "The compiled code of %s %s", method->name, deed_words(about, out));
}

/* An operation that tools ask for, and that the application can do without. */
static void cite_operation(const crash_log *log, verdict *out) {
    crash_line operation = log->jvm.operation;
    const char *what = crash_has(operation.text, "HeapDumper")        ? "a heap dump"
                       : crash_has(operation.text, "HeapInspection")  ? "a class histogram"
                       : crash_has(operation.text, "RedefineClasses") ? "redefining classes"
                       : crash_has_any(operation.text, "ThreadDump|PrintThreads|StackTrace")
                           ? "a thread dump"
                           : NULL;
    if (what) {
        verdict_quote(out, operation, "the JVM was busy with %s.", what);
        verdict_advise(out, "Turn off the tool or agent that asks for %s.", what);
    } else if (crash_has(operation.text, "RevokeBias")) {
        verdict_quote(out, operation, "the JVM was revoking biased locks.");
        verdict_advise(out, "Turn them off with -XX:-UseBiasedLocking.");
    } else if (operation.number) {
        verdict_quote(out, operation, "the JVM was in a VM operation.");
    }
}

bool judge_vm(const inquiry *about, verdict *out) {
    const crash_log *log = about->log;
    const crash_stack *stack = &about->stack;
    bool is_check = log->error.kind == CRASH_INTERNAL_ERROR;
    if (!is_check && !(log->error.kind == CRASH_SIGNAL && stack->owner))
        return false;
    cite_fault(about, out);
    if (stack->foreign)
        verdict_quote(out, stack->foreign->line, "the JVM had been called from %s.",
                      frame_words(stack->foreign, out));
    cite_callers(about, out);
    cite_operation(log, out);
    cite_phase(about, out);
    if (met_wild_pointer(about) &&
        crash_find_frame(stack->native, 3,
                         "LinkResolver::|InterpreterRuntime::|SharedRuntime::|"
                         "ObjectSynchronizer::|oopDesc::|java_lang_|^JVM_"))
        return suspect_heap(about, "the JVM", out);
    if (stack->foreign && stack->foreign_library.role == LIBRARY_AGENT) {
        out->suspect = verdict_keep(out, stack->foreign->library);
        verdict_advise(out, "%s", stack->foreign_library.advice);
        return verdict_decide(out, VERDICT_vm_crash, BLAME_LIBRARY, CONFIDENCE_MEDIUM,
                              "The JVM %s, when called by %s", deed_words(about, out),
                              stack->foreign_library.what);
    }
    if (cite_added_libraries(about, out))
        verdict_advise(out, "Run with -Xcheck:jni, and without agents.");
    advise_update(about, out);
    if (is_check)
        return verdict_decide(out, VERDICT_vm_crash, BLAME_VM, CONFIDENCE_MEDIUM,
                              "The JVM failed a check of its own%s%s",
                              log->error.source ? ", at " : "",
                              log->error.source ? log->error.source : "");
    out->doubt = "the JVM may have a bug, or other code may have overwritten its data.";
    return verdict_decide(out, VERDICT_vm_crash, BLAME_VM, CONFIDENCE_LOW, "The JVM %s, in %s",
                          deed_words(about, out), frame_words(stack->owner, out));
}
