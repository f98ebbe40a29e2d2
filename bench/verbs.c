/* Every verb through each interface, on inputs of three sizes, beside a peer or a baseline. */
#include "cases.h"
#include "input.h"
#include "measure.h"
#include "tables.h"

#include <err.h>
#include <gio/gio.h>
#include <glib/gstdio.h>
#include <stdio.h>

#define SMALL_LIMIT_SECONDS 0.05
#define GROWTH_LIMIT 1.25 /* of the time for each unit, from the usual input to the large */
#define LEAD_OVER_PEER 2

typedef enum column {
    TEXT,
    JSON,
    HTML,
    API,
    YARDSTICK,
    COLUMNS
} column;

typedef struct row {
    const bench_case *subject;
    size_class size;
    double amount;
    double seconds[COLUMNS], megabytes[COLUMNS]; /* 0 where nothing ran */
    bool has_failed;
} row;

/* NULL if the row has nothing in this column. */
static char *script_for(const row *self, column which) {
    static const char *const flags[] = {
        [TEXT] = "", [JSON] = "--json", [HTML] = "--html page.html"};
    const bench_case *subject = self->subject;
    if (which == YARDSTICK)
        return subject->beside->is_slow && self->size != USUAL ? NULL
                                                               : g_strdup(subject->beside->script);
    if (which == API)
        return subject->api ? g_strconcat("exec bench-api ", subject->api, NULL) : NULL;
    if (which != TEXT && subject->is_text_only)
        return NULL;
    /* A word belongs to the verb, and an option may take the first argument as its value. */
    bool is_flag_first = g_str_has_prefix(subject->options, "-");
    return g_strjoin(" ", "exec inquest", subject->verb,
                     is_flag_first ? flags[which] : subject->options,
                     is_flag_first ? subject->options : flags[which], subject->arguments, NULL);
}

static measurement run_afresh(row *self, column which, const char *script) {
    const bench_case *subject = self->subject;
    clear_scratch();
    if (subject->family->is_copied)
        time_script("cp -a \"$IN/.\" .", 0, NULL);
    measurement run = time_script(
        script, which == YARDSTICK ? subject->beside->highest_status : subject->highest_status,
        NULL);
    GStatBuf output;
    if (subject->counts_output && g_stat("out", &output) == 0)
        self->amount = (double)output.st_size;
    self->has_failed |= run.has_failed;
    return run;
}

/* The columns take turns, so that a machine that changes its pace affects all alike. */
static void measure_row(row *self) {
    series all[COLUMNS] = {0};
    for (bool has_run = true; has_run;) {
        has_run = false;
        for (column which = 0; which < COLUMNS; which++) {
            g_autofree char *script = script_for(self, which);
            series *runs = &all[which];
            if (!script || !wants_another_run(runs))
                continue;
            runs->runs[runs->count++] = run_afresh(self, which, script);
            self->seconds[which] = median_seconds(runs);
            self->megabytes[which] = MEDIAN(*runs, peak_megabytes);
            has_run = true;
        }
    }
}

static GSubprocess *start_server(const char *script) {
    g_autoptr(GError) error = NULL;
    GSubprocess *server =
        g_subprocess_new(G_SUBPROCESS_FLAGS_STDIN_PIPE | G_SUBPROCESS_FLAGS_STDOUT_PIPE, &error,
                         "/bin/sh", "-c", script, NULL);
    if (!server)
        errx(EXIT_FAILURE, "%s", error->message);
    g_autoptr(GDataInputStream) output =
        g_data_input_stream_new(g_subprocess_get_stdout_pipe(server));
    g_autofree char *pid = g_data_input_stream_read_line(output, NULL, NULL, NULL);
    if (!pid)
        errx(EXIT_FAILURE, "this failed: %s", script);
    g_setenv("PID", pid, true);
    return server;
}

static void stop_server(GSubprocess *server) {
    g_output_stream_close(g_subprocess_get_stdin_pipe(server), NULL, NULL);
    g_subprocess_wait(server, NULL, NULL);
}

/* With three digits at most, and a prefix such as M. */
static void print_quantity(double amount, const char *unit, const char *suffix) {
    const char *prefix = " kMG";
    while (amount >= 999.5 && prefix[1]) {
        amount /= 1000;
        prefix++;
    }
    if (g_str_equal(unit, "B"))
        printf(" %.3g %.*sB%s |", amount, *prefix != ' ', prefix, suffix);
    else if (amount == 1 && *prefix == ' ' && g_str_has_suffix(unit, "s"))
        printf(" 1 %.*s%s |", (int)strlen(unit) - 1, unit, suffix);
    else
        printf(" %.3g%.*s %s%s |", amount, *prefix != ' ', prefix, unit, suffix);
}

static void print_number(double number) {
    if (number > 0)
        printf(" %.*f", number < 1 ? 2 : number < 10 ? 1 : 0, number);
    fputs(" |", stdout);
}

static double most_of_ours(const double *columns) {
    double most = 0;
    for (column which = 0; which < YARDSTICK; which++)
        most = MAX(most, columns[which]);
    return most;
}

/* By how much the time for each unit grew, in the interface where it grew most. */
static double growth_of(const row *usual, const row *large) {
    double growth[YARDSTICK] = {0};
    for (column which = 0; which < YARDSTICK; which++) {
        if (usual->seconds[which] > 0)
            growth[which] =
                large->seconds[which] / usual->seconds[which] * usual->amount / large->amount;
    }
    return most_of_ours(growth);
}

static void print_misses(const row *self, const row *usual) {
    double theirs = self->seconds[YARDSTICK];
    if (self->has_failed)
        fputs(" **failed**", stdout);
    if (self->size == SMALL && most_of_ours(self->seconds) > SMALL_LIMIT_SECONDS)
        fputs(" **slow**", stdout);
    if (self->size == LARGE && growth_of(usual, self) > GROWTH_LIMIT)
        printf(" **grows %.1f**", growth_of(usual, self));
    if (self->subject->beside->is_peer && theirs > 0 &&
        theirs < LEAD_OVER_PEER * self->seconds[TEXT])
        fputs(" **peer**", stdout);
    puts(" |");
}

static void print_row(const row *self, const row *usual) {
    static const char *const sizes[] = {"small", "usual", "large"};
    const bench_case *subject = self->subject;
    const char *unit = subject->counts_output ? "B" : subject->family->unit;
    printf("| `%s%s%s` | %s, %s |", subject->verb, *subject->options ? " " : "", subject->options,
           subject->family->title, sizes[self->size]);
    print_quantity(self->amount, unit, "");
    for (column which = 0; which < YARDSTICK; which++)
        print_number(self->seconds[which] * 1e3);
    print_number(most_of_ours(self->megabytes));
    print_quantity(self->amount / self->seconds[TEXT], unit, "/s");
    if (self->seconds[YARDSTICK] > 0)
        printf(" %s%s", subject->beside->is_peer ? "" : "Baseline: ", subject->beside->title);
    fputs(" |", stdout);
    print_number(self->seconds[YARDSTICK] * 1e3);
    print_number(self->megabytes[YARDSTICK]);
    print_number(self->seconds[YARDSTICK] / self->seconds[TEXT]);
    print_misses(self, usual);
}

static void print_case(const bench_case *subject) {
    const input_family *family = subject->family;
    row rows[SIZE_CLASSES] = {0};
    for (size_class size = 0; size < SIZE_CLASSES; size++) {
        const char *recipe = family->inputs[size].recipe;
        int full_size = family->inputs[size].size;
        double amount =
            recipe ? use_input(recipe, size == SMALL ? full_size : scaled(full_size)) : 0;
        if (!amount)
            continue;
        rows[size] = (row){.subject = subject, .size = size, .amount = amount};
        g_autoptr(GSubprocess) server = family->server ? start_server(family->server) : NULL;
        measure_row(&rows[size]);
        if (server)
            stop_server(server);
        print_row(&rows[size], &rows[USUAL]);
    }
}

void print_verbs_table(void) {
    puts(
        "| Verb | Input | Size | Text, ms | JSON | HTML | C API | Peak MB | Rate | Beside | Its ms "
        "| Its MB | Times as fast | Misses |\n"
        "|---|---|--:|--:|--:|--:|--:|--:|--:|---|--:|--:|--:|---|");
    for (const bench_case *each = cases; each->verb; each++) {
        if (is_chosen(setup.verbs, each->verb))
            print_case(each);
    }
}
