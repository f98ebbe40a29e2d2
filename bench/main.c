/* Picks the benchmark's tables, gives their scripts a place to run, and prints them. */
#include "bisect/scratch.h"
#include "cases.h"
#include "measure.h"
#include "tables.h"
#include "workloads.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

bench_setup setup = {.rounds = 3, .percent = 100};
static char **chosen_tables;
static char *jdk;
static char scratch[] = BUILD_DIR "/bench/scratch-XXXXXX";

static const struct {
    const char *name;
    void (*print)(void);
    bool has_inputs;
} tables[] = {
    {"speed", print_speed_table, false},      {"startup", print_startup_table, false},
    {"memory", print_memory_table, false},    {"pause", print_pause_table, false},
    {"frames", print_frames_table, false},    {"verbs", print_verbs_table, true},
    {"programs", print_programs_table, true}, {"stress", print_stress_table, false},
    {"bisect", print_bisect_table, true},     {"bisect_build", print_bisect_build_table, true},
    {"pages", print_pages_table, true},
};

/* Lists of names have a space before and after each. */
static void add_name(GString *names, const char *name) {
    g_autofree char *word = g_strconcat(" ", name, " ", NULL);
    if (!strstr(names->str, word))
        g_string_append(names, word + 1);
}

static void check_names(char **chosen, const GString *names) {
    for (; chosen && *chosen; chosen++) {
        g_autofree char *word = g_strconcat(" ", *chosen, " ", NULL);
        if (!strstr(names->str, word))
            errx(2, "%s is not one of the %s", *chosen, names->str);
    }
}

static void parse_options(int argc, char **argv) {
    const GOptionEntry options[] = {
        {"table", 0, 0, G_OPTION_ARG_STRING_ARRAY, &chosen_tables, "Only this table; repeatable",
         "NAME"},
        {"verb", 0, 0, G_OPTION_ARG_STRING_ARRAY, &setup.verbs,
         "Only this verb, in verbs, programs and pages; repeatable", "VERB"},
        {"size", 0, 0, G_OPTION_ARG_INT, &setup.percent, "Scale the programs and inputs (100)",
         "PERCENT"},
        {"rounds", 0, 0, G_OPTION_ARG_INT, &setup.rounds, "Take the median of N runs (3)", "N"},
        {"jdk", 0, 0, G_OPTION_ARG_FILENAME, &jdk, "Use this JDK, not the java on PATH", "DIR"},
        {"cpu", 0, 0, G_OPTION_ARG_NONE, &setup.counts_cpu,
         "In verbs and programs, count CPU time: for a busy machine", NULL},
        {"inputs", 0, 0, G_OPTION_ARG_NONE, &setup.only_makes_inputs,
         "Only make the inputs that are missing or out of date", NULL},
        {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_STRING_ARRAY, &setup.programs, NULL,
         "[PROGRAM...]"},
        G_OPTION_ENTRY_NULL,
    };
    g_autoptr(GString) table_names = g_string_new("tables: ");
    g_autoptr(GString) verbs = g_string_new("verbs: ");
    g_autoptr(GString) programs = g_string_new("programs: ");
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        add_name(table_names, tables[i].name);
    for (const bench_case *each = cases; each->verb; each++)
        add_name(verbs, each->verb);
    for (size_t i = 0; i < WORKLOAD_COUNT; i++)
        add_name(programs, workload_at(i)->name);
    g_autofree char *summary = g_strjoin("\n", table_names->str, verbs->str, programs->str, NULL);

    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_set_summary(context, summary);
    g_option_context_add_main_entries(context, options, NULL);
    g_autoptr(GError) error = NULL;
    if (!g_option_context_parse(context, &argc, &argv, &error))
        errx(2, "%s", error->message);
    check_names(chosen_tables, table_names);
    check_names(setup.verbs, verbs);
    check_names(setup.programs, programs);
    if (setup.rounds < 1 || setup.rounds > MAX_ROUNDS || setup.percent < 1)
        errx(2, "--rounds is from 1 to %d, and --size at least 1", MAX_ROUNDS);
}

static void put_first_on_path(const char *directory) {
    g_autofree char *absolute = g_canonicalize_filename(directory, NULL);
    g_autofree char *path = g_strjoin(":", absolute, g_getenv("PATH"), NULL);
    g_setenv("PATH", path, true);
}

static void remove_scratch(void) {
    scratch_remove(scratch);
}

static void set_the_scene(void) {
    if (jdk) {
        g_autofree char *programs = g_build_filename(jdk, "bin", NULL);
        if (!g_file_test(programs, G_FILE_TEST_IS_DIR))
            errx(2, "%s is not a JDK", jdk);
        put_first_on_path(programs);
    }
    put_first_on_path(BUILD_DIR);
    put_first_on_path(BUILD_DIR "/bench");
    if (!g_mkdtemp(scratch) || atexit(remove_scratch) != 0 || chdir(scratch) != 0)
        err(EXIT_FAILURE, "%s", scratch);
    /* No search may resume an earlier one. */
    g_autofree char *cache = g_build_filename(scratch, "cache", NULL);
    g_setenv("XDG_CACHE_HOME", cache, true);
    g_setenv("SOURCE", SOURCE_DIR, true);
    g_setenv("BUILD", BUILD_DIR, true);
    g_setenv("INQUEST_BUILD", BUILD_DIR, true);
}

int main(int argc, char **argv) {
    parse_options(argc, argv);
    set_the_scene();
    if (setup.only_makes_inputs && !freopen("/dev/null", "w", stdout))
        err(EXIT_FAILURE, "/dev/null");
    setlinebuf(stdout);
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) {
        if (is_chosen(chosen_tables, tables[i].name) &&
            (tables[i].has_inputs || !setup.only_makes_inputs)) {
            tables[i].print();
            putchar('\n');
            clear_scratch();
        }
    }
    return has_any_script_failed();
}
