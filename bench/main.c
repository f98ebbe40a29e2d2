/* Picks the benchmark's tables and prints them. */
#include "measure.h"
#include "tables.h"
#include "workloads.h"

#include <err.h>
#include <stdio.h>

static bench_setup setup = {.java = "java", .rounds = 3, .percent = 100};
static char **chosen_tables;

static const struct {
    const char *name;
    table_printer *print;
} tables[] = {
#define TABLE(name) {#name, print_##name##_table},
    BENCH_TABLES(TABLE)};

static void check_choices(void) {
    guint programs = 0, known_tables = 0;
    for (size_t i = 0; i < WORKLOAD_COUNT; i++)
        programs += is_chosen(setup.programs, workload_at(i)->name);
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        known_tables += is_chosen(chosen_tables, tables[i].name);
    if (setup.programs && programs != g_strv_length(setup.programs))
        errx(2, "unknown or repeated program: try --help");
    if (chosen_tables && known_tables != g_strv_length(chosen_tables))
        errx(2, "unknown or repeated table: try --help");
    if (setup.rounds < 1 || setup.rounds > MAX_ROUNDS || setup.percent < 1)
        errx(2, "--rounds is from 1 to %d, and --size at least 1", MAX_ROUNDS);
}

static void parse_options(int argc, char **argv) {
    g_autofree char *jdk = NULL;
    const GOptionEntry options[] = {
        {"jdk", 0, 0, G_OPTION_ARG_FILENAME, &jdk, "Use this JDK, not the java on PATH", "DIR"},
        {"rounds", 0, 0, G_OPTION_ARG_INT, &setup.rounds, "Time each program N times (3)", "N"},
        {"size", 0, 0, G_OPTION_ARG_INT, &setup.percent, "Scale each program's work (100)",
         "PERCENT"},
        {"table", 0, 0, G_OPTION_ARG_STRING_ARRAY, &chosen_tables, "Only this table; repeatable",
         "NAME"},
        {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_STRING_ARRAY, &setup.programs, NULL,
         "[PROGRAM...]"},
        G_OPTION_ENTRY_NULL,
    };
    g_autoptr(GString) programs = g_string_new("Programs:");
    for (size_t i = 0; i < WORKLOAD_COUNT; i++)
        g_string_append_printf(programs, " %s", workload_at(i)->name);
    g_string_append(programs, "\nTables:");
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        g_string_append_printf(programs, " %s", tables[i].name);

    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_set_summary(context, programs->str);
    g_option_context_add_main_entries(context, options, NULL);
    g_autoptr(GError) error = NULL;
    if (!g_option_context_parse(context, &argc, &argv, &error))
        errx(2, "%s", error->message);
    if (jdk)
        setup.java = g_build_filename(jdk, "bin", "java", NULL);
    check_choices();
}

int main(int argc, char **argv) {
    parse_options(argc, argv);
    setlinebuf(stdout);
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) {
        if (is_chosen(chosen_tables, tables[i].name)) {
            tables[i].print(&setup);
            putchar('\n');
        }
    }
    return EXIT_SUCCESS;
}
