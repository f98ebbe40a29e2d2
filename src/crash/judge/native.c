/* Crashes that native code, or Java code with its hands on raw memory, brings about. */
#include "crash/judge/evidence.h"
#include "crash/options.h"

#include <inttypes.h>

#define CHECK_JNI "Run with -Xcheck:jni, which stops at the first misuse of JNI."

/* Blames the library of a frame; without one, whatever implements the Java caller. */
static verdict_blame blame_native(const inquiry *about, verdict *out) {
    const crash_stack *stack = &about->stack;
    if (stack->foreign)
        out->suspect = verdict_take(out, library_stable_name(stack->foreign->library));
    else if (stack->caller && !out->suspect)
        out->suspect = verdict_format(out, "the code behind %s", stack->caller->name);
    if (stack->foreign_library.role == LIBRARY_DRIVER)
        return BLAME_DRIVER;
    return !stack->foreign_library.what && crash_stack_calls_own_code(stack)
               ? BLAME_APPLICATION_NATIVE
               : BLAME_LIBRARY;
}

static void cite_foreign_frame(const inquiry *about, verdict *out) {
    const crash_stack *stack = &about->stack;
    const crash_frame *foreign = stack->foreign;
    if (foreign && foreign != stack->top)
        verdict_quote(out, foreign->line, "that was called from %s%s%s.", frame_words(foreign, out),
                      foreign->name ? ", in " : "", foreign->name ? foreign->library : "");
    if (foreign && stack->foreign_library.what)
        verdict_cite(out, (crash_line){0}, "%s is %s.", foreign->library,
                     stack->foreign_library.what);
    if (foreign && stack->foreign_library.advice)
        verdict_advise(out, "%s", stack->foreign_library.advice);
}

/* Native code is most often caught out by the end of an object, or of the process. */
static void cite_occasion(const inquiry *about, verdict *out) {
    const crash_log *log = about->log;
    const crash_frame *freeing =
        crash_find_frame(about->stack.java, 6, ".finalize|.dispose|.delete|Cleaner|.destroy|.free");
    if (crash_has(log->jvm.operation.text, "): Exit") ||
        crash_has(log->jvm.state.text, "shutting down")) {
        verdict_quote(out, log->jvm.operation.number ? log->jvm.operation : log->jvm.state,
                      "the process was exiting, which runs the libraries' destructors.");
        verdict_advise(out, "Shut the library down and stop its threads before the program exits.");
    } else if (crash_is(log->thread.name, "Finalizer") || crash_has(log->thread.name, "Cleaner")) {
        verdict_quote(out, log->thread.line, "a finalizer was releasing a native object.");
        verdict_advise(out, "Check that the object is not also freed by hand, or by its owner.");
    } else if (freeing) {
        verdict_advise(out,
                       "%s releases a native object: check that it is not freed twice, or "
                       "after its owner.",
                       freeing->name);
    } else if (crash_is(log->thread.type, "native")) {
        verdict_quote(out, log->thread.line, "the thread is not one of the JVM's.");
    }
}

/* The probe below the stack pointer faults when the pointer is no longer on any stack. */
static bool judge_lost_stack(const inquiry *about, verdict *out) {
    const crash_log *log = about->log;
    const uint64_t farthest_probe = 128 << 10;
    if (!crash_known(log->sp) || !log->thread.stack.end || !crash_fault_is_wild(&about->fault) ||
        crash_range_has(log->thread.stack, log->sp.value) ||
        log->sp.value - about->fault.address > farthest_probe)
        return false;
    cite_fault(about, out);
    verdict_quote(out, log->sp.line,
                  "the stack pointer, just above that, is outside the thread's stack.");
    cite_callers(about, out);
    out->doubt = "a huge frame may have stepped over the guard pages, or the stack pointer was "
                 "damaged, or the code runs on a stack of its own.";
    verdict_advise(
        out, "Raise -Xss. If the crash stays in one compiled method, exclude that from the JIT.");
    return verdict_decide(out, VERDICT_stack_overflow,
                          about->stack.foreign ? blame_native(about, out) : BLAME_JIT,
                          CONFIDENCE_LOW, "The thread ran off its stack");
}

bool judge_stack_overflow(const inquiry *about, verdict *out) {
    const crash_log *log = about->log;
    const uint64_t little = 256 << 10;
    crash_range stack = log->thread.stack;
    bool is_low = crash_known(log->sp) && stack.end && log->sp.value < stack.start + little;
    if (!crash_has(log->error.signal, "STACK_OVERFLOW") &&
        !(about->fault.place == FAULT_STACK_GUARD && is_low))
        return judge_lost_stack(about, out);
    cite_fault(about, out);
    if (crash_known(log->free_stack) && log->free_stack.value < stack.end - stack.start)
        verdict_quote(
            out, log->free_stack.line, "of %s of stack, %s was left, guard pages included.",
            verdict_bytes(out, stack.end - stack.start), verdict_bytes(out, log->free_stack.value));
    cite_foreign_frame(about, out);
    cite_callers(about, out);
    verdict_advise(out, "Look for runaway recursion, or a large array on the stack.");
    verdict_advise(out, "If the depth is meant, raise -Xss%s.",
                   log->jvm.task.number ? ", or for a compiler -XX:CompilerThreadStackSize" : "");
    bool is_native = about->stack.foreign || (about->stack.top && about->stack.top->kind == 'C');
    verdict_blame blame = is_native              ? blame_native(about, out)
                          : log->jvm.task.number ? BLAME_JIT
                          : about->stack.caller  ? BLAME_APPLICATION
                                                 : BLAME_VM;
    return verdict_decide(out, VERDICT_stack_overflow, blame, CONFIDENCE_HIGH,
                          "The stack overflowed%s%s", about->stack.top ? " in " : "",
                          about->stack.top ? frame_words(about->stack.top, out) : "");
}

/* Where no frame is left to name the library, a register may still point into it. */
static void suspect_from_registers(const inquiry *about, verdict *out) {
    for (EACH_ITEM(crash_register, each, about->log->registers)) {
        const crash_mapping *mapping = crash_log_mapping_at(about->log, each->value);
        for (guint i = 0; mapping && i < about->added_libraries->len; i++) {
            const crash_mapping *added = about->added_libraries->pdata[i];
            if (!crash_is(mapping->path, added->path))
                continue;
            out->suspect = verdict_take(out, library_stable_name(crash_base_name(added->path)));
            verdict_cite(out, each->line, "%s points into %s.", each->name, out->suspect);
            return;
        }
    }
}

bool judge_bad_jump(const inquiry *about, verdict *out) {
    const crash_log *log = about->log;
    const crash_fault *fault = &about->fault;
    const uint64_t largest_library = 16 << 20;
    bool was_in_java = crash_is(log->thread.state, "_thread_in_Java");
    if (fault->access != CRASH_EXECUTE || fault->address != log->error.pc.value || was_in_java ||
        (about->stack.top && about->stack.top->kind != 'C'))
        return false;
    crash_line line = log->error.siginfo.number ? log->error.siginfo : log->error.line;
    if (fault->is_text)
        verdict_cite(out, line,
                     "the fault is at the pc itself, which is made of text (not shown).");
    else
        verdict_quote(out, line,
                      "the fault is at the pc itself, 0x%" PRIx64 ": there is no code there.",
                      fault->address);
    cite_instruction(about, out);
    if (about->stack.foreign)
        verdict_quote(out, about->stack.foreign->line, "the call came from %s.",
                      frame_words(about->stack.foreign, out));
    else
        suspect_from_registers(about, out);
    cite_callers(about, out);
    cite_occasion(about, out);
    verdict_blame blame = blame_native(about, out);
    if (!out->suspect) {
        cite_added_libraries(about, out);
        out->doubt = "no frame shows which library made the call.";
    }
    verdict_confidence confidence = out->suspect ? CONFIDENCE_MEDIUM : CONFIDENCE_LOW;
    if (fault->address == 0 || fault->address >= largest_library) {
        out->cause = "function_pointer";
        verdict_advise(out, "Look for a callback that was never set, an object used after it was "
                            "freed, or a library that was unloaded.");
        return verdict_decide(out, VERDICT_bad_jump, blame, confidence,
                              "Native code called through a %s function pointer",
                              fault->address ? "bad" : "null");
    }
    const crash_mapping *musl = library_musl(log);
    if (musl) {
        verdict_cite(out, musl->line,
                     "the C library is musl, which leaves a symbol unresolved "
                     "where glibc would refuse to load the library.");
        verdict_advise(out, "Use a build of the library for musl, or an image with glibc in place "
                            "of Alpine.");
        out->cause = "musl";
        out->doubt = NULL;
        return verdict_decide(out, VERDICT_bad_jump, BLAME_LIBRARY, CONFIDENCE_MEDIUM,
                              "A library built for glibc called a function that musl lacks");
    }
    out->cause = "unresolved_symbol";
    verdict_advise(out, "So small an address is an offset that was never relocated. Check the "
                        "library with `ldd -r`, and that nothing rewrites its file once it is "
                        "loaded, as two JVMs do that unpack it to the same path.");
    return verdict_decide(out, VERDICT_bad_jump, blame, confidence,
                          "Native code called an unresolved symbol, or a bad function pointer");
}

bool judge_unsafe(const inquiry *about, verdict *out) {
    const crash_stack *stack = &about->stack;
    if (about->log->error.kind != CRASH_SIGNAL || stack->foreign ||
        (!crash_find_frame(stack->native, 3, "^Unsafe_|unsafe_arraycopy|unsafe_setmemory") &&
         !crash_find_frame(stack->java, 1,
                           "misc.Unsafe.get|misc.Unsafe.put|misc.Unsafe.copy|"
                           "misc.Unsafe.set|misc.Unsafe.compareAnd|"
                           "misc.Unsafe.free|misc.Unsafe.realloc")))
        return false;
    cite_fault(about, out);
    cite_callers(about, out);
    out->suspect = verdict_keep(out, stack->application ? stack->application->name : NULL);
    verdict_advise(out, "Unsafe checks nothing. Find where the address or offset comes from, and "
                        "whether the memory or buffer had been freed or unmapped.");
    return verdict_decide(out, VERDICT_unsafe_access, BLAME_APPLICATION, CONFIDENCE_HIGH,
                          "A call of Unsafe %s", deed_words(about, out));
}

/* The JNI function's frame may have no symbol, or be lost with its caller's. What is left is a
 * short run of the VM's frames, on foreign ones or straight on a native method of the
 * application's. */
static bool is_unnamed_jni_call(const inquiry *about) {
    const crash_stack *stack = &about->stack;
    const guint longest_run = 3;
    guint depth;
    if (stack->top->kind != 'V' || !crash_is(about->log->thread.state, "_thread_in_vm"))
        return false;
    if (stack->foreign)
        return !stack->top->name && g_ptr_array_find(stack->native, stack->foreign, &depth) &&
               depth <= longest_run;
    return stack->caller && stack->caller->may_be_native && stack->native->len <= longest_run &&
           crash_find_frame(stack->native, 1, "^AccessInternal::|^oopDesc|^java_lang_String::") &&
           !crash_find_frame(stack->native, longest_run, "InterpreterRuntime::|SharedRuntime::");
}

bool judge_jni(const inquiry *about, verdict *out) {
    const crash_stack *stack = &about->stack;
    const crash_frame *function = crash_find_frame(
        stack->native, 6, "^jni_|^checked_jni_|JNIHandles::|^jvmti_|^get_method_id");
    bool is_jdks_call = !stack->foreign && stack->caller && stack->caller != stack->application;
    if (!stack->owner || stack->owner->kind != 'V' || about->phase.in_collector || is_jdks_call ||
        !(function || is_unnamed_jni_call(about)) ||
        crash_find_frame(stack->native, 6, "JavaCalls::|create_vm"))
        return false;
    cite_fault(about, out);
    cite_foreign_frame(about, out);
    cite_callers(about, out);
    verdict_advise(out, CHECK_JNI);
    verdict_advise(out, "Look for a null or stale reference, an ID from a lookup that failed, or a "
                        "JNIEnv used on another thread.");
    return verdict_decide(
        out, VERDICT_jni_misuse, blame_native(about, out),
        stack->foreign || (function && stack->caller) ? CONFIDENCE_HIGH : CONFIDENCE_MEDIUM,
        "Native code passed something bad to %s",
        function && g_str_has_prefix(function->name, "jni_") ? frame_words(function, out)
                                                             : "a JNI function");
}

bool judge_allocator(const inquiry *about, verdict *out) {
    const crash_stack *stack = &about->stack;
    const crash_frame *function = crash_find_frame(
        stack->native, 1,
        "^malloc|^_int_|^cfree|^free|^calloc|^realloc|^__libc_malloc|^__libc_free|^unlink_chunk|"
        "^tcache|^RtlFreeHeap|^RtlAllocateHeap|^tiny_free|^tiny_malloc|^szone_|^je_|^tc_");
    if (!function || !function->name || function == stack->owner ||
        about->log->error.kind != CRASH_SIGNAL)
        return false;
    cite_fault(about, out);
    cite_foreign_frame(about, out);
    cite_callers(about, out);
    bool is_foreign = stack->foreign || cite_added_libraries(about, out);
    out->doubt = "an allocator trips over an earlier overrun or double free, which any native code "
                 "in the process may have made.";
    verdict_advise(out, "Catch the first error: run under AddressSanitizer or Valgrind, or with "
                        "`MALLOC_CHECK_=3 MALLOC_PERTURB_=165`.");
    verdict_advise(out, CHECK_JNI);
    return verdict_decide(out, VERDICT_allocator_crash,
                          stack->foreign ? blame_native(about, out)
                          : is_foreign   ? BLAME_LIBRARY
                                         : BLAME_VM,
                          CONFIDENCE_LOW, "The C allocator crashed in %s", function->name);
}

/* In one of the JDK's own libraries, or the system's under one of the JDK's native methods. */
static bool judge_jdk_library(const inquiry *about, const char *where, verdict *out) {
    const crash_frame *owner = about->stack.owner;
    out->suspect = verdict_keep(out, owner ? owner->library : NULL);
    out->doubt = "the JDK's native code may have a bug, or have been given a resource that was "
                 "already closed.";
    advise_update(about, out);
    return verdict_decide(out, VERDICT_native_crash, BLAME_VM, CONFIDENCE_LOW,
                          "The JDK's native code %s, in %s", deed_words(about, out), where);
}

bool judge_native_code(const inquiry *about, verdict *out) {
    const crash_log *log = about->log;
    const crash_stack *stack = &about->stack;
    const crash_frame *top = stack->top, *owner = stack->owner;
    bool is_in_native = crash_is(log->thread.state, "_thread_in_native") && !log->jvm.task.number;
    bool is_vms_thread = log->jvm.task.number || about->phase.in_collector ||
                         crash_is(log->thread.state, "_thread_in_Java");
    if (log->error.kind != CRASH_SIGNAL || (top ? top->kind != 'C' : !is_in_native) ||
        (owner ? owner->kind == 'V' : is_vms_thread))
        return false;
    bool is_downcall = crash_find_frame(stack->java, 8, "DowncallStub|foreign.abi|LambdaForm$");
    bool is_jdks =
        !stack->foreign && (owner || (stack->caller != stack->application && !is_downcall));
    if (is_jdks && judge_emulation(about, out))
        return true;
    cite_fault(about, out);
    cite_foreign_frame(about, out);
    cite_callers(about, out);
    cite_occasion(about, out);
    const char *where = top && top->library ? frame_words(top, out) : "native code";
    if (is_jdks)
        return judge_jdk_library(about, where, out);
    if (!stack->foreign && is_downcall && stack->application) {
        out->suspect = verdict_keep(out, stack->application->name);
        verdict_advise(out, "Check the function descriptor and the segments that the call passes.");
        return verdict_decide(out, VERDICT_native_crash, BLAME_APPLICATION, CONFIDENCE_MEDIUM,
                              "A foreign function %s", deed_words(about, out));
    }
    verdict_blame blame = blame_native(about, out);
    if (blame == BLAME_APPLICATION_NATIVE)
        verdict_advise(out, "Build the library with -g -fsanitize=address%s.",
                       about->has_core ? "" : ", or give the core to --core for its lines");
    else if (!out->suspect)
        verdict_advise(out, "Find the caller in the whole report, or in the core.");
    else if (!stack->foreign_library.advice)
        verdict_advise(out, "Update the library, check how it is called, and take the crash to its "
                            "maintainers. It is not the JVM's.");
    if (blame != BLAME_DRIVER && stack->caller)
        verdict_advise(out, CHECK_JNI);
    if (!out->suspect) {
        cite_added_libraries(about, out);
        out->doubt = "no frame shows who called the system's code.";
    }
    verdict_confidence confidence = stack->foreign && stack->foreign == top ? CONFIDENCE_HIGH
                                    : out->suspect                          ? CONFIDENCE_MEDIUM
                                                                            : CONFIDENCE_LOW;
    if (stack->foreign && stack->foreign == top)
        return verdict_decide(out, VERDICT_native_crash, blame, confidence, "%s %s%s%s",
                              out->suspect, deed_words(about, out), top->name ? ", in " : "",
                              top->name ? where : "");
    const crash_frame *from = stack->foreign ? stack->foreign : stack->caller;
    return verdict_decide(out, VERDICT_native_crash, blame, confidence, "%s %s%s%s",
                          top && top->library ? where : "Native code", deed_words(about, out),
                          from ? ", when called from " : "",
                          !from            ? ""
                          : stack->foreign ? out->suspect
                                           : from->name);
}
