/* Crashes that keep coming back in the same frames, and whose cause is known. */
#include "crash/evidence.h"

typedef struct known_fault {
    const char *frames;    /* as for crash_has_any() */
    unsigned only_jdk;     /* or 0 */
    unsigned fixed_update; /* of that JDK 8, or 0 */
    verdict_blame blame;   /* BLAME_UNKNOWN leaves the verdict's */
    const char *cause, *advice;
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
     "Shenandoah updates roots, a bug that 8u282 fixed", "Update to 8u282 or later.", false},
    {"MetadataOnStackMark::~MetadataOnStackMark", 8, 312, BLAME_COLLECTOR,
     "Shenandoah unloads classes, in a race that 8u312 fixed", "Update to 8u312 or later.", false},
    {"^cfree", 8, 262, .cause = "the GC log is rotated, in a race that 8u262 fixed",
     .advice = "If -XX:+UseGCLogFileRotation is set, update to 8u262 or later."},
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

static bool applies_to(const known_fault *fault, const crash_jvm *jvm) {
    const char *update = jvm->version ? strchr(jvm->version, '_') : NULL;
    return !fault->only_jdk || (jvm->major == fault->only_jdk && update &&
                                g_ascii_strtoull(update + 1, NULL, 10) < fault->fixed_update);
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
    if (!crash_is(log->jvm.os, "macos") || !crash_is(log->jvm.arch, "aarch64") ||
        !crash_is(log->error.code, "BUS_ADRALN") || about->fault.is_misaligned)
        return;
    verdict_cite(out, log->error.siginfo,
                 "on this platform BUS_ADRALN need not mean misalignment. It is usually a write to "
                 "code, or a jump to data, under write-or-execute protection.");
}

void judge_known_faults(const inquiry *about, verdict *out) {
    if (about->log->error.kind != CRASH_SIGNAL || about->log->error.was_sent)
        return;
    explain_write_protection(about, out);
    for (size_t i = 0; i < G_N_ELEMENTS(known_faults); i++) {
        const known_fault *each = &known_faults[i];
        const crash_frame *frame = frame_of(each, &about->stack);
        if (!frame || !applies_to(each, &about->log->jvm) ||
            (each->needs_unmapped && about->fault.place != FAULT_UNMAPPED))
            continue;
        verdict_quote(out, frame->line, "crashes here are known to happen when %s.", each->cause);
        g_ptr_array_insert(out->advice, 0, (void *)each->advice);
        if (each->blame != BLAME_UNKNOWN &&
            (out->confidence != CONFIDENCE_HIGH || each->blame == BLAME_HOST)) {
            out->suspect = out->blame == each->blame ? out->suspect : NULL;
            out->blame = each->blame;
            out->confidence = CONFIDENCE_MEDIUM;
            out->doubt = NULL;
        }
        return;
    }
}
