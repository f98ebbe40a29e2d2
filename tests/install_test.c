/* What `cmake --install` leaves, and whether it works from there. */
#include "support/commands.h"

#include <stdbool.h>

static const char *prefix; /* installed once, and then moved */

static const char *installed(const char *path) {
    return text_of("%s/%s", prefix, path);
}

/* The library directory is the build's choice. */
static const char *library(const char *name) {
    outcome found = run_command("find", prefix, "-name", name, "-printf", "%p");
    g_assert_cmpstr(found.out, !=, "");
    return found.out;
}

static void install(void) {
    const char *staging = scratch_path("staging");
    assert_status(run_command("env", text_of("DESTDIR=%s", staging), "cmake", "--install",
                              BUILD_DIR, "--prefix", "/opt/first"),
                  0);
    prefix = scratch_path("my tools");
    assert_status(run_command("mv", text_of("%s/opt/first", staging), prefix), 0);
    assert_status(run_command("rmdir", text_of("%s/opt", staging), staging), 0);
}

static void test_files(void) {
    words paths = WORDS("include/inquest/trace.h", "include/inquest/barrier.h",
                        "share/doc/inquest/copyright", "share/doc/inquest/docs/install.md");
    for (; *paths; paths++)
        g_assert_cmpstr(file_text(installed(*paths)), !=, "");
    g_assert_true(g_file_test(library("libinquest.so"), G_FILE_TEST_IS_REGULAR));
    assert_contains(file_text(library("inquest.pc")), "Version: " INQUEST_VERSION);
}

static void test_manual_is_whole(void) {
    const char *script =
        "cd \"$0\" && sed -nE 's|.*\\]\\((\\.\\./[^)#]*).*|\\1|p' *.md | xargs ls -d";
    outcome result = run_command("sh", "-c", script, installed("share/doc/inquest/docs"));
    assert_status(result, 0);
    assert_contains(result.out, "../include/inquest/trace.h");
}

static void expect_agent_from(const char *program, const char *agent) {
    outcome result = run_command(program, "--agent-path");
    assert_status(result, 0);
    g_assert_cmpstr(result.out, ==, text_of("%s\n", agent));
}

static void test_finds_its_agent(void) {
    const char *agent = library("libinquest-agent.so"), *link = scratch_path("inq");
    expect_agent_from(installed("bin/inquest"), agent);
    assert_status(run_command("ln", "-s", installed("bin/inquest"), link), 0);
    expect_agent_from(link, agent);

    /* As when ~/.local/bin is a link into someone's dotfiles. */
    const char *elsewhere = scratch_path("bin");
    assert_status(run_command("mv", installed("bin"), elsewhere), 0);
    outcome lost = run_command(text_of("%s/inquest", elsewhere), "record", "-o",
                               scratch_path("app.inq"), "true");
    assert_status(lost, 2);
    assert_contains(lost.err, "cannot find libinquest-agent.so");
    assert_status(run_command("ln", "-s", elsewhere, installed("bin")), 0);
    expect_agent_from(installed("bin/inquest"), agent);
}

static void test_records(void) {
    const char *trace = scratch_path("app.inq"), *program = installed("bin/inquest");
    assert_status(run_command("env", text_of("XDG_RUNTIME_DIR=%s", scratch_path("")), program,
                              "record", "-o", trace, "--", BUILD_JDK "/bin/java", "-version"),
                  0);
    json_t *summary = outcome_json(run_command(program, trace, "--json"));
    g_assert_cmpint(json_count(summary, "events"), >, 0);
    g_assert_true(json_is_true(json_object_get(summary, "complete")));
}

/* A function that is too new belongs in src/old_glibc if it only moved, and otherwise must go. */
static void test_needs_only_glibc_2_28(void) {
    for (words name = WORDS("libinquest-agent.so", "libinquest-launch.so"); *name; name++) {
        const char *dump = run_command("objdump", "-pT", library(*name)).out;
        assert_contains(dump, "GLIBC_2.");
        g_assert_cmpstr(*all_matches("(GLIBC_(?:2\\.(?:29|[3-9]\\d)|[A-Z]).*)", dump), ==, NULL);
        g_assert_cmpstr(
            *all_matches("(NEEDED +(?! |lib(c|dl|pthread)\\.so|ld-linux).*|R(UN)?PATH.*)", dump),
            ==, NULL);
    }
}

static void test_man_page(void) {
    outcome page = run_command("env", "MANWIDTH=200", "LC_ALL=C.UTF-8", "man", "--warnings",
                               "--local-file", installed("share/man/man1/inquest.1"));
    assert_status(page, 0);
    g_assert_cmpstr(page.err, ==, "");
    for (words name = command_names(); *name; name++) {
        words section =
            all_matches(text_of("^   inquest %s \\[OPTION.*\n((?:    .*\n|\n)+)", *name), page.out);
        g_assert_nonnull(*section);
        assert_contains(*section, text_of("  inquest %s ", *name));
        for (words option = command_options(*name); *option; option++) {
            if (!g_str_equal(*option, "--help"))
                assert_contains(*section, *option);
        }
    }
}

typedef struct shell {
    const char *command;
    const char *setup; /* $P is the prefix */
} shell;

/* Types each line at a real prompt, and returns the arguments that inquest would have got. */
static words type_lines(const shell *at, const GPtrArray *lines) {
    const char *directory = scratch_path("");
    g_autoptr(GString) keys = g_string_new(NULL);
    g_string_printf(keys,
                    "%s\nmkdir logs; touch 'my app.inq' logo.txt\n"
                    "inquest() { printf '%%s\\n' \"$*\" >>.typed; }\n",
                    at->setup);
    for (guint i = 0; i < lines->len; i++)
        g_string_append_printf(keys, "inquest %s\n", (const char *)lines->pdata[i]);
    g_string_append(keys, "exit\n");
    outcome session = run_command("env", "-C", directory, text_of("P=%s", prefix),
                                  text_of("HOME=%s", directory), "TERM=xterm", "INPUTRC=/dev/null",
                                  "sh", "-c", "script --quiet --command \"$0\" /dev/null <\"$1\"",
                                  at->command, scratch_file("keys", keys->str));
    assert_status(session, 0);
    return all_matches("^(.+)$", file_text(text_of("%s/.typed", directory)));
}

static bool is_unambiguous(const char *start, words all) {
    unsigned count = 0;
    for (; *all; all++)
        count += g_str_has_prefix(*all, start);
    return count == 1;
}

static void test_completion(gconstpointer at) {
    static const char *const cases[][2] = {
        {"summ\tmy\t", "summary my app.inq"},
        {"my\t--js\t", "my app.inq --json"},
        {"--vers\t", "--version"},
        {"bise\tcomm\t", "bisect commits"},
        {"export --to hp\t-o logo\t", "export --to hprof -o logo.txt"},
        {"export --to=nd\tmy\t", "export --to=ndjson my app.inq"},
        {"gc --collector g1,shen\t", "gc --collector g1,shenandoah"},
        {"gc --barrier dijk\t", "gc --barrier dijkstra"},
        {"leaks --fail-on outs\t", "leaks --fail-on outside_heap"},
        {"jit --top mega\t", "jit --top megamorphic"},
        {"crash --sysroot log\t", "crash --sysroot logs"},
        {"window st\t", "window status"},
        {"record --delay my\t", "record --delay my"},
        {"record -o x -- sha256s\tmy\t", "record -o x -- sha256sum my app.inq"},
        {"record --verify sha256s\t", "record --verify sha256sum"},
        {"jit -- cat --classp\t", "jit -- cat --classp"},
    };
    g_autoptr(GPtrArray) typed = g_ptr_array_new(), meant = g_ptr_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_ptr_array_add(typed, (char *)cases[i][0]);
        g_ptr_array_add(meant, (char *)cases[i][1]);
    }
    for (words name = command_names(); *name; name++) {
        words options = command_options(*name);
        for (words option = options; *option && (option == options || g_test_slow()); option++) {
            const char *start = text_of("%.*s", (int)strlen(*option) - 1, *option);
            if (!is_unambiguous(start, options))
                continue;
            g_ptr_array_add(typed, (char *)text_of("%s %s\t", *name, start));
            g_ptr_array_add(meant, (char *)text_of("%s %s", *name, *option));
        }
    }
    words got = type_lines(at, typed);
    g_assert_cmpuint(g_strv_length((char **)got), ==, meant->len);
    for (guint i = 0; i < meant->len; i++) {
        /* The shells differ in what they leave after a word. */
        g_assert_cmpstr(*all_matches("^(.*?)[=,/]?$", got[i]), ==, meant->pdata[i]);
    }
}

int main(int argc, char **argv) {
    static const shell bash = {"bash --norc", ". \"$P/share/bash-completion/completions/inquest\""};
    static const shell full_bash = {"bash --norc", "BASH_COMPLETION_USER_DIR=$HOME/c; "
                                                   "ln -s \"$P/share/bash-completion\" c; "
                                                   ". /usr/share/bash-completion/bash_completion"};
    static const shell zsh = {"zsh --no-rcs",
                              "fpath+=($P/share/zsh/*); autoload compinit; compinit -uD"};
    g_test_init(&argc, &argv, NULL);
    install();
    g_test_add_func("/install/files", test_files);
    g_test_add_func("/install/manual-is-whole", test_manual_is_whole);
    g_test_add_func("/install/finds-its-agent", test_finds_its_agent);
    g_test_add_func("/install/records", test_records);
    g_test_add_func("/install/needs-only-glibc-2.28", test_needs_only_glibc_2_28);
    g_test_add_func("/install/man-page", test_man_page);
    g_test_add_data_func("/install/completion/bash", &bash, test_completion);
    g_test_add_data_func("/install/completion/bash-completion", &full_bash, test_completion);
    g_test_add_data_func("/install/completion/zsh", &zsh, test_completion);
    return g_test_run();
}
