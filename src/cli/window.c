#include "cli/options.h"
#include "process/agent.h"

#include <inttypes.h>
#include <string.h>

static char *duration;

static const GOptionEntry options[] = {
    CLI_VALUE_OPTION("duration", 0, &duration, "TIME",
                     "With open: close the window after this long"),
    G_OPTION_ENTRY_NULL,
};

/* The agent answers "open PATH" or "closed PATH", where a path may be missing. */
static int report_answer(cli_call *call, pid_t pid, const char *answer) {
    g_auto(GStrv) words = g_strsplit(answer, " ", 2);
    bool is_open = g_strcmp0(words[0], "open") == 0;
    if (!is_open && g_strcmp0(words[0], "closed") != 0)
        return cli_fail(call, "process %d gave an answer that makes no sense: %s", pid, answer);
    const char *path = words[1] && *words[1] ? words[1] : NULL;

    call->report = report_new("Process %d has %s window open", pid, is_open ? "a" : "no");
    report_add_fact(call->report, "pid", NULL, report_id((uint64_t)pid));
    report_add_fact(call->report, "open", NULL, report_flag(is_open));
    report_add_fact(call->report, "trace", is_open ? "Trace" : "Last trace", report_name(path));
    return CLI_DONE;
}

static int run(cli_call *call) {
    const char *action = call->operands[0];
    if (!g_strv_contains((const char *const[]){"open", "close", "status", NULL}, action))
        return cli_fail(call, "expected open, close or status, not `%s`", action);
    guint64 pid = 0;
    if (!g_ascii_string_to_unsigned(call->operands[1], 10, 1, G_MAXINT, &pid, NULL))
        return cli_fail(call, "expected a process id, not `%s`", call->operands[1]);
    if (duration && !g_str_equal(action, "open"))
        return cli_fail(call, "--duration goes only with `window open`");
    uint64_t millis = 0;
    if (duration && !cli_parse_millis(call, "--duration", duration, &millis))
        return CLI_FAILED;

    g_autofree char *request =
        duration ? g_strdup_printf("open %" PRIu64, millis) : g_strdup(action);
    g_autofree char *answer = agent_ask((pid_t)pid, request, &call->error);
    return answer ? report_answer(call, (pid_t)pid, answer) : CLI_FAILED;
}

const cli_command cli_window = {
    .name = "window",
    .operands = "open|close|status PID",
    .summary = "Start or stop recording in a running JVM that carries the agent",
    .details =
        "Each window starts with a snapshot of the heap, and is a complete trace of its own.",
    .examples = "  inquest record --delay never -o app.inq -- java -jar app.jar &\n"
                "  inquest window open 4242 --duration 30s\n"
                "  inquest window close 4242\n",
    .options = options,
    .operand_count = 2,
    .reports = true,
    .run = run,
};
