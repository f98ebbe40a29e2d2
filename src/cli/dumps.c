#include "cli/dumps.h"

#include "cli/progress.h"
#include "input/kind.h"
#include "leaks/dump_leaks.h"
#include "report/shell.h"

gboolean cli_shows_values, cli_counts_weak;

bool cli_is_dump(const char *path) {
    if (g_str_equal(path, "-"))
        return true;
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(path, G_FILE_TEST_IS_DIR);
    g_autoptr(input) in = input_open(path);
    return input_kind_of(in) == INPUT_HPROF;
}

static double fraction_read(const void *bytes) {
    return hprof_bytes_fraction_read(bytes);
}

static heap_dump *read_dump(cli_call *call, const char *path) {
    const char *name = g_str_equal(path, "-") ? "standard input" : path;
    hprof_bytes in;
    int error = hprof_bytes_open(&in, path);
    progress_start("Reading the dump", fraction_read, &in);
    g_autoptr(heap_dump) dump = error ? NULL : hprof_read(&in, name, cli_shows_values);
    progress_stop();
    hprof_bytes_close(&in);
    if (error)
        cli_fail(call, "%s: cannot open: %s", name, g_strerror(error));
    else if (!dump->heap)
        cli_fail(call, "%s%s", dump->problem, dump->millis ? ", and no object comes before" : "");
    else
        dump->heap->counts_weak = cli_counts_weak;
    return dump && dump->heap ? g_steal_pointer(&dump) : NULL;
}

typedef struct estimate {
    gint64 start, micros;
} estimate;

/* The analyses count no steps, but their time follows the number of objects. */
static double fraction_analysed(const void *data) {
    const estimate *guess = data;
    return MIN((double)(g_get_monotonic_time() - guess->start) / (double)guess->micros, 0.99);
}

bool cli_read_dumps(cli_call *call, char *const *paths, heap_dump *dumps[2]) {
    if (paths[1] && paths[2]) {
        cli_fail(call, "expected a trace, a heap dump, or two heap dumps, and cannot use %s",
                 paths[2]);
        return false;
    }
    for (size_t i = 0; paths[1] && i < 2; i++) {
        if (g_file_test(paths[i], G_FILE_TEST_IS_REGULAR) && !cli_is_dump(paths[i])) {
            cli_fail(call,
                     "%s is no heap dump, and only two heap dumps can be compared. For two "
                     "moments of a trace, try `inquest heap --since`",
                     paths[i]);
            return false;
        }
    }
    dumps[0] = read_dump(call, paths[0]);
    dumps[1] = dumps[0] && paths[1] ? read_dump(call, paths[1]) : NULL;
    if (!dumps[0] || call->error) {
        g_clear_pointer(&dumps[0], heap_dump_free);
        return false;
    }
    static estimate guess;
    guess = (estimate){g_get_monotonic_time(), dumps[0]->heap->node_limit / (dumps[1] ? 1 : 2)};
    progress_start("Analysing the heap", fraction_analysed, &guess);
    return true;
}

/* The class path and the arguments are the program's data, which a report does not show. */
char *cli_record_command(const heap_dump *dump) {
    if (!dump->main_class)
        return g_strdup("inquest record -o app.inq -- java -jar app.jar");
    g_autofree char *main_class = shell_word(dump->main_class);
    return g_strconcat("inquest record -o app.inq -- java -cp \"$CLASSPATH\" ", main_class, NULL);
}

void cli_advise_recording(const heap_dump *dump, report_finding *finding, const char *class_name) {
    g_autofree char *command = cli_record_command(dump);
    g_autofree char *subject = class_name ? shell_word(class_name) : NULL;
    report_add_advice(
        finding, "recording your own java command, since a dump cannot say which line stored them");
    report_add_command(finding, "%s", command);
    if (subject)
        report_add_command(finding, "inquest why %s app.inq", subject);
    else
        report_add_command(finding, "inquest leaks app.inq");
}

static void report_loss(report *to, const heap_dump *dump) {
    bool is_cut = dump->status == INQ_INCOMPLETE;
    report_finding *finding =
        is_cut ? report_add_finding(to, REPORT_WARNING, "incomplete_dump",
                                    "The dump is cut short. This report covers what it holds.")
               : report_add_finding(to, REPORT_ERROR, "damaged_dump",
                                    "The dump is damaged. This report stops at the damage.");
    g_autofree char *read = report_format(report_count(dump->heap->node_limit - 1));
    g_autofree char *lost = report_format(report_count(dump->lost_references));
    report_add_evidence(finding, "%s", dump->problem);
    report_add_evidence(finding, "Objects read: %s. References to lost ones: %s.", read, lost);
    report_add_evidence(finding,
                        "%sObjects that nothing here holds count as alive, though some may "
                        "be garbage.",
                        dump->has_roots ? "" : "The roots are lost too. ");
    report_add_detail(finding, "lost_references", report_count(dump->lost_references));
}

static void report_omissions(report *to, const heap_dump *dump) {
    g_autofree char *count = report_format(report_count(dump->cut_arrays));
    if (dump->cut_arrays)
        report_add_note(
            to,
            "A dump holds only the first 4 GiB of an array, and %s reached that. Such a size "
            "is too low, and what only the lost elements hold counts as unreachable.",
            count);
    if (dump->lacks_virtual_locals)
        report_add_note(
            to, "Before JDK 22, a dump lacks the locals of parked virtual threads. What only "
                "those hold counts as unreachable.");
}

int cli_close_dumps(cli_call *call, heap_dump *first, heap_dump *second, int status) {
    progress_stop();
    bool is_complete = true;
    heap_dump *dumps[] = {first, second};
    for (size_t i = 0; i < G_N_ELEMENTS(dumps); i++) {
        g_autoptr(heap_dump) dump = dumps[i];
        if (dump && call->report)
            report_omissions(call->report, dump);
        if (!dump || dump->status == INQ_COMPLETE)
            continue;
        is_complete = false;
        if (call->report)
            report_loss(call->report, dump);
        else if (dump->status == INQ_INCOMPLETE)
            cli_say("%s", dump->problem);
        if (dump->status == INQ_UNREADABLE) {
            g_clear_error(&call->error);
            status = cli_fail(call, "%s", dump->problem);
        }
    }
    if (call->report)
        report_add_fact(call->report, "complete", is_complete ? NULL : "Complete",
                        report_flag(is_complete));
    return status;
}

static report_finding *compare_dumps(cli_call *call, heap_dump *const *dumps) {
    size_t later = dumps[1]->millis >= dumps[0]->millis;
    const heap_dump *before = dumps[1 - later], *after = dumps[later];
    call->report =
        report_new("Growth from %s to %s", call->operands[1 - later], call->operands[later]);
    report_add_fact(call->report, "duration_nanos", "Time between",
                    report_nanos((after->millis - before->millis) * 1000000));
    return dump_leaks_between(before->heap, after->heap, call->report);
}

int cli_leaks_of_dumps(cli_call *call) {
    heap_dump *dumps[2];
    if (!cli_read_dumps(call, call->operands, dumps))
        return CLI_FAILED;
    if (!dumps[1])
        call->report = report_new("Leak suspects in %s", call->operands[0]);
    report_finding *first =
        !dumps[1] ? dump_leaks_of_one(dumps[0]->heap, call->report) : compare_dumps(call, dumps);
    cli_advise_recording(dumps[0], first, NULL);
    return cli_close_dumps(call, dumps[0], dumps[1], CLI_DONE);
}
