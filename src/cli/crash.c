#include "cli/complaints.h"
#include "cli/progress.h"
#include "cli/redaction.h"
#include "crash/core/core.h"
#include "crash/folder.h"
#include "crash/parse/reader.h"
#include "crash/triage/triage.h"

static char *core_path, *sysroot, *redacted_path;

static const GOptionEntry options[] = {
    CLI_VALUE_OPTION("core", 0, &core_path, "FILE", "Also read the core that the crash left"),
    CLI_VALUE_OPTION("sysroot", 0, &sysroot, "DIR", "Find the core's libraries under DIR"),
    CLI_REDACT_OPTION(&redacted_path),
    {0},
};

typedef struct reading {
    cli_call *call;
    GPtrArray *paths, *cases;
    GHashTable *named; /* the paths that the user gave, and not a directory's */
    core *core;
    crash_log *core_log;
    bool is_cores_own;
    guint passed_over;
    _Atomic guint done;
} reading;

static void take_log(crash_log *log, void *context) {
    reading *self = context;
    bool belongs = self->core && core_belongs_to(self->core, log);
    g_ptr_array_add(self->cases, crash_case_of(log, belongs));
    bool is_better = !self->core_log || (belongs && (!self->is_cores_own || log->is_complete));
    if (self->core && is_better) {
        crash_log *worse = self->core_log;
        self->core_log = log;
        self->is_cores_own = belongs;
        log = worse;
    }
    g_clear_pointer(&log, crash_log_free);
}

static void read_file(reading *self, const char *path) {
    g_autoptr(input) in = input_open(path);
    bool is_named = g_hash_table_contains(self->named, path);
    unsigned found = crash_may_be_in(in) ? crash_read(in, take_log, self) : 0;
    bool is_unreadable = input_problem(in) && (found || input_head(in).length == 0);
    if (is_unreadable || (is_named && !found))
        cli_complain_of(self->call, in, INPUT_CRASH_LOG);
    else
        self->passed_over += !found;
}

static double fraction_read(const void *work) {
    const reading *self = work;
    return (double)self->done / self->paths->len;
}

static void list_files(reading *self) {
    for (char **operand = self->call->operands; *operand; operand++) {
        g_autoptr(GError) error = NULL;
        if (!g_file_test(*operand, G_FILE_TEST_IS_DIR)) {
            g_hash_table_add(self->named, *operand);
            g_ptr_array_add(self->paths, g_strdup(*operand));
        } else if (!crash_list_folder(*operand, self->paths, &error)) {
            cli_say_error(self->call);
            cli_fail(self->call, "%s", error->message);
        }
    }
}

static void drop_log(crash_log *log, G_GNUC_UNUSED void *context) {
    crash_log_free(log);
}

/* Of a directory's files, only those with a report in them are copied. */
static int redact(reading *self) {
    if (core_path)
        return cli_fail(self->call, "--redact copies logs: a core cannot be made safe");
    for (guint i = self->paths->len; i--;) {
        if (g_hash_table_contains(self->named, self->paths->pdata[i]))
            continue;
        g_autoptr(input) in = input_open(self->paths->pdata[i]);
        if (!crash_may_be_in(in) || !crash_read(in, drop_log, NULL))
            g_ptr_array_remove_index(self->paths, i);
    }
    if (self->call->error)
        return CLI_FAILED;
    if (self->paths->len == 0)
        return cli_fail(self->call, "found no JVM crash report in %s", self->call->operands[0]);
    return cli_redact(self->call, redact_crash_logs, (char *const *)self->paths->pdata,
                      redacted_path, self->call->force);
}

static int triage(reading *self) {
    cli_call *call = self->call;
    progress_start("Reading logs", fraction_read, self);
    for (; self->done < self->paths->len; self->done++)
        read_file(self, self->paths->pdata[self->done]);
    progress_stop();
    const GPtrArray *cases = self->cases;
    if (cases->len == 0 && !self->core)
        return call->error ? CLI_FAILED
                           : cli_fail(call, "found no JVM crash report in %s", call->operands[0]);
    call->report =
        cases->len > 1
            ? report_new("%u crash reports", cases->len)
            : report_new("Crash in %s", cases->len ? crash_case_name(cases->pdata[0]) : core_path);
    crash_triage(self->cases, call->report);
    if (self->core)
        core_report(self->core, self->core_log, call->report);
    report_add_fact(call->report, "other_files", self->passed_over ? "Other files" : NULL,
                    report_count(self->passed_over));
    return call->error ? CLI_FAILED : CLI_DONE;
}

static int run(cli_call *call) {
    if (!call->operands[0] && !core_path)
        return cli_fail(call, "crash needs a FILE or a DIR, or --core FILE");
    if (sysroot && !core_path)
        return cli_fail(call, "--sysroot is for --core");
    g_autoptr(core) dump = NULL;
    if (core_path && !redacted_path && !(dump = core_open(core_path, sysroot, &call->error)))
        return CLI_FAILED;
    g_autoptr(GPtrArray) paths = g_ptr_array_new_null_terminated(0, g_free, TRUE);
    g_autoptr(GPtrArray) cases = g_ptr_array_new_with_free_func((GDestroyNotify)crash_case_free);
    g_autoptr(GHashTable) named = g_hash_table_new(g_str_hash, g_str_equal);
    reading self = {.call = call, .paths = paths, .cases = cases, .named = named, .core = dump};
    list_files(&self);
    int status = redacted_path ? redact(&self) : triage(&self);
    g_clear_pointer(&self.core_log, crash_log_free);
    return status;
}

#define KIND_NAME(name) #name,

const cli_command cli_crash = {
    .name = "crash",
    .operands = "FILE|DIR...",
    .summary = "Find out why a JVM crashed, from its hs_err logs or core",
    .details = "Reads hs_err files, and the reports in console logs, from Docker, Kubernetes and\n"
               "journald too. Says what happened, who is likeliest to blame and what to try. Of\n"
               "many logs it also says which belong together.",
    .examples = "  inquest crash hs_err_pid1234.log\n"
                "  inquest crash /var/log/crashes\n"
                "  kubectl logs --previous my-pod | inquest crash -\n"
                "  inquest crash --core core.1234 hs_err_pid1234.log\n"
                "  inquest crash --redact public.log hs_err_pid1234.log\n",
    .options = options,
    .finding_kinds = (const char *const[]){VERDICT_KINDS(KIND_NAME) "common_ground", "core_fault",
                                           "core_no_fault", "core_cut_short", "core_libraries",
                                           "core_of_another_process", NULL},
    .reports = true,
    .takes_more = true,
    .run = run,
};
