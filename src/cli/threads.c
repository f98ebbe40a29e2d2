#include "threads/threads.h"
#include "cli/complaints.h"
#include "cli/redaction.h"
#include "process/attach.h"
#include "threads/reader.h"

#include <errno.h>
#include <gio/gio.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    DEFAULT_MILLIS = 2000,
    DEFAULT_SERIES = 3
};

static char *pid_text, *count_text, *every, *output, *redacted;

typedef struct plan {
    guint64 pid, count;
    uint64_t millis;
} plan;

static bool read_plan(cli_call *call, plan *wanted) {
    *wanted = (plan){.count = every ? DEFAULT_SERIES : 1, .millis = DEFAULT_MILLIS};
    if (!g_ascii_string_to_unsigned(pid_text, 10, 1, G_MAXINT, &wanted->pid, NULL))
        cli_fail(call, "--pid needs a process id, not `%s`", pid_text);
    else if (count_text &&
             !g_ascii_string_to_unsigned(count_text, 10, 1, 1000, &wanted->count, NULL))
        cli_fail(call, "--dumps needs a number from 1 to 1000, not `%s`", count_text);
    else if (every)
        cli_parse_millis(call, "--every", every, &wanted->millis);
    return !call->error;
}

/* Thread.print has the locks and CPU times, and Thread.dump_to_file the virtual threads. */
static bool take_dump(const jvm_process *jvm, FILE *out, GError **error) {
    fprintf(out, "%d:\n", jvm->own_pid);
    if (!attach_run(jvm, "threaddump", "-l", out, error))
        return false;
    g_autoptr(GError) failure = NULL;
    if (!attach_run_to_file(jvm, "Thread.dump_to_file -overwrite", out, &failure) &&
        !strstr(failure->message, "Unknown diagnostic command"))
        cli_say("process %d: any virtual threads are left out: %s", jvm->pid, failure->message);
    return true;
}

/* Returns how many it took. If not all, the call's error says why. */
static guint64 take_dumps(cli_call *call, plan wanted, FILE *out) {
    guint64 taken = 0;
    jvm_process jvm;
    if (jvm_process_open((pid_t)wanted.pid, &jvm, &call->error)) {
        while (take_dump(&jvm, out, &call->error) && ++taken < wanted.count) {
            if (taken == 1 && isatty(STDERR_FILENO))
                cli_say("taking %" G_GUINT64_FORMAT " dumps", wanted.count);
            g_usleep(wanted.millis * 1000);
        }
        close(jvm.tmp);
    }
    g_prefix_error(&call->error, "process %s: ", pid_text);
    return taken;
}

static void read_file(cli_call *call, dump_set *set, const char *path, const char *name) {
    g_autoptr(input) in = input_open(path);
    if (name)
        input_rename(in, name);
    /* A log may have NULs in it, as one does that was truncated under its writer. */
    bool has_dumps = input_kind_of(in) >= INPUT_BINARY && threads_read(in, set) > 0;
    if (!has_dumps || input_problem(in))
        cli_complain_of(call, in, INPUT_THREAD_DUMP);
}

/* `name` stands for the one path, if that would mean nothing to the user. */
static int examine(cli_call *call, char **paths, const char *name) {
    if (redacted)
        return cli_redact(call, redact_thread_dumps, paths, redacted, call->force);
    g_autoptr(dump_set) set = dump_set_new();
    for (char **path = paths; *path; path++)
        read_file(call, set, *path, name);
    if (set->dumps->len == 0)
        return CLI_FAILED;
    const thread_dump *first = set->dumps->pdata[0];
    call->report = paths[1] ? report_new("Threads in %u files", g_strv_length(paths))
                            : report_new("Threads in %s", first->file);
    threads_analyze(set, call->report);
    return call->error ? CLI_FAILED : CLI_DONE;
}

static bool save(cli_call *call, FILE *dumps) {
    FILE *out = cli_open_output(call, output, call->force, NULL);
    if (!out)
        return false;
    rewind(dumps);
    char block[BUFSIZ];
    for (size_t size; (size = fread(block, 1, sizeof block, dumps)) && !ferror(out);)
        fwrite(block, 1, size, out);
    return cli_close_output(call, out, output, ferror(out) ? errno : 0);
}

static int examine_process(cli_call *call) {
    static const char *const no_inputs[] = {NULL};
    plan wanted;
    if (!read_plan(call, &wanted) ||
        (output && !cli_check_output(call, output, call->force, no_inputs)) ||
        (redacted && !cli_check_output(call, redacted, call->force, no_inputs)))
        return CLI_FAILED;
    FILE *dumps = fdopen(memfd_create("dumps", MFD_CLOEXEC), "w+");
    if (!dumps)
        return cli_fail(call, "cannot make room for the dumps: %s", g_strerror(errno));
    int status = CLI_FAILED;
    if (take_dumps(call, wanted, dumps) > 0) {
        g_autoptr(GError) later_failure = g_steal_pointer(&call->error);
        g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", fileno(dumps));
        g_autofree char *name = g_strconcat("process ", pid_text, NULL);
        fflush(dumps);
        if (!output || save(call, dumps))
            status = examine(call, (char *[]){path, NULL}, output ? output : name);
        if (later_failure && !call->error)
            status = cli_fail(call, "%s", later_failure->message);
    }
    fclose(dumps);
    return status;
}

static int run(cli_call *call) {
    if (!pid_text == !call->operands[0])
        return cli_fail(call, "expected either files or --pid: see `inquest threads --help`");
    if (pid_text)
        return examine_process(call);
    if (count_text || every || output)
        return cli_fail(call, "--dumps, --every and -o need --pid");
    return examine(call, call->operands, NULL);
}

static const GOptionEntry options[] = {
    CLI_VALUE_OPTION("pid", 'p', &pid_text, "PID",
                     "Take a dump of this JVM, in a container or not"),
    CLI_VALUE_OPTION("dumps", 0, &count_text, "N",
                     "Take N dumps, to see what is stuck or spinning"),
    CLI_VALUE_OPTION("every", 0, &every, "TIME", "Wait this long between them (default 2s)"),
    CLI_VALUE_OPTION("output", 'o', &output, "FILE", "Also save the dumps that were taken"),
    CLI_REDACT_OPTION(&redacted),
    G_OPTION_ENTRY_NULL,
};

const cli_command cli_threads = {
    .name = "threads",
    .operands = "FILE... | --pid PID",
    .summary = "Say why a JVM hangs, from thread dumps or the running process",
    .details = "A file may hold several dumps, and may be a log with dumps in it.",
    .examples = "  inquest threads dump.txt\n"
                "  inquest threads --pid 4321 --dumps 3 --html hang.html\n"
                "  kubectl logs shop-7f9 | inquest threads -\n"
                "  inquest threads dump.txt --redact public.txt\n",
    .options = options,
    .finding_kinds = threads_finding_kinds,
    .reports = true,
    .takes_more = true,
    .run = run,
};
