/* `inquest bisect flags`, and the parser of command lines under it. */
#include "bisect/compile_command.h"
#include "support/capped.h"

static compile_command *parsed(const char *line, const char *directory) {
    g_auto(GStrv) argv = g_strsplit(line, " ", -1);
    return compile_command_parse((words)argv, directory);
}

static void test_command_lines(void) {
    static const struct {
        const char *line, *compiler;
        compile_stage stage;
        size_t sources;
        const char *output, *dependencies;
    } cases[] = {
        {"gcc -c a/b.c -MD", "gcc", STAGE_OBJECT, 1, "b.o", "b.d"},
        {"X=1 ccache g++-12 -include x.h -S b.c -ob.asm", "g++-12", STAGE_ASSEMBLY, 1, "b.asm",
         NULL},
        {"sh ../libtool --tag=CC --mode=compile cc -MMD -MF x.Tpo -c -o x.lo x.c", "cc",
         STAGE_OBJECT, 1, "x.lo", "x.Tpo"},
        {"/opt/riscv64-linux-gnu-gcc a.c b.S c.o -lm", "/opt/riscv64-linux-gnu-gcc", STAGE_LINK, 2,
         "a.out", NULL},
        {"clang-17 -x c++ code -Wp,-MMD,.d -c -o o/x.o", "clang-17", STAGE_OBJECT, 1, "o/x.o",
         ".d"},
        {"cc -c -E a.c", "cc", STAGE_PREPROCESS, 1, NULL, NULL},
        {"cc --version a.c", "cc", STAGE_QUERY, 1, NULL, NULL},
        {"cc -I", "cc", STAGE_QUERY, 0, NULL, NULL},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(compile_command) command = parsed(cases[i].line, NULL);
        const compile_argument *source = NULL;
        EACH_ARGUMENT(each, command) {
            source = !source && each->role == ARGUMENT_SOURCE ? each : source;
        }
        g_assert_cmpstr(command->compiler, ==, cases[i].compiler);
        g_assert_cmpint(command->stage, ==, cases[i].stage);
        g_assert_cmpuint(command->source_count, ==, cases[i].sources);
        g_assert_cmpstr(keep(compile_command_output(command, source)), ==, cases[i].output);
        g_assert_cmpstr(keep(compile_command_dependency_file(command, source)), ==,
                        cases[i].dependencies);
    }
    for (words line = WORDS("gcc-ar rc x.a", "echo gcc -c a.c", "clang-tidy a.c", "ccache -s");
         *line; line++)
        g_assert_null(parsed(*line, NULL));
}

static void test_response_files(void) {
    const char *path = scratch_file("flags", "-O2 '-DX=a b'\n@flags");
    g_autofree char *directory = g_path_get_dirname(path);
    g_autoptr(compile_command) command = parsed("cc @flags -c a.c", directory);
    g_assert_cmpstr(command->arguments[1].value, ==, "X=a b");
    g_assert_cmpstr(command->unread_response, ==, "flags"); /* as it names itself */
    g_assert_cmpint(command->stage, ==, STAGE_OBJECT);
}

static outcome compare(const char *good, const char *bad, words options) {
    return run_words(concat_words(WORDS(INQUEST, "bisect", "flags", scratch_file("good.log", good),
                                        scratch_file("bad.log", bad)),
                                  options));
}

static void append_changes(GString *all, const json_t *changes) {
    size_t i;
    json_t *change;
    json_array_foreach(changes, i, change) {
        const char *good = json_string_value(json_object_get(change, "good"));
        const char *bad = json_string_value(json_object_get(change, "bad"));
        g_string_append_printf(all, " [%s|%s]", good ? good : "", bad ? bad : "");
    }
}

static void append_files(GString *all, const char *mark, const json_t *files) {
    size_t i;
    json_t *file;
    json_array_foreach(files, i, file) {
        g_string_append_printf(all, " %s%s", mark, json_string_value(file));
    }
}

/* "2 a.c [-O1|-O2] +new.c": how many files were compared, the groups, and the files in one only. */
static const char *digest(outcome result) {
    json_t *report = outcome_json(result), *group;
    GString *all = g_string_new(text_of("%d", (int)json_count(report, "compared")));
    size_t i;
    json_array_foreach(json_object_get(report, "groups"), i, group) {
        append_files(all, "", json_object_get(group, "files"));
        append_changes(all, json_object_get(group, "changes"));
    }
    append_files(all, "-", json_object_get(report, "only_good"));
    append_files(all, "+", json_object_get(report, "only_bad"));
    return keep(g_string_free(all, FALSE));
}

static void expect(const char *good, const char *bad, const char *wanted) {
    outcome result = compare(good, bad, WORDS("--json"));
    assert_status(result, 0);
    g_assert_cmpstr(digest(result), ==, wanted);
}

static void test_what_flags_mean(void) {
    static const char *const cases[][3] = {
        {"-O2 -O1", "-O", ""},
        {"", "-O2 -O0", ""},
        {"-O2", "-O2 -O3", "[-O2|-O3]"},
        {"-finline -fno-inline", "-fno-inline", ""},
        {"-fwrapv -fno-wrapv", "-fno-wrapv -fwrapv", "[-fno-wrapv|-fwrapv]"},
        {"-fPIC -fpie", "-fpie -fPIC", "[-fpie|-fPIC]"},
        {"-fa -mb=1 -std=c99", "-mb=2 -std=c99 -fa", "[-mb=1|-mb=2]"},
        {"-fsanitize=address,undefined", "-fsanitize=undefined -fsanitize=address", ""},
        {"-fsanitize=address -fno-sanitize=all", "", ""},
        {"--param a=1", "--param=a=1", ""},
        {"-ffast-math -fno-finite-math-only", "-fno-finite-math-only -ffast-math",
         "[-ffast-math -fno-finite-math-only|-fno-finite-math-only -ffast-math]"},
        {"-DA -D B=2", "-DB=2 -DA=1", ""},
        {"-UA -DA", "-DA -UA", "[-DA|-UA]"},
        {"-Wp,-DA=2 -UA", "-DA=2", ""},
        {"-DS=\\\"a\\ b\\\"", "'-DS=\"a b\"'", ""},
        {"-Ia -I b/ -Ia", "-I./a -Ib", ""},
        {"-Ia -Ib -Ic", "-Ia -Ic -Ib", "[-Ib -Ic|-Ic -Ib]"},
        {"-Wall -g -MD -MF x.d -pipe", "-Werror -fdiagnostics-color", ""},
        {"-Iinc -DX", "-fno-builtin -O1", "[-O0|-O1] [|-fno-builtin] [-DX|] [-Iinc|]"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        expect(text_of("gcc %s -c a.c\n", cases[i][0]), text_of("gcc %s -c a.c\n", cases[i][1]),
               *cases[i][2] ? text_of("1 a.c %s", cases[i][2]) : "1");
}

static const char database[] = "[\n{\"directory\": \"/ci/out\", \"file\": \"/ci/p/lib/a.c\",\n"
                               " \"command\": \"/usr/bin/gcc -O3 -I/ci/p/include -I. "
                               "-DS=\\\\\\\"x\\\\\\\" -c /ci/p/lib/a.c\"}\n]\n";

static void test_forms_of_logs(void) {
#define FLAGS "-O2 -I../p/include -I. '-DS=\"x\"'"
    static const char *const logs[] = {
        "gcc " FLAGS " -c ../p/lib/a.c",
        "make[1]: Entering directory '/home/b'\ngcc " FLAGS " -c ../p/lib/a.c\n",
        "make: Entering directory `/x'\nmake: Leaving directory `/x'\r\ngcc " FLAGS
        " \\\r\n -c \\\r\n\t../p/lib/a.c\r\n",
        "ninja: Entering directory `b'\n[3/9] ccache gcc " FLAGS
        " -MD -MT a.o -o a.o -c ../p/lib/a.c\n",
        "[ 50%] Building C object a.o\ncd /home/b && /usr/bin/gcc " FLAGS " -c /home/p/lib/a.c\n",
        "2026-01-02T03:04:05.678Z gcc " FLAGS " \\\n2026-01-02T03:04:05.679Z -c ../p/lib/a.c\n",
        "set -e; echo '  CC a.o'; gcc " FLAGS " -c ../p/lib/a.c 2>&1 | tee x.c; mv a b\n",
        "if gcc " FLAGS " -c -o a.o `test -f 'lib/a.c' || echo '../p/'`lib/a.c; \\\nthen :; fi\n",
        "bash ../libtool --mode=compile gcc -c x.c\nlibtool: compile:  gcc " FLAGS
        " -c ../p/lib/a.c >/dev/null 2>&1\n",
        "( gcc " FLAGS
        " -c ../p/lib/a.c > >(tee -a x.log) 2> >(tee -a x.log >&2) || ( exit $? ) )\n",
        "Executing: [/usr/bin/gcc -MMD -MF /b/a.d.tmp " FLAGS " -c -o /b/a.o ../p/lib/a.c]\n",
        "Exececuting: [gcc " FLAGS " -c -o a.o ../p/lib/a.c]\n",
        "+ sh -c \"gcc -O2 -I../p/include -I. '-DS=\\\"x\\\"' -c ../p/lib/a.c\"\n",
        "gcc version 12.2.0 (Debian)\ndon't panic\ngcc -c conftest.c\n\033[1mgcc\033[0m " FLAGS
        " -c ../p/lib/a.c\n",
        "```json\n[{\"directory\": \"/home/b\", \"arguments\": [\"gcc\", \"-O2\", "
        "\"-I../p/include\", "
        "\"-I/home/b\","
        "\"-DS=\\\"x\\\"\", \"-c\", \"../p/lib/a.c\"]}]\n```\n",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(logs); i++)
        expect(logs[i], database, "1 /ci/p/lib/a.c [-O2|-O3]");
}

static void test_pairing(void) {
    expect("cc -c /a/x/util.c\ncc -O1 -c /a/y/util.c\ncc -c /a/m.c\ncc -c /a/net/io.c\n",
           "cc -O1 -c /b/y/util.c\ncc -c /b/m.c\ncc -c /b/x/util.c\ncc -c /b/disk/io.c\n",
           "3 -/a/net/io.c +/b/disk/io.c");
    expect("cc -c a.c -o a.o\ncc -fPIC -c a.c -o pic/a.o\n",
           "cc -fPIC -O1 -c a.c -o pic/a.o\ncc -c a.c -o a.o\n", "2 a.c [-O0|-O1]");
    expect("cd /p/good && cc -c ../a.c -DD=/p/good/x\ncd /p/good && cc -c made.c\n",
           "cd /p/bad && cc -c ../a.c -DD=/p/bad/x\ncd /p/bad && cc -c made.c\n", "2");
    /* Under make -j, a line does not belong to the latest directory. */
    expect("make[1]: Entering directory '/p/a'\nmake[1]: Entering directory '/p/b'\n"
           "cc -Iinc -c x.c\ncc -c y.c\n",
           "cd /p/a; cc -Iinc -c x.c\ncd /p/b; cc -c y.c\n", "2");
    expect("cc -c a.c\ncc -c b.c\ncc -c c.c\n",
           "cc -DX -fy -c a.c\ncc -DZ -c b.c\ncc -fy -DX -w -c c.c\n",
           "3 a.c c.c [|-fy] [|-DX] b.c [|-DZ]");
}

static void test_links_and_compilers(void) {
    expect("cc -c a.c\ncc a.o -la -lb -Wl,-z,now,-O1 -o x\n",
           "cc -c a.c\ncc a.o -lb -la -Wl,-O1 -Xlinker -z -Xlinker now -static -o x\n",
           "1 x [-la -lb|-lb -la] [|-static]");
    outcome result = compare("gcc-12 -O2 -c a.c\n", "clang -O2 -c a.c\n", NULL);
    assert_contains(result.out, "--cc clang --good-cc gcc-12 --good=-O2 --bad=-O2 ");
    result = compare("-- The C compiler identification is GNU 12.2.0\ncc -c a.c\n",
                     "gcc (Debian 13.1.0-2) 13.1.0\ncc -c a.c\n",
                     WORDS("--fail-on", "compiler_differs"));
    assert_status(result, 1);
    assert_contains(result.out, "names GCC 13.1.0, and the good one's GCC 12.2.0");
}

static void test_suggested_command(void) {
    outcome result = compare("gcc -O2 -Wall -c a.c\n", "gcc -O2 -fno-wrapv '-DA=$(x) y' -c a.c\n",
                             WORDS("--json", "--build", "make -j2", "--test", "./t"));
    const json_t *finding = json_array_get(json_object_get(outcome_json(result), "findings"), 0);
    g_auto(GStrv) argv = NULL;
    g_shell_parse_argv(json_string_value(json_object_get(finding, "command")), NULL, &argv, NULL);
    g_assert_cmpstrv(argv, WORDS("inquest", "bisect", "build", "--cc", "gcc", "--good=-O2",
                                 "--bad=-O2 -fno-wrapv '-DA=$(x) y'", "--build", "make -j2",
                                 "--test", "./t"));
    g_assert_cmpuint(json_array_size(json_object_get(outcome_json(result), "noise")), ==, 1);
}

static void test_secrets(void) {
    const char *bad = "cc -c a.c -DAPI_KEY=hunter2 -D DB_PASS=hunter2 -Wp,-DauthToken=hunter2 "
                      "-DURL=https://me:hunter2@db/ -DX=hunter2aB3dE5fG7hJ9kL1mN "
                      "-Xpreprocessor -DSECRET=hunter2 -DKEY_BITS=256 -DPASSES=12\n";
    for (words form = WORDS("--json", "--html=-", "--top=0"); *form; form++) {
        outcome result = compare("cc -c a.c -DAPI_KEY=hunter1\n", bad, WORDS(*form));
        assert_status(result, 0);
        g_assert_null(strstr(result.out, "hunter"));
        assert_contains(result.out, "-DAPI_KEY=(hidden)");
        assert_contains(result.out, "-DKEY_BITS=256");
        assert_contains(result.out, "-DPASSES=12");
    }
}

static void test_bad_input(void) {
    outcome result = compare("[ 50%] Building C object a.o\n", database, NULL);
    assert_status(result, 2);
    assert_contains(result.err, "good.log has no compiler commands in it");
    const char *cut =
        text_of("%.*s,\n{\"command\": \"cc -DKEY=hunter2", (int)strlen(database) - 3, database);
    result = compare(database, cut, WORDS("--json"));
    assert_status(result, 2);
    assert_contains(result.err, "bad.log:4: the JSON is damaged");
    g_assert_null(strstr(result.err, "hunter"));
    g_assert_cmpstr(digest(result), ==, "1");
    result = compare("cc -c a.c\ncc -c 'b.c\n", "cc -c a.c @gone\n", NULL);
    assert_contains(result.out, "has a quote that is not closed");
    assert_contains(result.out, "response files");
}

/* CMake's own three ways to tell of one build agree, wherever it is built. */
static void test_real_builds(void) {
    const char *project = scratch_file(
        "CMakeLists.txt", "cmake_minimum_required(VERSION 3.20)\nproject(p C)\nfile(WRITE "
                          "${PROJECT_BINARY_DIR}/made.c \"\")\n"
                          "add_library(p SHARED a.c ${PROJECT_BINARY_DIR}/made.c)\n"
                          "target_include_directories(p PRIVATE . ${PROJECT_BINARY_DIR})\n"
                          "target_compile_definitions(p PRIVATE \"NAME=\\\"a b\\\"\")\n");
    const char *script =
        "cd \"$(dirname \"$0\")\" && touch a.c && export CFLAGS= &&"
        "cmake -G 'Unix Makefiles' -B good >/dev/null && make -C good VERBOSE=1 >good.log &&"
        "cmake -B 'bad one' -DCMAKE_C_FLAGS=-Os -DCMAKE_EXPORT_COMPILE_COMMANDS=1 >/dev/null &&"
        "\"$1\" bisect flags --json good.log 'bad one'";
    outcome result = run_command("sh", "-c", script, project, INQUEST);
    assert_status(result, 0);
    g_autofree char *directory = g_path_get_dirname(project);
    g_assert_cmpstr(digest(result), ==,
                    text_of("2 %s/a.c %s/bad one/made.c [-O0|-Os]", directory, directory));
}

static void test_pasted_database(void) {
    const char *entry = "{\"directory\": \"/a\", \"command\": \"cc\u00a0-O2 -c a.c\"}";
    const char *log = scratch_file("log", "cd /a && cc -O2 -c a.c\n");
    const char *pasted =
        text_of("[me@here a]$ cat compile_commands.json\n[\n\u00a0 %s\n]\n[me@here a]$", entry);
    outcome result = run_inquest("bisect", "flags", log, scratch_file("json", pasted));
    assert_status(result, 0);
    assert_contains(result.out, "No flag that changes code differs in the 1 file");
    result = run_inquest("bisect", "flags", log, scratch_file("json", text_of("[%s,\n{}]", entry)));
    assert_status(result, 2);
    assert_contains(result.err, "json:2: the JSON is damaged: an entry has no command");
}

static void test_double_spaced_log(void) {
    outcome result = run_inquest(
        "bisect", "flags", scratch_file("good", "cc -c a.c\ncc -O2 -c b.c \\\n\ncc -c c.c\n"),
        scratch_file("bad", "cc -c a.c\n\ncc -O2 \\\n\n-c b.c\n\ncc -c c.c\n"));
    assert_contains(result.out, "No flag that changes code differs in the 3 files");
}

static void test_limits(void) {
    static const char *const cases[][2] = {
        {"yes 'cc -c a.c \\'", "a command is longer than the limit"},
        {"echo '[{\"arguments\": ['; yes '\"-DSOMETHING_LONG\",' | head -c 5M",
         "a command is longer than the limit"},
        {"echo cc -c $(seq -f %g.c 10001)", "a command has more than the limit"},
        {"yes 'cd aaaaaaaa;' | head -3000 | tr -d '\\n'; yes '(' | head -1000000 | tr -d '\\n'",
         "has no compiler commands"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const char *script = text_of("(%s) | \"$0\" bisect flags - \"$1\"", cases[i][0]);
        outcome result = run_words(
            concat_words(capping(MODEST_CAPS),
                         WORDS("sh", "-c", script, INQUEST, scratch_file("log", "cc -c a.c\n"))));
        assert_status(result, 2);
        assert_contains(result.err, cases[i][1]);
    }
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/bisect-flags/command-lines", test_command_lines);
    g_test_add_func("/bisect-flags/response-files", test_response_files);
    g_test_add_func("/bisect-flags/what-flags-mean", test_what_flags_mean);
    g_test_add_func("/bisect-flags/forms-of-logs", test_forms_of_logs);
    g_test_add_func("/bisect-flags/pairing", test_pairing);
    g_test_add_func("/bisect-flags/links-and-compilers", test_links_and_compilers);
    g_test_add_func("/bisect-flags/suggested-command", test_suggested_command);
    g_test_add_func("/bisect-flags/secrets", test_secrets);
    g_test_add_func("/bisect-flags/bad-input", test_bad_input);
    g_test_add_func("/bisect-flags/pasted-database", test_pasted_database);
    g_test_add_func("/bisect-flags/double-spaced-log", test_double_spaced_log);
    g_test_add_func("/bisect-flags/limits", test_limits);
    g_test_add_func("/bisect-flags/real-builds", test_real_builds);
    return g_test_run();
}
