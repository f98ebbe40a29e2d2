/* Crashes that keep coming back in the same frames, and whose cause is known. */
#include "crash/judge/evidence.h"
#include "crash/options.h"

typedef struct known_fault {
    const char *frames;    /* as for crash_has_any() */
    unsigned only_jdk;     /* or 0 */
    unsigned fixed_update; /* of that JDK 8, or 0 */
    verdict_blame blame;   /* BLAME_UNKNOWN leaves the verdict's */
    const char *cause, *advice;
    /* What else must hold, if anything. */
    const char *callers; /* as `frames`, but anywhere among the native ones */
    const char *flag;    /* is on */
    bool needs_unmapped; /* the address */
} known_fault;

static const known_fault known_faults[] = {
    {"zip.Deflater.|zip.Inflater.", .blame = BLAME_APPLICATION,
     .cause =
         "two threads share a Deflater, an Inflater or a zip stream, or one is used after end()",
     .advice = "Give each thread its own, and close it only when it is no longer written to."},
    {"FreetypeFontScaler.|T2KFontScaler.",
     .cause = "a font file is damaged, or a temporary one was deleted while in use",
     .advice = "Keep cleaners such as tmpwatch out of java.io.tmpdir, and check the fonts."},
    {"pthread_getcpuclockid", .callers = "NamedThread::print_on|threads_on(", .blame = BLAME_VM,
     .cause = "a thread dump asks for the CPU time of one of the JVM's own threads that has ended",
     .advice = "Update the JDK. Until then, take fewer thread dumps."},
    {"pthread_getcpuclockid", .blame = BLAME_LIBRARY,
     .cause = "a native thread ended without DetachCurrentThread, and a thread dump then found it",
     .advice = "Have native code detach every thread that it attaches."},
    {"ffi_prep_closure", .blame = BLAME_HOST,
     .cause = "JNA has no directory in which it may write and execute",
     .advice = "Point -Djna.tmpdir and LIBFFI_TMPDIR at one that is not mounted noexec."},
    {"AsyncGetCallTrace|forte_fill_call_trace", .blame = BLAME_LIBRARY,
     .cause = "a sampling profiler walks a stack at a bad moment",
     .advice = "Run without the profiler, or update both it and the JDK."},
    {"pd_get_top_frame|JfrGetCallTrace|JfrThreadSampl|JfrStackTrace|JfrEventClassTransformer",
     .blame = BLAME_VM, .cause = "the Flight Recorder samples a stack, or rewrites an event class",
     .advice = "Run without the Flight Recorder, or turn off its jdk.ExecutionSample event."},
    {"StubRoutines::SafeFetch", .blame = BLAME_VM,
     .cause = "the JVM probes memory while a profiler or another signal handler is in the way",
     .advice = "Run without the profiler, or with libjsig preloaded, or update the JDK."},
    {"ShenandoahUpdateRefsClosure::do_oop", 8, 282, BLAME_COLLECTOR,
     .cause = "Shenandoah updates roots, a bug that 8u282 fixed",
     .advice = "Update to 8u282 or later."},
    {"MetadataOnStackMark::~MetadataOnStackMark", 8, 312, BLAME_COLLECTOR,
     .flag = "UseShenandoahGC", .cause = "Shenandoah unloads classes, in a race that 8u312 fixed",
     .advice = "Update to 8u312 or later."},
    {"^cfree", 8, 262, BLAME_VM, .flag = "UseGCLogFileRotation",
     .cause = "the GC log is rotated, in a race that 8u262 fixed",
     .advice = "Update to 8u262 or later, or remove -XX:+UseGCLogFileRotation."},
    {"ModuleEntry::purge_reads|purge_all_module_reads", .blame = BLAME_VM,
     .cause = "the JVM unloads classes that modules read",
     .advice = "Update the JDK. Until then, use -XX:-ClassUnloading."},
    {"^java.lang.String.compareTo",
     .cause = "a processor gets the AVX2 form of this intrinsic wrong",
     .advice = "Run with -XX:UseAVX=0, and update the processor's microcode."},
    {"^libjimage|^jimage.dll", .needs_unmapped = true,
     .cause = "native code calls exit(), which unmaps the JDK's classes, while a thread loads one",
     .advice =
         "Find out why the process was ending. Xlib, for one, exits when it loses the display."},
    {"LibaioContext.", .blame = BLAME_LIBRARY, .cause = "ActiveMQ Artemis uses its native journal",
     .advice = "Update Artemis, or set its journal type to NIO."},
    {"itextpdf.io.source.|pdf.MappedRandomAccessFile",
     .cause = "iText maps a PDF that is still being written, or is replaced",
     .advice = "Finish writing the file before another thread opens it."},
};

static bool applies_to(const known_fault *fault, const inquiry *about) {
    const crash_jvm *jvm = &about->log->jvm;
    const char *update = jvm->version ? strchr(jvm->version, '_') : NULL;
    if (fault->only_jdk && (jvm->major != fault->only_jdk || !update ||
                            g_ascii_strtoull(update + 1, NULL, 10) >= fault->fixed_update))
        return false;
    return (!fault->callers || crash_find_frame(about->stack.native, G_MAXUINT, fault->callers)) &&
           (!fault->flag || crash_flag_is_on(about->log, fault->flag)) &&
           (!fault->needs_unmapped || about->fault.place == FAULT_UNMAPPED);
}

static const crash_frame *frame_of(const known_fault *fault, const crash_stack *stack) {
    const crash_frame *native = crash_find_frame(stack->native, 4, fault->frames);
    /* The Java frames are beside the point if the VM or a foreign library took over from them. */
    bool is_their_doing = !stack->foreign && !(stack->owner && stack->owner->kind == 'V');
    return native || !is_their_doing ? native : crash_find_frame(stack->java, 2, fault->frames);
}

/* Apple's processors never let a page be written and run at once, and report a breach as if the
 * address were misaligned. */
static void explain_write_protection(const inquiry *about, verdict *out) {
    const crash_log *log = about->log;
    if (!crash_log_is_from_apple_silicon(log) || !crash_is(log->error.code, "BUS_ADRALN") ||
        about->fault.is_misaligned)
        return;
    verdict_cite(out, log->error.siginfo,
                 "on this platform BUS_ADRALN need not mean misalignment. It is usually a write to "
                 "code, or a jump to data, under write-or-execute protection.");
}

/* What was said for want of a cause no longer holds. */
static void overrule(const known_fault *fault, verdict *out) {
    if (out->kind == VERDICT_heap_corruption)
        out->kind = fault->blame == BLAME_COLLECTOR ? VERDICT_collector_crash : VERDICT_vm_crash;
    if (out->blame != fault->blame)
        out->suspect = NULL;
    out->blame = fault->blame;
    out->confidence = CONFIDENCE_MEDIUM;
    out->doubt = NULL;
    g_ptr_array_set_size(out->advice, 0);
    g_ptr_array_set_size(out->commands, 0);
}

void judge_known_faults(const inquiry *about, verdict *out) {
    if (about->log->error.kind != CRASH_SIGNAL || about->log->error.was_sent ||
        verdict_is_forbidden_code(out))
        return;
    explain_write_protection(about, out);
    for (size_t i = 0; i < G_N_ELEMENTS(known_faults); i++) {
        const known_fault *each = &known_faults[i];
        const crash_frame *frame = frame_of(each, &about->stack);
        if (!frame || !applies_to(each, about))
            continue;
        verdict_quote(out, frame->line, "crashes here are known to happen when %s.", each->cause);
        if (out->confidence != CONFIDENCE_HIGH || each->blame == BLAME_HOST) {
            bool is_sure = each->blame != BLAME_UNKNOWN;
            out->title = verdict_format(out, "%s a known crash: %s",
                                        is_sure ? "Probably" : "Possibly", each->cause);
            if (is_sure)
                overrule(each, out);
        }
        g_ptr_array_insert(out->advice, 0, (void *)each->advice);
        return;
    }
}
