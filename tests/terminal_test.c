/* Text as a terminal gets it: its width, its colours, and commands that survive being pasted. */
#include "report/render.h"
#include "report/shell.h"
#include "report/unicode.h"
#include "support/run.h"

#include <pty.h>
#include <unistd.h>

/* The text must be short enough for the terminal's buffer. */
static const char *on_terminal(const report *shown, int columns, report_text_style style) {
    int screen = -1, terminal = -1;
    struct termios raw = {0};
    cfmakeraw(&raw);
    g_assert_cmpint(openpty(&screen, &terminal, NULL, &raw, &(struct winsize){.ws_col = columns}),
                    ==, 0);
    FILE *out = fdopen(terminal, "w");
    report_render_text(shown, style, out);
    fclose(out);
    GString *text = g_string_new(NULL);
    char bytes[4096];
    for (ssize_t count; (count = read(screen, bytes, sizeof bytes)) > 0;)
        g_string_append_len(text, bytes, count);
    close(screen);
    return keep(g_string_free(text, FALSE));
}

static const char *at_width(const report *shown, int columns) {
    return on_terminal(shown, columns, (report_text_style){.rows = REPORT_DEFAULT_ROWS});
}

static report *wide_report(void) {
    static const report_column columns[] = {
        {NULL, "Collector", REPORT_TEXT}, {NULL, "Unused", REPORT_COUNT},
        {NULL, "Marking", REPORT_COUNT},  {NULL, "At", REPORT_PLACE},
        {NULL, "Why", REPORT_TEXT},       {0}};
    const char *why = "the marker had scanned the holder before the program stored into it";
    report *made = report_new("Widths");
    report_add_note(made, "First %s, and then %s.", why, why);
    REPORT_ROW(report_add_table(made, NULL, "Results", columns), report_text("g1"), report_none(),
               report_count(123456789), report_place("com.example.shop.orders.Cart.checkout", 12),
               report_text(why));
    return made;
}

static void test_any_width_fits(void) {
    g_autoptr(report) made = wide_report();
    for (int columns = 40; columns <= 160; columns++) {
        const char *text = at_width(made, columns);
        g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
        for (char **line = lines; *line; line++)
            g_assert_cmpuint(unicode_width(*line), <=, columns);
        assert_contains(text, "123,456,789");
        assert_contains(text, "Cart.checkout:12");
        g_assert_null(strstr(text, "Unused"));
    }
}

static void test_tables_follow_the_window(void) {
    g_autoptr(report) made = wide_report();
    const char *wide = at_width(made, 160);
    assert_contains(wide, "com.example.shop.orders.Cart.checkout:12  the marker had scanned the "
                          "holder before the program stored into it\n");
    assert_contains(wide, "and then the marker\n    had");
    assert_contains(
        at_width(made, 80),
        "  g1         123,456,789  …orders.Cart.checkout:12    the marker had scanned the\n"
        "                                                      holder before the program\n");
    assert_contains(at_width(made, 50), "  Collector      Marking  At\n"
                                        "  g1         123,456,789  …orders.Cart.checkout:12\n"
                                        "\n"
                                        "  Collector  Why\n"
                                        "  g1         the marker had scanned the holder\n");
}

static void test_exhibits_on_request(void) {
    g_autoptr(report) made = report_new("Brief");
    report_add_minor_listing(made, "Lesser", "a line");
    g_assert_cmpstr(at_width(made, 80), ==,
                    "Brief\n\n--top 0 shows every row, and also \"Lesser\".\n");
    g_assert_cmpstr(on_terminal(made, 80, (report_text_style){0}), ==,
                    "Brief\n\nLesser\n  a line\n");
}

static void test_colours_of_listings(void) {
    static const struct {
        const char *listing, *part;
    } cases[] = {
        {"  lr.w a5\n- sext.w a1 ; cas.c:7",
         "\033[31m- sext.w a1\033[0m\033[2m ; cas.c:7\033[0m\n"},
        {" lr.w a5\n-sext.w a1", "\033[31m-sext.w a1\033[0m\n"},
        {"+nop", "\033[32m+nop\033[0m\n"},
        {"-XX:+UseG1GC\n-Xint", "\n  -XX:+UseG1GC\n  -Xint\n"},
        {"=> bne a5, a1", "\033[1;31m=> bne a5, a1\033[0m\n"},
        {"a.B.m(B.java:3)\n  - holds a.Lock",
         "  a.B.m\033[2m(B.java:3)\033[0m\n  \033[33m  - holds"},
        {"at java.util.Map.get", "\033[2mat java.util.Map.get\033[0m\n"},
        {"riscv64-linux-gnu-gcc-12 -O2 a.c", "\033[36mriscv64-linux-gnu-gcc-12 -O2 a.c\033[0m\n"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(report) made = report_new("Colours");
        report_add_listing(made, NULL, "", cases[i].listing);
        assert_contains(on_terminal(made, 80, (report_text_style){.colour = true}), cases[i].part);
        g_assert_null(strchr(at_width(made, 80), '\033'));
    }
}

static const char *random_name(void) {
    static const char *const pieces[] = {
        "a", "-",  " ",  "'",  "\"",   "\\",   "%s",           "$x", "`",
        "!", "\n", "\t", "\r", "\033", "\xe9", "\u202e\u202c", "漢", "7"};
    g_autoptr(GString) text = g_string_new(NULL);
    for (int left = g_test_rand_int_range(0, 8); left > 0; left--)
        g_string_append(text, pieces[g_test_rand_int_range(0, G_N_ELEMENTS(pieces))]);
    return text_of("%s", text->str);
}

static void test_commands_can_be_pasted(void) {
    g_autoptr(GString) command = g_string_new("printf '[%s]'");
    g_autoptr(GString) expected = g_string_new(NULL);
    for (int i = 0; i < 40; i++) {
        const char *name = random_name();
        g_autofree char *word = shell_word(name);
        g_string_append_printf(command, " %s", word);
        g_string_append_printf(expected, "[%s]", name);
    }
    g_autoptr(report) made = report_new("Paste");
    report_add_command(report_add_finding(made, REPORT_INFO, "kind", "Title"), "%s", command->str);
    const char *shown = strstr(at_width(made, 80), "printf");
    for (words shell = WORDS("sh", "bash"); *shell; shell++)
        g_assert_cmpstr(run_command(*shell, "-c", shown).out, ==, expected->str);
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/terminal/any-width-fits", test_any_width_fits);
    g_test_add_func("/terminal/tables-follow-the-window", test_tables_follow_the_window);
    g_test_add_func("/terminal/exhibits-on-request", test_exhibits_on_request);
    g_test_add_func("/terminal/colours-of-listings", test_colours_of_listings);
    g_test_add_func("/terminal/commands-can-be-pasted", test_commands_can_be_pasted);
    return g_test_run();
}
