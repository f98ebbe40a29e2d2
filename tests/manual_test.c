/* Runs the commands of the README and of each page in docs/, in order, as a reader would.
 *
 * A command is a line of a code block that starts with `$ `, or with one of `programs`. What stands
 * under a `$ ` line is its output. The pages speak of the reader's own files, such as app.jar, and
 * of a running JVM, $PID: manual/stage makes those. */
#include "support/cores.h"

#include <glib/gstdio.h>
#include <stdbool.h>

static const char programs[] = "^(inquest|build/inquest|java|cc|cmake|make|go|cd|export) ";
/* These set up the machine, or run this very test. CI and scripts/acceptance run them. */
static const char run_elsewhere[] = "^(scripts/|bench/run|sudo )";
/* A page and a command: searches with no set end, which only -m slow runs. */
static const char slow_commands[] = "/fibers.md inquest stress (?!--runs)";

typedef struct command {
    const char *text;
    GPtrArray *shown; /* its output on the page, if any */
} command;

static bool matches(const char *pattern, const char *text) {
    return g_regex_match_simple(pattern, text, 0, 0);
}

static const char *replaced(const char *text, const char *pattern, const char *replacement) {
    g_autoptr(GRegex) regex = g_regex_new(pattern, 0, 0, NULL);
    return keep(g_regex_replace(regex, text, -1, 0, replacement, 0, NULL));
}

static GArray *commands_of(const char *page) {
    GArray *commands = keep(g_array_new(FALSE, FALSE, sizeof(command)));
    char **lines = keep(g_strsplit(replaced(file_text(page), "\\\\\n +", ""), "\n", -1));
    GPtrArray *output = NULL;
    bool is_fenced = false;
    for (char **line = lines; *line; line++) {
        bool is_fence = g_str_has_prefix(*line, "```");
        is_fenced ^= is_fence;
        if (is_fence || (**line && !is_fenced && !g_str_has_prefix(*line, "    "))) {
            output = NULL;
            continue;
        }
        const char *code = *line + (is_fenced || !**line ? 0 : strlen("    "));
        if (g_str_has_prefix(code, "$ ")) {
            output = keep(g_ptr_array_new());
            g_array_append_vals(commands, &(command){code + 2, output}, 1);
        } else if (!output && matches(programs, code)) {
            g_array_append_vals(commands, &(command){code, NULL}, 1);
        } else if (output && !matches("^ *(\\.\\.\\.)?$", code)) {
            g_ptr_array_add(output, (char *)code);
        }
    }
    return commands;
}

/* Figures and line breaks differ from run to run. */
static const char *gist(const char *text) {
    const char *figure = "[0-9][0-9a-fx,.]*( ?([KMG]iB|B|[mµn]?s|%)\\b)?";
    return replaced(replaced(text, figure, "#"), "\\s+", "");
}

/* The first line is the answer. The others may name whichever thread or object came first. */
static void expect_output(const command *each, const char *actual) {
    const char *all = gist(actual);
    guint found = 0;
    for (guint i = 0; i < each->shown->len; i++)
        found += strstr(all, gist(each->shown->pdata[i])) != NULL;
    if (!strstr(all, gist(each->shown->pdata[0])) || 2 * found <= each->shown->len) {
        g_test_message("%s", actual);
        g_test_fail_printf("`%s` does not print what the page shows", each->text);
    }
}

static outcome run_in(const char *directory, const char *script) {
    const char *path = text_of("PATH=%s:%s/bin:%s", BUILD_DIR, BUILD_JDK, g_getenv("PATH"));
    return run_command("env", "-C", directory, path, text_of("HOME=%s", directory), "bash", "-e",
                       "-o", "pipefail", "-c", script);
}

static child service;
static victim crashed;

static const char *new_directory(void) {
    const char *directory = scratch_path("reader");
    g_assert_cmpint(g_mkdir(directory, 0700), ==, 0);
    return directory;
}

/* It looks like a checkout after scripts/demo, with the reader's files in it. */
static const char *stage(void) {
    static const char *directory;
    if (directory)
        return directory;
    directory = new_directory();
    crashed = victim_kill(BUILD_JDK, text_of("%d", VICTIM_NULL_FIELD), CORE_BY_KERNEL);
    const char *agent = text_of("-agentpath:%s/libinquest-agent.so=delay=never,output=%s",
                                BUILD_DIR, scratch_path("service.inq"));
    service = child_start(
        WORDS(BUILD_JDK "/bin/java", agent, "-cp", BUILD_DIR "/tests/programs.jar", "Service"));
    child_await(&service, "ready");
    g_setenv("PID", text_of("%d", service.pid), TRUE);
    const char *script = text_of("'%s/tests/manual/stage' '%s' '%s' '%s'", SOURCE_DIR, BUILD_DIR,
                                 crashed.log_path, crashed.core);
    assert_status(run_in(directory, script), 0);
    return directory;
}

/* A reader would not yet have the files that a command writes. */
static void remove_outputs(const char *directory, const char *text) {
    g_autoptr(GRegex) output = g_regex_new(" (?:-o|--html|--names) ([\\w.]+)", 0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(output, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL))
        g_unlink(text_of("%s/%s", directory, (char *)keep(g_match_info_fetch(match, 1))));
}

static void test_page(gconstpointer page) {
    const GArray *commands = commands_of(page);
    const char *directory = scratch_path("reader"), *settings = "";
    assert_status(run_command("cp", "--archive", "--link", stage(), directory), 0);
    for (guint i = 0; i < commands->len; i++) {
        const command *each = &g_array_index(commands, command, i);
        if (matches(run_elsewhere, each->text))
            continue;
        if (!g_test_slow() &&
            matches(slow_commands, text_of("%s %s", (const char *)page, each->text))) {
            g_test_message("skipped without -m slow: %s", each->text);
            continue;
        }
        remove_outputs(directory, each->text);
        outcome result = run_in(directory, text_of("%s%s", settings, each->text));
        /* A command that finds what it looks for exits with 1. */
        assert_status(result, result.status == 1 && matches("^(build/)?inquest ", each->text));
        if (each->shown && each->shown->len)
            expect_output(each, text_of("%s%s", result.out, result.err));
        if (matches("^(export|cd) ", each->text))
            settings = text_of("%s%s\n", settings, each->text);
    }
}

static const char *anchor_of(const char *heading) {
    return keep(g_ascii_strdown(replaced(replaced(heading, "^#+ |[^\\w -]", ""), " ", "-"), -1));
}

static bool has_anchor(const char *page, const char *anchor) {
    g_auto(GStrv) lines = g_strsplit(file_text(page), "\n", -1);
    for (char **line = lines; *line; line++) {
        if (**line == '#' && g_str_equal(anchor_of(*line), anchor))
            return true;
    }
    return false;
}

static void test_links(gconstpointer page) {
    g_autofree char *directory = g_path_get_dirname(page);
    g_autoptr(GRegex) link = g_regex_new("\\]\\(([^):#]*)#?([^):]*)\\)", 0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(link, file_text(page), 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *file = g_match_info_fetch(match, 1);
        g_autofree char *anchor = g_match_info_fetch(match, 2);
        const char *target = *file ? text_of("%s/%s", directory, file) : page;
        if (!g_file_test(target, G_FILE_TEST_EXISTS) || (*anchor && !has_anchor(target, anchor)))
            g_test_fail_printf("nothing is at %s#%s", file, anchor);
    }
}

static void add_page(const char *name, const char *path) {
    g_test_add_data_func(text_of("/manual/%s/links", name), path, test_links);
    if (commands_of(path)->len)
        g_test_add_data_func(text_of("/manual/%s/commands", name), path, test_page);
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    add_page("README.md", SOURCE_DIR "/README.md");
    g_autoptr(GDir) docs = g_dir_open(SOURCE_DIR "/docs", 0, NULL);
    for (const char *name; (name = g_dir_read_name(docs));) {
        if (g_str_has_suffix(name, ".md"))
            add_page(name, text_of("%s/docs/%s", SOURCE_DIR, name));
    }
    int status = g_test_run();
    if (service.pid) {
        child_finish(&service);
        victim_clear(&crashed);
    }
    return status;
}
