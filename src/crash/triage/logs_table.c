#include "crash/triage/triage.h"

static report_value list_of(const GPtrArray *texts) {
    return report_list((const char *const *)texts->pdata);
}

static report_value if_known(bool is_known, report_value value) {
    return is_known ? value : report_none();
}

/* Each column's key, type and value, so that the two lists cannot drift apart. */
#define COLUMNS(X)                                                                                 \
    X("file", NAME, report_name(each->file))                                                       \
    X("line", ID, report_id(each->line))                                                           \
    X("jdk_major", ID, if_known(each->jdk_major, report_id(each->jdk_major)))                      \
    X("jdk_version", TEXT, report_text(each->jdk_version))                                         \
    X("os", TEXT, report_text(each->os))                                                           \
    X("arch", TEXT, report_text(each->arch))                                                       \
    X("cpu", TEXT, report_text(each->cpu))                                                         \
    X("pid", ID, if_known(crash_known(each->pid), report_id(each->pid.value)))                     \
    X("time", TEXT, report_text(each->time))                                                       \
    X("uptime_nanos", NANOS,                                                                       \
      if_known(crash_known(each->uptime), report_nanos(each->uptime.value)))                       \
    X("error_kind", TEXT, report_text(each->error_kind))                                           \
    X("signal", TEXT, report_text(each->signal))                                                   \
    X("signal_code", TEXT, report_text(each->signal_code))                                         \
    X("source", TEXT, report_text(each->source))                                                   \
    X("message", TEXT, report_text(each->message))                                                 \
    X("frame_kind", TEXT, report_text(each->frame_kind))                                           \
    X("frame_library", TEXT, report_text(each->frame_library))                                     \
    X("frame_method", TEXT, report_text(each->frame_method))                                       \
    X("thread_type", TEXT, report_text(each->thread_type))                                         \
    X("thread_name", TEXT, report_text(each->thread_name))                                         \
    X("gc", TEXT, report_text(each->gc))                                                           \
    X("gc_phase", TEXT, report_text(each->phase))                                                  \
    X("fault_address", TEXT, report_text(each->fault_address))                                     \
    X("instruction", TEXT, report_text(each->instruction))                                         \
    X("access.address", TEXT, report_text(each->address))                                          \
    X("access.place", TEXT, report_text(each->place))                                              \
    X("access.misaligned", FLAG, report_flag(each->is_misaligned))                                 \
    X("libraries", LIST, list_of(each->libraries))                                                 \
    X("truncated", FLAG, report_flag(each->is_truncated))                                          \
    X("header_only", FLAG, report_flag(each->is_header_only))                                      \
    X("secondary_error", FLAG, report_flag(each->has_secondary_error))                             \
    X("signature", TEXT, report_text(each->signature))                                             \
    X("duplicate_of", ID, each->original ? report_id(each->original->index) : report_none())       \
    X("verdict.kind", TEXT, report_text(verdict_kind_name(said->kind)))                            \
    X("verdict.cause", TEXT, report_text(said->cause))                                             \
    X("verdict.title", TEXT, report_text(said->title))                                             \
    X("verdict.blame", TEXT, report_text(verdict_blame_name(said->blame)))                         \
    X("verdict.suspect", TEXT, report_text(said->suspect))                                         \
    X("verdict.confidence", TEXT, report_text(verdict_confidence_name(said->confidence)))          \
    X("verdict.undecided", TEXT, report_text(said->doubt))                                         \
    X("verdict.evidence", LIST, list_of(said->evidence))                                           \
    X("verdict.advice", LIST, list_of(said->advice))                                               \
    X("verdict.commands", LIST, list_of(said->commands))                                           \
    X("remarks", LIST, list_of(said->remarks))

#define AS_COLUMN(key, type, value) {key, NULL, REPORT_##type},
#define AS_CELL(key, type, value) value,

void crash_add_logs_table(const GPtrArray *cases, report *out) {
    static const report_column columns[] = {COLUMNS(AS_COLUMN){0}};
    report_table *table = report_add_table(out, "logs", NULL, columns);
    for (guint i = 0; i < cases->len; i++) {
        const crash_case *each = cases->pdata[i];
        const verdict *said = each->verdict;
        REPORT_ROW(table, COLUMNS(AS_CELL));
    }
}
