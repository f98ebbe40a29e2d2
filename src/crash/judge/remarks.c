/* What else a log shows that bears on a crash: the state of the report, the JVM and the host. */
#include "crash/judge/judge.h"
#include "crash/options.h"

#include <time.h>

static void remark_on_report(const inquiry *about, verdict *out) {
    const crash_log *log = about->log;
    if (log->is_header_only && log->report_path.number)
        verdict_remark(out, log->report_path,
                       "this is only the header. The next line names the whole report. In a "
                       "container, keep that with -XX:+ErrorFileToStderr, or -XX:ErrorFile on a "
                       "volume.");
    else if (!log->is_complete)
        verdict_remark(out, (crash_line){0},
                       "The report is cut short, so evidence may be missing.");
    if (log->secondary_errors->len)
        verdict_remark(out, g_array_index(log->secondary_errors, crash_line, 0),
                       "the JVM failed again as it wrote the report (%u in all), so parts are "
                       "missing. Those faults are not the crash.",
                       log->secondary_errors->len);
    if (about->fault.instruction.kind == INSTRUCTION_NO_DECODER && log->code.bytes->len)
        verdict_remark(out, (crash_line){0}, "%s", about->fault.instruction.problem);
    if (crash_has_any(log->core.text, "^Core dump w") && log->error.kind == CRASH_SIGNAL &&
        crash_is(log->jvm.os, "linux") && !about->has_core)
        verdict_remark(out, log->core, "a core was %s. --core reads every thread's stack from it.",
                       crash_has_any(log->core.text, "processed with|Determined by")
                           ? "handed to the system's crash handler (try `coredumpctl list`)"
                           : "written");
}

static void remark_on_earlier_errors(const crash_log *log, verdict *out) {
    const crash_jvm *jvm = &log->jvm;
    const struct {
        crash_figure count;
        const char *name;
    } errors[] = {{jvm->heap_errors, "OutOfMemoryError for the heap"},
                  {jvm->metaspace_errors, "OutOfMemoryError for metaspace"},
                  {jvm->stack_overflows, "StackOverflowError"}};
    for (size_t i = 0; out->kind != VERDICT_java_out_of_memory && i < G_N_ELEMENTS(errors); i++) {
        if (errors[i].count.value)
            verdict_remark(out, errors[i].count.line,
                           "the program had carried on after %s (%s in all), which can leave it in "
                           "any state.",
                           errors[i].name, verdict_count(out, errors[i].count.value));
    }
    if (jvm->code_cache.number)
        verdict_remark(out, jvm->code_cache,
                       "the code cache was full. Raise -XX:ReservedCodeCacheSize.");
    if (log->threads->len >= 2000 && !crash_is(out->cause, "thread_leak"))
        verdict_remark(out, g_array_index(log->threads, crash_thread, 0).line,
                       "there are %s threads.", verdict_count(out, log->threads->len));
}

static void remark_on_options(const crash_log *log, verdict *out) {
    crash_line line = crash_options_line(log);
    bool is_unexplained = out->confidence != CONFIDENCE_HIGH && out->kind != VERDICT_native_memory;
    for (const crash_notable_option *each = crash_notable_options; each->start; each++) {
        int length = (int)strlen(each->start);
        if (is_unexplained && each->risk && crash_has_option(log, each->start))
            verdict_remark(out, line, "%.*s %s. Try without it.",
                           length - !g_ascii_isalnum(each->start[length - 1]), each->start,
                           each->risk);
    }
    if (is_unexplained && log->host.preload.number)
        verdict_remark(out, log->host.preload, "a library is preloaded. Try without it.");
    if (crash_has_any(log->jvm.command.text, " -Xmx| -XX:") && !crash_has(line.text, " -X"))
        verdict_remark(out, log->jvm.command,
                       "JVM options stand after the main class or jar, where they have no effect.");
    if (log->jvm.is_debug_build)
        verdict_remark(out, log->jvm.line, "this is a debug build of the JDK.");
}

/* In months since 1900; 0 if the text does not start with a date. */
static int month_of(const char *text) {
    static const char *const forms[] = {"%a %b %d %T %Y", "%b %d %Y", "%Y-%m-%d"};
    for (size_t i = 0; text && i < G_N_ELEMENTS(forms); i++) {
        struct tm date = {0};
        if (strptime(text, forms[i], &date))
            return date.tm_year * 12 + date.tm_mon;
    }
    return 0;
}

static const char *after(const char *text, const char *label) {
    return crash_has(text, label) ? strstr(text, label) + strlen(label) : NULL;
}

/* Against the time of the crash, so that the same log always gives the same report. */
static void remark_on_age(const crash_log *log, verdict *out) {
    const crash_jvm *jvm = &log->jvm;
    const int reproducible_builds = (2005 - 1900) * 12; /* they claim 1970 or 1980 */
    int built = month_of(after(jvm->built.text, "built on "));
    int months = month_of(after(jvm->time.text, ": ")) - built;
    bool has_long_support =
        jvm->major <= 8 || jvm->major == 11 || (jvm->major >= 17 && jvm->major % 4 == 1);
    if (built > reproducible_builds && months >= 12)
        verdict_remark(out, jvm->built, "this build of the JDK was %d months old at the crash.",
                       months);
    if (!has_long_support)
        verdict_remark(out, jvm->line, "JDK %u had updates for only six months.", jvm->major);
}

static void remark_on_memory(const crash_log *log, verdict *out) {
    const crash_host *host = &log->host;
    crash_figure heap = crash_max_heap(log), limit = host->memory;
    if (crash_known(host->cgroup_limit) && host->cgroup_limit.value < limit.value)
        limit = host->cgroup_limit;
    if (crash_known(heap) && crash_known(limit) && heap.value >= limit.value)
        verdict_remark(out, heap.line, "the heap may grow to %s, but the %s has only %s.",
                       verdict_bytes(out, heap.value),
                       limit.value < host->memory.value ? "container" : "machine",
                       verdict_bytes(out, limit.value));
    if (host->bad_memory.value)
        verdict_remark(out, host->bad_memory.line, "the kernel has found %s of faulty memory.",
                       verdict_bytes(out, host->bad_memory.value));
    if (host->swapped_out.value > host->resident.value / 10)
        verdict_remark(out, host->swapped_out.line, "%s of the process was swapped out.",
                       verdict_bytes(out, host->swapped_out.value));
    if (out->kind != VERDICT_native_memory)
        return;
    if (host->explicit_huge_pages.value && !crash_flag_is_on(log, "UseLargePages"))
        verdict_remark(out, host->explicit_huge_pages.line,
                       "memory is set aside for huge pages, which this JVM does not use.");
    if (crash_has(host->huge_pages.text, "[always]") && !log->jvm.is_starting)
        verdict_remark(out, host->huge_pages,
                       "transparent huge pages are always on, which can swell thread stacks and "
                       "the C heap. Set them to madvise.");
}

void judge_remarks(const inquiry *about, verdict *out) {
    remark_on_report(about, out);
    remark_on_earlier_errors(about->log, out);
    remark_on_memory(about->log, out);
    remark_on_options(about->log, out);
    remark_on_age(about->log, out);
}
