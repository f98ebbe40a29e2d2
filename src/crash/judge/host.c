/* Crashes that come from outside the process: signals, files, the CPU and the installation. */
#include "crash/judge/evidence.h"
#include "crash/options.h"

bool judge_sent_signal(const inquiry *about, verdict *out) {
    const crash_error *error = &about->log->error;
    const crash_stack *stack = &about->stack;
    const crash_frame *raising =
        crash_find_frame(stack->native, 1, "pthread_kill|^raise|^gsignal|^abort|^__kill|^tgkill");
    if (error->kind != CRASH_SIGNAL || !(error->was_sent || raising))
        return false;
    verdict_quote(out, error->siginfo.number ? error->siginfo : error->line,
                  "the signal was sent, not caused by a fault, so its address means nothing.");
    /* Only the sender can aim at one thread, and kill(1) never does. */
    bool is_own = crash_known(error->sender) ? error->sender.value == error->pid.value
                                             : raising || crash_is(error->code, "SI_TKILL");
    if (is_own) {
        const crash_frame *foreign = stack->foreign;
        if (foreign)
            verdict_quote(out, foreign->line, "the thread was in %s.", frame_words(foreign, out));
        cite_callers(about, out);
        out->suspect = verdict_keep(out, foreign ? foreign->library : NULL);
        verdict_advise(out, "Read what the process printed just before: an assertion, or the "
                            "signal handler of a native library, usually says why.");
        return verdict_decide(
            out, VERDICT_sent_signal,
            crash_stack_calls_own_code(stack) ? BLAME_APPLICATION_NATIVE : BLAME_LIBRARY,
            CONFIDENCE_MEDIUM, "Native code sent %s to its own process", error->signal);
    }
    if (crash_known(error->sender))
        out->suspect = verdict_format(out, "process %" G_GUINT64_FORMAT, error->sender.value);
    verdict_advise(out, "Find the sender: a watchdog, a health check, a script or a person. The "
                        "frames in the log are only where the thread happened to be.");
    return verdict_decide(out, VERDICT_sent_signal, BLAME_HOST, CONFIDENCE_HIGH,
                          "The JVM did not crash by itself: it was sent %s", error->signal);
}

bool judge_hardware(const inquiry *about, verdict *out) {
    if (!crash_has(about->log->error.code, "BUS_MCEERR"))
        return false;
    verdict_quote(out, about->log->error.siginfo, "the code is that of a machine check.");
    verdict_advise(out,
                   "Read the kernel's log, test the memory, and take the host out of service.");
    return verdict_decide(out, VERDICT_hardware, BLAME_HOST, CONFIDENCE_HIGH,
                          "The machine found an error in its memory");
}

static void advise_on_file(const inquiry *about, const char *path, verdict *out) {
    const crash_log *log = about->log;
    if (crash_has_any(path, "hsperfdata|^/dev/shm/|^/memfd:")) {
        verdict_advise(out, "Free space on that file system%s.",
                       crash_has(path, "hsperfdata") ? ", or use -XX:+PerfDisableSharedMem" : "");
        return;
    }
    verdict_advise(out, "Find what truncates or overwrites the file while the JVM runs. Replace "
                        "such files by renaming a new copy over them, never with cp.");
    if (log->jvm.major <= 8 && crash_find_frame(about->stack.java, 4, "ZipFile|JarFile"))
        verdict_advise(out, "Keep jars from being mapped: -Dsun.zip.disableMemoryMapping=true.");
    verdict_advise(out, "Check that the disk is not full, and that a network volume was not lost.");
}

bool judge_mapped_file(const inquiry *about, verdict *out) {
    const crash_log *log = about->log;
    const crash_fault *fault = &about->fault;
    bool is_unbacked = crash_has(log->error.signal, "IN_PAGE_ERROR") ||
                       (crash_is(log->error.signal, "SIGBUS") &&
                        !crash_has_any(log->error.code, "BUS_ADRALN|SI_KERNEL"));
    const crash_frame *reader =
        crash_find_frame(about->stack.native, 4, "ZIP_GetEntry|ZipFile_|^newEntry|^readCEN");
    bool is_on_file = fault->mapping && fault->place == FAULT_FILE;
    /* macOS gives SIGBUS for any page that is protected. */
    if (crash_is(log->jvm.os, "macos") && !reader &&
        !crash_find_frame(about->stack.native, 2, "copy|memmove|memcpy"))
        return false;
    if (!is_unbacked && !log->jvm.cds_failure.number && !(reader && fault->place != FAULT_NULL))
        return false;
    cite_fault(about, out);
    if (log->jvm.cds_failure.number)
        verdict_quote(out, log->jvm.cds_failure, "the JVM saw that it is the class data archive.");
    cite_callers(about, out);
    if (is_unbacked && fault->mapping && !is_on_file) {
        verdict_advise(out,
                       "Check the supply of huge pages or shared memory, and the kernel's log.");
        return verdict_decide(out, VERDICT_mapped_file, BLAME_HOST, CONFIDENCE_MEDIUM,
                              "The system had no page to put behind memory that it had granted");
    }
    const char *path = is_on_file ? fault->mapping->path : NULL;
    out->suspect = verdict_keep(out, path ? crash_base_name(path) : NULL);
    advise_on_file(about, path, out);
    if (is_unbacked)
        verdict_cite(out, (crash_line){0},
                     "This signal means that a mapped page has nothing behind it any more.");
    else if (reader)
        verdict_quote(out, reader->line, "this code reads a jar's directory, which is mapped.");
    return verdict_decide(out, VERDICT_mapped_file, BLAME_HOST,
                          path && is_unbacked ? CONFIDENCE_HIGH : CONFIDENCE_MEDIUM,
                          "%s%s shrank, changed or became unreadable while in use",
                          path ? "The mapped file " : "A mapped file", path ? out->suspect : "");
}

static bool cite_emulator(const crash_log *log, verdict *out) {
    const crash_mapping *emulator = library_emulator(log);
    bool is_x86 = crash_has(log->jvm.arch, "x86");
    if (emulator)
        verdict_cite(out, emulator->line, "the emulator %s is mapped into the process.",
                     crash_base_name(emulator->path));
    else if (is_x86 && log->host.foreign_cpu.number)
        verdict_quote(out, log->host.foreign_cpu, "the processor is an Arm, under an x86 JVM.");
    else if (crash_is(log->jvm.os, "linux") && crash_is(log->host.cpu, "x86_64"))
        verdict_cite(out, (crash_line){0},
                     "The processor has no model name, though every real x86 has one.");
    else if (crash_has_any(log->host.cpu, "VirtualApple|EMULATED|QEMU TCG"))
        verdict_cite(out, (crash_line){0}, "The processor is emulated: %s.", log->host.cpu);
    else
        return false;
    return true;
}

bool judge_emulation(const inquiry *about, verdict *out) {
    if (about->log->error.kind == CRASH_UNSTATED || !cite_emulator(about->log, out))
        return false;
    cite_fault(about, out);
    verdict_advise(out, "Use a JDK, or a container image, that is built for this machine's own "
                        "processor. Emulators often mishandle a JVM's generated code and signals.");
    verdict_advise(out, "If it must be emulated, use -XX:TieredStopAtLevel=1 -XX:+UseSerialGC.");
    return verdict_decide(out, VERDICT_emulation, BLAME_HOST, CONFIDENCE_MEDIUM,
                          "The JVM failed while running under emulation");
}

bool judge_illegal_instruction(const inquiry *about, verdict *out) {
    const crash_log *log = about->log;
    const instruction *decoded = &about->fault.instruction;
    if (!crash_has_any(log->error.signal, "SIGILL|ILLEGAL_INSTRUCTION|PRIV_INSTRUCTION") ||
        decoded->kind == INSTRUCTION_TRAP)
        return false;
    if (judge_emulation(about, out))
        return true;
    cite_fault(about, out);
    cite_callers(about, out);
    const crash_frame *foreign = about->stack.foreign;
    if (foreign) {
        out->suspect = verdict_keep(out, foreign->library);
        verdict_advise(out,
                       "Use a build of %s for older processors: one made without "
                       "-march=native.",
                       foreign->library);
    } else {
        verdict_advise(out, "Hold the JVM to older instructions with %s.",
                       crash_has(log->jvm.arch, "x86")      ? "-XX:UseAVX=0"
                       : crash_is(log->jvm.arch, "aarch64") ? "-XX:UseSVE=0"
                                                            : "-XX:TieredStopAtLevel=1");
        verdict_advise(out, "Check whether the virtual machine was moved to an older host, or "
                            "claims features that its host lacks.");
        advise_update(about, out);
    }
    if (decoded->extension)
        return verdict_decide(out, VERDICT_illegal_instruction,
                              foreign ? BLAME_LIBRARY : BLAME_HOST, CONFIDENCE_HIGH,
                              "%s used %s, which this processor lacks",
                              foreign ? foreign->library : "The JVM", decoded->extension);
    out->doubt = "the processor may lack the instruction, or the code was overwritten, or a jump "
                 "went astray.";
    bool is_compiled = about->stack.top && about->stack.top->kind == 'J';
    return verdict_decide(out, VERDICT_illegal_instruction,
                          foreign       ? BLAME_LIBRARY
                          : is_compiled ? BLAME_JIT
                                        : BLAME_HOST,
                          CONFIDENCE_LOW, "The processor refused an instruction in %s",
                          about->stack.top ? frame_words(about->stack.top, out) : "unknown code");
}

/* After a jump to nowhere, newer JVMs give the caller as the problematic frame. */
static bool is_at_pc(const inquiry *about, const crash_frame *frame) {
    const crash_log *log = about->log;
    const uint64_t pc = log->error.pc.value, page = 4096;
    if (about->fault.place == FAULT_NULL || crash_is(log->error.code, "SEGV_MAPERR") ||
        (crash_known(log->code.pc) && log->code.pc.value != pc))
        return false;
    return frame->library ? frame->offset % page == pc % page
                          : frame->kind != 'C' && (!frame->pc || frame->pc == pc);
}

bool judge_forbidden_code(const inquiry *about, verdict *out) {
    const crash_log *log = about->log;
    const crash_frame *top = about->stack.top;
    if (about->fault.access != CRASH_EXECUTE || about->fault.address != log->error.pc.value ||
        !top || !is_at_pc(about, top))
        return false;
    verdict_quote(out, top->line, "the pc is in %s.", frame_words(top, out));
    verdict_quote(out, log->error.siginfo,
                  "the fault is at the pc itself: it is there, but could not be executed.");
    cite_callers(about, out);
    if (!top->library && crash_log_is_from_apple_silicon(log)) {
        verdict_cite(out, log->jvm.line,
                     "on this platform a thread can write generated code or run it, never both, "
                     "and the JVM must switch between the two.");
        out->cause = "write_or_execute";
        advise_update(about, out);
        return verdict_decide(out, VERDICT_bad_jump, BLAME_VM, CONFIDENCE_HIGH,
                              "The JVM called its generated code while the thread had it writable");
    }
    out->cause = "execute_protection";
    verdict_advise(out, "Check SELinux, PaX, systemd's MemoryDenyWriteExecute and other "
                        "protections against writable code.");
    if (!top->library)
        return verdict_decide(out, VERDICT_bad_jump, BLAME_HOST, CONFIDENCE_MEDIUM,
                              "The JVM was not allowed to run the code that it had generated");
    out->suspect = verdict_take(out, library_stable_name(top->library));
    out->doubt = "the code may have lost its permission to run, or a jump may have landed in the "
                 "library's data.";
    return verdict_decide(out, VERDICT_bad_jump, about->stack.foreign ? BLAME_LIBRARY : BLAME_HOST,
                          CONFIDENCE_LOW, "A part of %s could not be executed", out->suspect);
}

/* A failed check that quotes the system's own error is no bug of the JVM's. */
bool judge_refusal(const inquiry *about, verdict *out) {
    static const struct {
        const char *errors, *cause, *what, *advice;
    } refusals[] = {
        {"Permission denied|Operation not permitted|Access is denied|failed to map segment",
         "permission", "denied the JVM a permission",
         "Check the file's mode, noexec mounts, and the policies of SELinux (`ausearch -m avc`), "
         "AppArmor and the container."},
        {"No space left on device|Disk quota exceeded|Read-only file system", "disk",
         "had no room for the JVM to write in",
         "Free space on the file system, or make it writable."},
        {"Too many open files", "open_files", "would not let the JVM open another file",
         "Look for files or sockets that are never closed, or raise `ulimit -n`."},
    };
    const char *message = message_words(about->log, out);
    for (size_t i = 0; i < G_N_ELEMENTS(refusals); i++) {
        if (!crash_has_any(message, refusals[i].errors))
            continue;
        cite_fault(about, out);
        cite_callers(about, out);
        out->cause = refusals[i].cause;
        verdict_advise(out, "%s", refusals[i].advice);
        return verdict_decide(out, VERDICT_host_refusal, BLAME_HOST, CONFIDENCE_HIGH, "The host %s",
                              refusals[i].what);
    }
    return false;
}

bool judge_installation(const inquiry *about, verdict *out) {
    const crash_log *log = about->log;
    if (!crash_has_any(log->error.message.text,
                       "Invalid layout of preloaded|Invalid layout of well-known|"
                       "Invalid layout of java.|Unable to load ZIP|Corrupted ZIP library"))
        return false;
    cite_fault(about, out);
    if (crash_has_option(log, "-Xbootclasspath") || crash_has_option(log, "--patch-module"))
        verdict_cite(out, crash_options_line(log), "an option replaces classes of the JDK.");
    verdict_advise(out, "Remove -Xbootclasspath and --patch-module. In an IDE, take android.jar or "
                        "another JDK's rt.jar out of the run configuration.");
    verdict_advise(out, "Otherwise install the JDK again.");
    return verdict_decide(out, VERDICT_broken_installation, BLAME_APPLICATION, CONFIDENCE_HIGH,
                          "The JVM was started with core classes that are not its own");
}
