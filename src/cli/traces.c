/* How every command opens a trace, and what it says of one that ends badly. */
#include "cli/traces.h"
#include "cli/progress.h"

#include <errno.h>
#include <unistd.h>

static double fraction_read(const void *trace) {
    uint64_t size = inq_trace_size(trace);
    return size ? (double)inq_trace_offset(trace) / (double)size : 0;
}

void cli_show_reading(const char *activity, const inq_trace *trace) {
    progress_start(activity, fraction_read, trace);
}

/* GLib would abort. But a trace says how large its heap is, so this is bad input and no bug. */
static void refuse_if_out_of_memory(const char *domain, GLogLevelFlags level, const char *message,
                                    void *path) {
    if (errno != ENOMEM) {
        g_log_default_handler(domain, level, message, NULL);
        return;
    }
    cli_say("%s: there is too little memory for the heap that this trace holds", (char *)path);
    _exit(CLI_FAILED);
}

static void watch_memory(const char *path) {
    const GLogLevelFlags errors = G_LOG_LEVEL_ERROR | G_LOG_FLAG_FATAL;
    g_log_set_handler("GLib", errors, refuse_if_out_of_memory, (void *)g_intern_string(path));
    g_log_set_handler(NULL, errors, refuse_if_out_of_memory, (void *)g_intern_string(path));
}

inq_trace *cli_open_trace(cli_call *call, const char *path) {
    inq_trace *trace = inq_trace_open(path);
    if (inq_trace_status(trace) == INQ_UNREADABLE) {
        cli_fail(call, "%s", inq_trace_problem(trace));
        inq_trace_close(trace);
        return NULL;
    }
    watch_memory(path);
    cli_show_reading("Reading the trace", trace);
    return trace;
}

future *cli_scan_trace(cli_call *call, inq_trace *trace) {
    return future_scan(trace, &call->error);
}

static void report_ending(report *result, const inq_trace *trace) {
    inq_status ending = inq_trace_status(trace);
    report_add_fact(result, "complete", "Complete", report_flag(ending == INQ_COMPLETE));
    report_finding *finding = NULL;
    if (ending == INQ_INCOMPLETE)
        finding = report_add_finding(result, REPORT_WARNING, "incomplete_trace",
                                     "The trace is incomplete. This report covers what it holds.");
    else if (ending == INQ_UNREADABLE)
        finding = report_add_finding(result, REPORT_ERROR, "damaged_trace",
                                     "The trace is damaged. This report stops at the damage.");
    if (finding)
        report_add_evidence(finding, "%s", inq_trace_problem(trace));
}

int cli_close_trace(cli_call *call, inq_trace *trace, int status) {
    progress_stop();
    if (call->report)
        report_ending(call->report, trace);
    else if (inq_trace_status(trace) == INQ_INCOMPLETE)
        cli_say("%s", inq_trace_problem(trace));
    if (inq_trace_status(trace) == INQ_UNREADABLE) {
        g_clear_error(&call->error); /* the damage is the likely cause of any other failure */
        status = cli_fail(call, "%s", inq_trace_problem(trace));
    }
    inq_trace_close(trace);
    return status;
}
