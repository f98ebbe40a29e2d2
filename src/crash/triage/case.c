#include "crash/triage/case.h"

#include "crash/judge/evidence.h"

#include <inttypes.h>

static const char *hex(verdict *keeper, uint64_t address) {
    return verdict_format(keeper, "0x%" PRIx64, address);
}

static const char *or_empty(const char *text) {
    return text ? text : "";
}

/* The frame to file a crash under: not memcpy or Unsafe, but who called it. */
static const crash_frame *telling_frame(const inquiry *about, const verdict *judged) {
    verdict_kind kind = judged->kind;
    const crash_stack *stack = &about->stack;
    const crash_frame *top = stack->top;
    if (kind == VERDICT_unsafe_access && stack->application)
        return stack->application;
    if (kind == VERDICT_jni_misuse ||
        (kind == VERDICT_bad_jump && !verdict_is_forbidden_code(judged)))
        return stack->foreign ? stack->foreign : stack->caller ? stack->caller : top;
    if (top && top->kind != 'C')
        return top;
    return stack->owner ? stack->owner : stack->caller ? stack->caller : top;
}

static const char *site_of(const inquiry *about, verdict *judged) {
    const crash_error *error = &about->log->error;
    if (judged->kind == VERDICT_native_memory || judged->kind == VERDICT_java_out_of_memory)
        return judged->cause ? judged->cause : "unknown limit";
    if (judged->kind == VERDICT_sent_signal)
        return or_empty(verdict_keep(judged, error->signal));
    if (error->source) {
        /* Line numbers move from one update to the next, and a message's figures with each run. */
        const char *message = or_empty(message_words(about->log, judged));
        const char *check_end = strstr(message, ") failed");
        int length =
            check_end ? (int)(check_end + 1 - message) : (int)strcspn(message, "0123456789");
        return *message ? verdict_format(judged, "%.*s %.*s", (int)strcspn(error->source, ":"),
                                         error->source, length, message)
                        : verdict_keep(judged, error->source);
    }
    const crash_frame *frame = telling_frame(about, judged);
    const char *site = frame ? verdict_take(judged, crash_frame_site(frame)) : NULL;
    return site ? site : "unknown code";
}

/* A check's message may quote the program, so the case keeps only a hash of it. */
static void note_identity(crash_case *self, const crash_log *log) {
    const crash_error *error = &log->error;
    const uint64_t container_pids = 1000, fixed_addresses = UINT64_C(1) << 32;
    verdict *keeper = self->verdict;
    self->opening_hash = log->opening_hash;
    self->thread = log->thread.stack.end ? verdict_format(keeper, "%" PRIx64 " %" PRIx64,
                                                          log->thread.stack.end, log->thread.id)
                                         : NULL;
    self->instant = verdict_keep(keeper, log->jvm.time.text);
    self->header = verdict_format(keeper, "%s %x", or_empty(error->line.text),
                                  g_str_hash(or_empty(error->message.text)));
    /* Of a failed allocation, the console has only the message. */
    self->console_header =
        error->kind == CRASH_NATIVE_OOM ? strrchr(self->header, ' ') : self->header;
    self->has_own_pid = error->pid.value > container_pids;
    self->has_unique_header = self->has_own_pid || error->pc.value > fixed_addresses;
}

static const char *time_of(const crash_log *log, verdict *keeper) {
    const char *text = log->jvm.time.text ? log->jvm.time.text + strlen("Time: ") : NULL;
    return text ? verdict_take(keeper, g_strndup(text, strlen("Wed Nov 19 10:58:56 2025"))) : NULL;
}

static const char *cpu_of(const crash_host *host, verdict *keeper) {
    const char *family =
        host->cpu_features.text ? strstr(host->cpu_features.text, "family ") : NULL;
    if (host->cpu || !family)
        return verdict_keep(keeper, host->cpu);
    const char *end = strstr(family, " stepping");
    return verdict_take(keeper, g_strndup(family, end ? (size_t)(end - family) : 0));
}

static void note_library(crash_case *self, GHashTable *noted, const char *name) {
    char *stable = (char *)verdict_take(self->verdict, library_stable_name(name));
    if (g_hash_table_add(noted, stable))
        g_ptr_array_add(self->libraries, stable);
}

static void note_libraries(crash_case *self, const inquiry *about) {
    g_autoptr(GHashTable) noted = g_hash_table_new(g_str_hash, g_str_equal);
    if (about->stack.foreign)
        note_library(self, noted, about->stack.foreign->library);
    for (guint i = 0; i < about->added_libraries->len; i++) {
        const crash_mapping *each = about->added_libraries->pdata[i];
        note_library(self, noted, crash_base_name(each->path));
    }
}

static void note_fault(crash_case *self, const inquiry *about) {
    const crash_fault *fault = &about->fault;
    const crash_figure *reported = &about->log->error.address;
    bool is_secret = fault->is_text && reported->value == fault->address;
    if (crash_known(*reported) && !is_secret)
        self->fault_address = hex(self->verdict, reported->value);
    if (fault->place > FAULT_REFUSED && !fault->is_text)
        self->address = hex(self->verdict, fault->address);
    self->place = crash_fault_name(fault->place);
    self->is_misaligned = fault->is_misaligned;
    if (*fault->instruction.text)
        self->instruction = verdict_keep(self->verdict, fault->instruction.text);
}

crash_case *crash_case_of(const crash_log *log, bool has_core) {
    static const char *const error_kinds[] = {[CRASH_SIGNAL] = "signal",
                                              [CRASH_INTERNAL_ERROR] = "internal_error",
                                              [CRASH_NATIVE_OOM] = "native_oom"};
    g_auto(inquiry) about = inquiry_open(log, has_core);
    verdict *judged = judge(&about);
    crash_case *self = g_new(crash_case, 1);
    *self = (crash_case){
        .verdict = judged,
        .file = verdict_keep(judged, log->file),
        .line = log->first_line,
        .jdk_major = log->jvm.major,
        .jdk_version = verdict_keep(judged, log->jvm.version),
        .os = log->jvm.os,
        .arch = verdict_keep(judged, log->jvm.arch),
        .gc = log->jvm.gc,
        .phase = about.phase.name,
        .cpu = cpu_of(&log->host, judged),
        .error_kind = error_kinds[log->error.kind],
        .signal = verdict_keep(judged, log->error.signal),
        .signal_code = verdict_keep(judged, log->error.code),
        .source = verdict_keep(judged, log->error.source),
        .message = message_words(log, judged),
        .frame_kind = log->frame.kind ? verdict_format(judged, "%c", log->frame.kind) : NULL,
        .frame_library = verdict_keep(judged, log->frame.library),
        .frame_method =
            verdict_keep(judged, log->frame.mangled ? log->frame.mangled : log->frame.name),
        .thread_type = verdict_keep(judged, log->thread.type),
        .thread_name = verdict_keep(judged, log->thread.name),
        .time = time_of(log, judged),
        .pid = {log->error.pid.value, {log->error.pid.line.number, NULL}},
        .uptime = {log->jvm.uptime.value, {log->jvm.uptime.line.number, NULL}},
        .is_truncated = !log->is_complete,
        .is_header_only = log->is_header_only,
        .has_secondary_error = log->secondary_errors->len > 0,
        .site = site_of(&about, judged),
        .libraries = g_ptr_array_new_null_terminated(1, NULL, TRUE),
    };
    self->signature = verdict_format(judged, "%s: %s", verdict_kind_name(judged->kind), self->site);
    note_libraries(self, &about);
    note_fault(self, &about);
    note_identity(self, log);
    return self;
}

void crash_case_free(crash_case *self) {
    g_ptr_array_unref(self->libraries);
    verdict_free(self->verdict);
    g_free(self);
}

const char *crash_case_name(const crash_case *self) {
    const uint64_t usual_line = 2;
    return self->line > usual_line
               ? verdict_format(self->verdict, "%s:%" PRIu64, self->file, self->line)
               : self->file;
}
