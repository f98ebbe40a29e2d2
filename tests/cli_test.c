/* What all commands share, and `window` against a stand-in for the agent. */
#include "handmade_trace.h"
#include "report/render.h"
#include "report/unicode.h"
#include "support/commands.h"

#include <gio/gio.h>
#include <unistd.h>

static void assert_fits(const char *text) {
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line; line++) {
        if (unicode_width(*line) > REPORT_WIDTH)
            g_error("too wide: %s", *line);
    }
}

static void test_help(void) {
    outcome overview = run_inquest("--help");
    assert_status(overview, 0);
    assert_fits(overview.out);
    assert_contains(overview.out, "Why does it hang?\n  crash ");
    for (words name = command_names(); *name; name++) {
        outcome help = run_command("sh", "-c", "\"$0\" $1 --help", INQUEST, *name);
        g_assert_cmpstr(run_command("sh", "-c", "\"$0\" help $1", INQUEST, *name).out, ==,
                        help.out);
        assert_status(help, 0);
        assert_fits(help.out);
        assert_contains(help.out, "\nExamples:\n");
        assert_contains(strstr(help.out, "\nExamples:\n"), text_of("  inquest %s ", *name));
    }
    g_assert_cmpstr(run_inquest("--version").out, ==, "inquest " INQUEST_VERSION "\n");
}

static void test_bad_usage(void) {
    const char *foreign =
        scratch_file("notes.txt", "This is a text file, and nothing like a trace.");
    const struct {
        words arguments;
        const char *message;
    } cases[] = {
        {NULL, "Usage:"},
        {WORDS("su\033mmry"), "no command `summry`"},
        {WORDS("summary"), "expected `inquest summary TRACE`"},
        {WORDS("summary", "a", "b"), "expected `inquest summary TRACE`"},
        {WORDS("summary", "--jason", "a"), "--jason"},
        {WORDS("summary", "--top=-1", "a"), "--top"},
        {WORDS("summary", scratch_path("missing.inq")), "missing.inq"},
        {WORDS("summary", "--json", foreign), foreign},
        {WORDS("export", foreign, "--to", "xml"), "ndjson"},
        {WORDS("record", "--"), "COMMAND"},
        {WORDS("record", "--level", "all", "true"), "no level `all`"},
        {WORDS("record", "--every", "1m", "true"), "--every needs --duration"},
        {WORDS("record", "--delay", "30", "true"), "--delay needs a duration"},
        {WORDS("record", "--duration", "0s", "true"), "--duration needs a duration"},
        {WORDS("record", "--duration", "1,5s", "true"), "--duration needs a duration"},
        {WORDS("record", "--max-size", "-1G", "true"), "--max-size needs a size"},
        {WORDS("record", "--max-size", "99999999999T", "true"), "--max-size needs a size"},
        {WORDS("record", "-o", "-", "true"), "name of a file"},
        {WORDS("window", "ajar", "12"), "open, close or status"},
        {WORDS("window", "open", "java"), "process id"},
        {WORDS("window", "close", "12", "--duration", "1s"), "only with `window open`"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        outcome result = run_words(concat_words(WORDS(INQUEST), cases[i].arguments));
        assert_status(result, 2);
        assert_contains(result.err, cases[i].message);
        g_assert_cmpstr(result.out, ==, "");
    }
}

static void test_unwritable_standard_output(void) {
    const char *path = scratch_path("app.inq");
    end_trace(begin_trace(path));
    outcome result = run_command("sh", "-c", "\"$0\" summary \"$1\" >/dev/full", INQUEST, path);
    assert_status(result, 2);
    assert_contains(result.err, "cannot write to standard output");
}

static void test_colour_only_on_a_terminal(void) {
    const char *path = scratch_path("app.inq");
    end_trace(begin_trace(path));
    words on_terminal =
        WORDS("script", "-qec", text_of("'%s' summary '%s'", INQUEST, path), "/dev/null");
    outcome coloured =
        run_words(concat_words(WORDS("env", "TERM=xterm", "NO_COLOR="), on_terminal));
    outcome plain = run_words(concat_words(WORDS("env", "TERM=xterm", "NO_COLOR=1"), on_terminal));
    assert_contains(coloured.out, "\033[1mSummary");
    assert_contains(plain.out, "Summary");
    g_assert_null(strchr(plain.out, '\033'));
    g_assert_null(strchr(run_inquest("summary", path).out, '\033'));
}

static GSocket *listen_as(pid_t pid) {
    g_autoptr(GSocketAddress) address = g_unix_socket_address_new_with_type(
        text_of("inquest-%d", pid), -1, G_UNIX_SOCKET_ADDRESS_ABSTRACT);
    GSocket *listener = g_socket_new(G_SOCKET_FAMILY_UNIX, G_SOCKET_TYPE_STREAM, 0, NULL);
    g_assert_true(g_socket_bind(listener, address, FALSE, NULL));
    g_assert_true(g_socket_listen(listener, NULL));
    g_socket_set_timeout(listener, 60);
    return listener;
}

/* Runs `inquest window` on this process, which expects `request` and gives `answer`. */
static outcome ask_self(words arguments, const char *request, const char *answer) {
    g_autoptr(GSocket) listener = listen_as(getpid());
    child client = child_start(concat_words(concat_words(WORDS(INQUEST, "window"), arguments),
                                            WORDS(text_of("%d", getpid()))));
    g_autoptr(GSocket) connection = g_socket_accept(listener, NULL, NULL);
    char received[64] = "";
    g_socket_receive(connection, received, sizeof received - 1, NULL, NULL);
    g_assert_cmpstr(received, ==, request);
    g_socket_send(connection, answer, strlen(answer), NULL, NULL);
    g_socket_close(connection, NULL);
    return child_finish(&client);
}

static void test_window(void) {
    json_t *opened = outcome_json(ask_self(WORDS("open", "--duration", "1.5m", "--json"),
                                           "open 90000\n", "ok open /a b/app.inq\n"));
    assert_json(json_object_get(opened, "open"), "true");
    assert_json(json_object_get(opened, "trace"), "'/a b/app.inq'");

    json_t *idle = outcome_json(ask_self(WORDS("status", "--json"), "status\n", "ok closed \n"));
    assert_json(json_object_get(idle, "open"), "false");
    assert_json(json_object_get(idle, "trace"), "null");

    outcome closed = ask_self(WORDS("close"), "close\n", "ok closed /app.inq\n");
    assert_status(closed, 0);
    assert_contains(closed.out, "Last trace  /app.inq");
}

static void test_window_failures(void) {
    outcome refused = ask_self(WORDS("open"), "open\n", "error the disk is full\n");
    assert_status(refused, 2);
    assert_contains(refused.err, ": the disk is full");
    assert_contains(ask_self(WORDS("open"), "open\n", "ok op").err, "did not finish");

    child other = child_start(WORDS("cat"));
    const char *pid = text_of("%d", other.pid);
    assert_contains(run_inquest("window", "status", pid).err, "does not carry the agent");
    g_autoptr(GSocket) wrong_owner = listen_as(other.pid);
    assert_contains(run_inquest("window", "status", pid).err, "held by another process");
    g_socket_close(wrong_owner, NULL);
    child_finish(&other);
    assert_contains(run_inquest("window", "status", pid).err, "no such process");
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/cli/help", test_help);
    g_test_add_func("/cli/bad-usage", test_bad_usage);
    g_test_add_func("/cli/unwritable-standard-output", test_unwritable_standard_output);
    g_test_add_func("/cli/colour-only-on-a-terminal", test_colour_only_on_a_terminal);
    g_test_add_func("/cli/window", test_window);
    g_test_add_func("/cli/window-failures", test_window_failures);
    return g_test_run();
}
