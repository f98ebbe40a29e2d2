#include "crash/judge/judge.h"

#include "crash/judge/evidence.h"

inquiry inquiry_open(const crash_log *log, bool has_core) {
    inquiry self = {
        .log = log,
        .stack = crash_stack_of(log),
        .fault = crash_fault_of(log),
        .added_libraries = libraries_added(log),
        .has_core = has_core,
    };
    self.phase = crash_phase_of(log, &self.stack);
    return self;
}

void inquiry_close(inquiry *self) {
    crash_stack_clear(&self->stack);
    g_ptr_array_unref(self->added_libraries);
}

static bool judge_unknown(const inquiry *about, verdict *out) {
    const crash_error *error = &about->log->error;
    cite_fault(about, out);
    cite_callers(about, out);
    out->doubt = error->kind == CRASH_UNSTATED
                     ? "the lines that name the error are missing, as they also are from what "
                       "`jcmd PID VM.info` prints."
                     : "it has no frame to show whose code was running.";
    verdict_advise(out, "Look for the whole hs_err_pid file%s.",
                   about->has_core ? "" : ", or give the core to --core");
    if (error->kind == CRASH_UNSTATED)
        return verdict_decide(out, VERDICT_unknown, BLAME_UNKNOWN, CONFIDENCE_LOW,
                              "This part of the log does not say what went wrong");
    return verdict_decide(out, VERDICT_unknown, BLAME_UNKNOWN, CONFIDENCE_LOW, "The JVM %s",
                          deed_words(about, out));
}

/* Causes that can strike in anybody's code come before those that go by whose code it was. */
static rule *const rules[] = {
    judge_native_memory,   judge_java_memory,
    judge_requested_abort, judge_sent_signal,
    judge_hardware,        judge_stack_overflow,
    judge_mapped_file,     judge_refusal,
    judge_installation,    judge_illegal_instruction,
    judge_forbidden_code,  judge_bad_jump,
    judge_unsafe,          judge_jni,
    judge_allocator,       judge_native_code,
    judge_emulation, /* which excuses only the JVM's own code */
    judge_compiler,        judge_collector,
    judge_generated_code,  judge_vm,
    judge_unknown,
};

verdict *judge(const inquiry *about) {
    verdict *out = verdict_new();
    for (rule *const *each = rules; !(*each)(about, out); each++) {
    }
    judge_known_faults(about, out);
    judge_remarks(about, out);
    return out;
}
