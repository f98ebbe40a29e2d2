/* The HTML page, in a real browser. */
#include "report/render.h"
#include "support/browser.h"

#define HOSTILE "</script><img src=x><!--<script>"
#define SEARCH "all('input')[0]"
#define BUTTON(label) "all('main button').find(each => each.textContent.includes('" label "'))"

static const report_column sized[] = {
    {"bytes", "Bytes", REPORT_BYTES}, {"name", "Name", REPORT_NAME}, {0}};
static const report_column frames[] = {
    {"name", "Name", REPORT_NAME}, {"bytes", "Bytes", REPORT_BYTES}, {0}};
static const report_column lines[] = {{"nanos", "Time", REPORT_NANOS},
                                      {"bytes", "Live bytes", REPORT_BYTES},
                                      {"objects", "Objects", REPORT_COUNT},
                                      {0}};
static const report_column bars[] = {
    {"lane", "Thread", REPORT_TEXT},     {"start", "Start", REPORT_NANOS},
    {"nanos", "Duration", REPORT_NANOS}, {"label", "Method", REPORT_NAME},
    {"tier", "Tier", REPORT_TEXT},       {0}};

static const char *write_page(const report *shown, const char *name) {
    const char *path = scratch_path(text_of("%s.html", name));
    FILE *out = fopen(path, "we");
    report_render_html(shown, out);
    g_assert_cmpint(fclose(out), ==, 0);
    return path;
}

static void add_tree(report *to, const char *name) {
    report_table *tree = report_add_tree(to, NULL, name, sized);
    for (uint64_t i = 30; i > 0; i--) {
        REPORT_BRANCH(tree, 0, report_bytes(i * i << 12), report_name(text_of("%s%lu", name, i)));
        REPORT_BRANCH(tree, 1, report_bytes(i << 10), report_name("java.util.HashMap"));
        REPORT_BRANCH(tree, 2, report_bytes(i), report_name(text_of("shop.Leaf%lu", i)));
    }
}

static void add_flames(report *to, const char *name) {
    report_table *flames = report_add_flames(to, NULL, name, frames);
    REPORT_BRANCH(flames, 0, report_name(name), report_bytes(750));
    REPORT_BRANCH(flames, 1, report_name("java.util.HashMap.resize"), report_bytes(500));
    REPORT_BRANCH(flames, 2, report_name("java.util.HashMap$Node[]"), report_bytes(500));
    REPORT_BRANCH(flames, 1, report_name("shop.Order"), report_bytes(250));
    REPORT_BRANCH(flames, 0, report_name("org.h2.Parser.read"), report_bytes(250));
}

static void add_timeline(report *to, const char *name, uint64_t count) {
    report_table *timeline = report_add_timeline(to, NULL, name, bars);
    for (uint64_t i = 0; i < count; i++) {
        const char *tier = i % 3 == 2 ? "Traps" : i % 3 ? "C2" : "C1";
        REPORT_ROW(timeline, report_text(i == 0 ? name : tier), report_nanos(i * 7000000),
                   i % 3 == 2 ? report_none() : report_nanos(i * i % 17 * 2000000),
                   report_name(name), report_text(tier));
    }
}

static void add_series(report *to, const char *name, uint64_t count, unsigned hints) {
    report_table *series = report_add_series(to, NULL, name, lines);
    report_add_hints(series, hints);
    for (uint64_t i = 0; i < count; i++)
        REPORT_ROW(series, report_nanos(i * 50000000),
                   report_bytes(i == 77777 ? 1UL << 40 : (i + i % 20 * 3) << 18),
                   report_count(i * 900));
}

static void add_witness(report *to, const char *name) {
    report_graph *graph = report_add_graph(to, NULL, name);
    size_t roots = report_add_node(graph, name, REPORT_PLAIN);
    size_t cart = report_add_node(graph, "shop.Cart\n#1", REPORT_WHITE);
    size_t shelf = report_add_node(graph, "shop.Shelf\n#2", REPORT_WHITE);
    size_t item = report_add_node(graph, "shop.Item\n#3", REPORT_WHITE);
    report_add_edge(graph, roots, cart, NULL, REPORT_PLAIN);
    report_add_edge(graph, roots, shelf, name, REPORT_PLAIN);
    size_t old = report_add_edge(graph, shelf, item, "top", REPORT_PLAIN);
    size_t new = report_add_edge(graph, cart, item, "item", REPORT_ABSENT);
    report_add_edge(graph, item, item, "self", REPORT_PLAIN);
    report_add_edge(graph, item, shelf, "owner", REPORT_PLAIN);
    report_add_step(graph, "%s are scanned", name);
    report_paint_node(graph, cart, REPORT_BLACK);
    report_paint_node(graph, shelf, REPORT_GREY);
    report_add_step(graph, "The item moves");
    report_paint_edge(graph, new, REPORT_ALARM);
    report_paint_edge(graph, old, REPORT_ABSENT);
    report_add_step(graph, "It is lost");
    report_paint_node(graph, item, REPORT_ALARM);
}

/* One of everything, with `name` wherever input can get. */
static report *everything(const char *name) {
    report *made = report_new("%s", name);
    report_add_fact(made, NULL, "Program", report_name(name));
    report_add_fact(made, NULL, "Flags", report_list(WORDS(name, "-Xmx1g")));
    report_add_fact(made, NULL, "Events", report_count(123456789));
    report_add_fact(made, NULL, "Growth", report_bytes_change(5 << 20));
    report_add_note(made, "%s", name);
    report_add_finding(made, REPORT_INFO, "aside", "Nothing grows outside the heap");
    report_finding *leak = report_add_finding(made, REPORT_ERROR, "leak", "%s leaks", name);
    report_add_evidence(leak, "It grows in `%s`.", name);
    report_add_advice(leak, "Ask who holds %s:", name);
    report_add_command(leak, "inquest why '%s' app.inq", name);
    report_table *chain = report_add_table(report_under_finding(leak), NULL, name, sized);
    REPORT_ROW(chain, report_bytes(1), report_name(name));
    report_add_listing(report_under_row(chain), NULL, "", name);
    add_tree(made, name);
    add_flames(made, name);
    add_timeline(made, name, 200);
    add_witness(made, name);
    add_series(made, name, 200, 0);
    add_series(made, name, 20, REPORT_LOG_X | REPORT_LOG_Y);
    return made;
}

static void test_order_and_themes(void) {
    g_autoptr(report) made = everything("shop.Shop");
    if (!browser_open(write_page(made, "everything")))
        return;
    assert_page("texts('#part-1 .title')", "shop.Shop leaks|Nothing grows outside the heap");
    assert_page("all('.half canvas').map(each => Chart.getChart(each).scales.x.type)",
                "linear,logarithmic");
    assert_page("all('nav div a').every(link => all(link.hash).length === 1)", "true");
    const char *paper = "getComputedStyle(document.body).backgroundColor";
    const char *light = browser_ask(paper);
    browser_click("all('#theme')[0]");
    g_assert_cmpstr(browser_ask(paper), !=, light);
    browser_screenshot("everything-dark");
}

static void test_chart_of_one_point(void) {
    g_autoptr(report) made = report_new("One point");
    REPORT_ROW(report_add_series(made, NULL, "Memory", lines), report_nanos(1088875602),
               report_bytes(1 << 20), report_count(20));
    if (browser_open(write_page(made, "one-point")))
        assert_page("Chart.getChart(all('canvas')[0]).scales.x.min", "0");
}

static void test_names_stay_text(void) {
    g_autoptr(report) made = everything(HOSTILE);
    const char *path = write_page(made, "hostile");
    g_assert_null(strstr(file_text(path), "<img"));
    if (!browser_open(path))
        return;
    assert_page("all('img').length + ' ' + all('script').length", "0 3");
    for (words place =
             WORDS("title", "h1", "dd", ".title", "td", "pre", ".flames", ".node", ".step");
         *place; place++)
        assert_contains(browser_ask(text_of("texts('%s')", *place)), HOSTILE);
}

static void test_table(void) {
    g_autoptr(report) made = report_new("Table");
    report_table *table = report_add_table(made, NULL, "Classes", sized);
    for (uint64_t i = 1; i <= 100; i++)
        REPORT_ROW(table, i == 5 ? report_none() : report_bytes(i * 37 % 101 * 100),
                   report_name(text_of("C%lu", i)));
    report_add_listing(report_under_row(table), NULL, "Stack", "at needle");
    const char *path = write_page(made, "table");
    g_assert_null(strstr(file_text(path), "Chart.js v"));
    if (!browser_open(path))
        return;
    const char *first = "all('.row .name')[0].textContent + ' of ' + all('.row').length";
    assert_page(first, "C1 of 15");
    browser_click(BUTTON("Bytes"));
    assert_page(first, "C30 of 15");
    browser_press("Enter");
    assert_page(first, "C71 of 15");
    browser_press("Enter");
    browser_click(BUTTON("Show more"));
    assert_page(first, "C1 of 60");
    browser_click(BUTTON("Name"));
    browser_press("Enter");
    assert_page(first, "C100 of 60");
    browser_type(SEARCH, "c10");
    assert_page("texts('.row .name, .status')", "2 of 100 rows|C100|C10");
    browser_type(SEARCH, "NEEDLE");
    browser_click(BUTTON("C100"));
    assert_page("texts('.row .name, pre')", "C100|at needle\n");
}

static void test_tree(void) {
    g_autoptr(report) made = report_new("Tree");
    add_tree(made, "Root");
    if (!browser_open(write_page(made, "tree")))
        return;
    const char *top = "texts('.row:nth-child(-n+3) .name')";
    assert_page(top, "Root30|java.util.HashMap|shop.Leaf30");
    browser_click(BUTTON("Root30"));
    assert_page(top, "Root30|Root29|Root28");
    browser_press("ArrowRight");
    assert_page(top, "Root30|java.util.HashMap|shop.Leaf30");
    browser_type(SEARCH, "leaf7");
    assert_page("texts('.row .name')", "Root7|java.util.HashMap|shop.Leaf7");
}

static void test_flames(void) {
    g_autoptr(report) made = report_new("Flames");
    add_flames(made, "shop.Shop.run");
    if (!browser_open(write_page(made, "flames")))
        return;
    const char *widths = "all('.flames button').map(each => parseInt(each.style.width))";
    assert_page(widths, "100,75,50,50,25,25");
    browser_type(SEARCH, "hashmap");
    assert_page("texts('.toolbar .status')", "Matching: 500 B, 50.0%");
    browser_click("all('.flames button')[1]");
    assert_page(widths, "100,100,66,66,33");
    browser_press("ArrowDown");
    browser_press("ArrowRight");
    assert_page("texts('.caption')", "shop.Order (250 B, 25.0%)");
    browser_press("Enter");
    assert_page(widths, "100,100,100");
    browser_press("Escape");
    assert_page(widths, "100,75,50,50,25,25");
}

static void test_timeline(void) {
    g_autoptr(report) made = report_new("Timeline");
    report_table *timeline = report_add_timeline(made, NULL, "Compilations", bars);
    REPORT_ROW(timeline, report_text("C2"), report_nanos(1000000), report_nanos(9000000),
               report_name("a.B.m"), report_none());
    if (!browser_open(write_page(made, "timeline")))
        return;
    browser_ask("(it => it.dispatchEvent(new MouseEvent('mousemove', {clientX: 800,"
                " clientY: it.getBoundingClientRect().bottom - 12})))(all('canvas')[0])");
    assert_page("texts('.caption')", "a.B.m, at 1.0 ms for 9.0 ms");
    const char *picture = "all('canvas')[0].toDataURL()";
    const char *whole = browser_ask(picture);
    browser_click("all('canvas')[0]");
    browser_press("+");
    g_assert_true(strcmp(browser_ask(picture), whole) != 0);
    browser_press("Escape");
    g_assert_true(strcmp(browser_ask(picture), whole) == 0);
}

static void test_stepping(void) {
    g_autoptr(report) made = report_new("Witness");
    add_witness(made, "Roots");
    if (!browser_open(write_page(made, "witness")))
        return;
    const char *state = "[texts('.step'), all('.node').map(each => each.dataset.colour),"
                        " all('.edge').slice(2, 4).map(each => each.dataset.colour)].join(' ')";
    assert_page(state, "Roots are scanned plain,black,grey,white plain,absent");
    browser_click(BUTTON("Next"));
    assert_page(state, "The item moves plain,black,grey,white absent,alarm");
    browser_press("ArrowRight");
    browser_press("ArrowRight");
    assert_page(state, "It is lost plain,black,grey,alarm absent,alarm");
    browser_press("Home");
    assert_page(state, "Before the first step. plain,white,white,white plain,absent");
}

static void test_nothing_overlaps(void) {
    g_autoptr(report) made = report_new("Random graphs");
    for (int count = 1; count < 25; count += 2) {
        report_graph *graph = report_add_graph(made, NULL, "");
        for (int i = 0; i < count; i++)
            report_add_node(graph, text_of("%0*d", g_test_rand_int_range(1, 30), i), REPORT_PLAIN);
        for (int i = 0; i < count * 5 / 4; i++)
            report_add_edge(graph, g_test_rand_int_range(0, count), g_test_rand_int_range(0, count),
                            "waits for", REPORT_PLAIN);
    }
    if (!browser_open(write_page(made, "graphs")))
        return;
    assert_page("all('.node').length", "144");
    assert_page("all('svg').map(svg => [...svg.querySelectorAll('rect')].map(r => r.getBBox()))"
                ".some(boxes => boxes.some(a => boxes.some(b => a !== b && a.x <= b.x &&"
                " b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height)))",
                "false");
    assert_page("all('path').some(each => each.getAttribute('d').includes('NaN'))", "false");
}

static void test_values_match_text(void) {
    g_autoptr(report) made = report_new("Values");
    report *facts = report_under_finding(report_add_finding(made, REPORT_INFO, "values", "Values"));
    g_autoptr(GString) expected = g_string_new(NULL);
    for (uint64_t n = 0; n < 1UL << 52; n = n == 171 ? 1280 /* a tie */ : n * 7 + 3) {
        const report_value values[] = {report_count(n),
                                       report_bytes(n),
                                       report_nanos(n),
                                       report_id(~n),
                                       report_share(n % 1000, 999),
                                       report_count_change((int64_t)n),
                                       report_bytes_change(-(int64_t)n),
                                       report_real((double)(n % 100000) / 7)};
        for (size_t i = 0; i < G_N_ELEMENTS(values); i++) {
            report_add_fact(facts, NULL, "Value", values[i]);
            g_string_append_printf(expected, "|%s", (char *)keep(report_format(values[i])));
        }
    }
    if (browser_open(write_page(made, "values")))
        assert_page("texts('dd')", expected->str + 1);
}

static void test_huge_report(void) {
    enum {
        ROWS = 100000
    };
    g_autoptr(report) made = report_new("Huge");
    report_table *table = report_add_table(made, NULL, "Table", sized);
    report_table *chain = report_add_tree(made, NULL, "Chain", sized);
    report_graph *graph = report_add_graph(made, NULL, "Graph");
    for (uint64_t i = 0; i < ROWS; i++) {
        g_autofree char *name = g_strdup_printf("com.example.<<<generated>>>.Class%040lu", i);
        REPORT_ROW(table, report_bytes(i), report_name(name));
        REPORT_BRANCH(chain, i, report_bytes(i), report_name("Node"));
        report_add_edge(graph, report_add_node(graph, name, REPORT_PLAIN), i / 2, NULL,
                        REPORT_PLAIN);
        if (i % 10 == 0)
            report_add_finding(made, REPORT_INFO, "many", "%s", name);
    }
    add_series(made, "Series", ROWS, 0);
    add_timeline(made, "Timeline", ROWS);
    const char *path = write_page(made, "huge");
    g_assert_cmpuint(strlen(file_text(path)), <, 5000000);
    if (!browser_open(path))
        return;
    g_test_message(
        "loaded in %s ms",
        browser_ask("Math.round(performance.getEntriesByType('navigation')[0].loadEventEnd)"));
    assert_contains(browser_ask("texts('#part-2 .cut')"), "of 100,000 rows");
    assert_page("Math.max(...Chart.getChart(all('canvas')[0]).data.datasets[0].data.map(p => p.y)) "
                "=== 2 ** 40",
                "true");
    browser_click("all('#part-3 .toolbar button')[0]");
    assert_page("all('#part-3 .row').length", "3000");
}

static void test_tree_by_keyboard(void) {
    g_autoptr(report) made = report_new("Tree");
    add_tree(made, "Root");
    if (!browser_open(write_page(made, "tree-by-keyboard")))
        return;
    const char *focus = "document.activeElement.textContent";
    browser_tab_to(BUTTON("Root30"));
    browser_press("ArrowDown");
    assert_page(focus, "java.util.HashMap");
    for (int i = 0; i < 3; i++) /* closes it, goes to its parent, and closes that */
        browser_press("ArrowLeft");
    browser_press("ArrowDown");
    assert_page(focus, "Root29");
    browser_press("End");
    assert_page(focus, "Root16");
    browser_press("Home");
    browser_press("Tab");
    assert_page(focus, "Show more (15 left)");
    browser_press("Enter");
    assert_page(focus, "Root15");
}

/* What pressing a button puts on the clipboard. */
static const char *copied_by(const char *control) {
    browser_ask("document.oncopy = () => window.copied = document.activeElement.value");
    browser_tab_to(control);
    browser_press("Enter");
    assert_page("document.activeElement.textContent", "Copied");
    return browser_ask("window.copied");
}

static void test_listings_and_copying(void) {
    const char *diff = "@@ cas\n  lr.w a5, (a0)\n- sext.w a1, a1 ; cas.c:7\n+ nop\n";
    const char *command = text_of("java -cp %s  Main", (char *)keep(g_strnfill(9000, 'x')));
    g_autoptr(report) made = report_new("Listings");
    report_add_command(report_add_finding(made, REPORT_INFO, "kind", "Title"), "%s", command);
    report_add_note(made, "With -Xint, 3 of 9 fail (7.5%% to 70.1%%): see `a -Xb`.");
    report_add_listing(made, NULL, "Diff", diff);
    report_add_listing(made, NULL, "Commands", "$ ./run --once\ngit bisect reset");
    if (!browser_open(write_page(made, "listings")))
        return;
    assert_page("texts('.removed, .removed .faint, .added')",
                "- sext.w a1, a1 ; cas.c:7\n| ; cas.c:7|+ nop\n");
    assert_page("texts('li code, .interval')", "-Xint|(7.5% to 70.1%)|a -Xb");
    g_assert_true(g_str_has_prefix(copied_by("all('nav .copy')[0]"), "Listings\n\ninfo: Title\n"));
    g_assert_cmpstr(copied_by("all('.advice .copy')[0]"), ==, command);
    g_assert_cmpstr(copied_by("all('.listing .copy')[0]"), ==, diff);
    g_assert_cmpstr(copied_by("all('.commands .copy')[0]"), ==, "./run --once");
}

/* The texts that fall short of WCAG's 4.5 to 1. A canvas mixes the backgrounds under each. */
#define FAINT_TEXTS                                                                                \
    "(pen => {"                                                                                    \
    "  const paint = colour => { pen.fillStyle = colour; pen.fillRect(0, 0, 1, 1); };"             \
    "  const under = it => { if (it) { under(it.parentElement);"                                   \
    "                                  paint(getComputedStyle(it).backgroundColor); } };"          \
    "  const light = () => [0.2126, 0.7152, 0.0722].reduce((sum, weight, i) => sum + weight *"     \
    "      ((pen.getImageData(0, 0, 1, 1).data[i] / 255 + 0.055) / 1.055) ** 2.4, 0.05);"          \
    "  return all('body :not(script, svg *)')"                                                     \
    "    .filter(it => [...it.childNodes].some(node => node instanceof Text)).filter(it => {"      \
    "      under(it); const back = light();"                                                       \
    "      paint(getComputedStyle(it).color);"                                                     \
    "      return Math.max(light() / back, back / light()) < 4.5;"                                 \
    "    }).map(it => it.textContent);"                                                            \
    "})(document.createElement('canvas').getContext('2d', {willReadFrequently: true}))"

static void test_contrast(void) {
    g_autoptr(report) made = everything("shop.Shop");
    report_add_finding(made, REPORT_WARNING, "kind", "A warning");
    report_add_listing(made, NULL, "Tones",
                       "@@ f\n+ a ; b\n- c ; d\n=> e\n  - holds f\nJ  g\njava.io.H.i\ngit log");
    if (!browser_open(write_page(made, "contrast")))
        return;
    assert_page(FAINT_TEXTS, "");
    browser_prefer_dark(true);
    assert_page("document.documentElement.className", "dark");
    assert_page(FAINT_TEXTS, "");
    browser_ask("all('h1')[0].style.color = '#555'");
    assert_page(FAINT_TEXTS, "shop.Shop");
    browser_prefer_dark(false);
}

static void test_phone_and_paper(void) {
    g_autoptr(report) made = everything(keep(g_strnfill(120, 'W')));
    for (int i = 0; i < 5; i++)
        report_add_evidence(report_add_finding(made, REPORT_INFO, "kind", "Title"), "Proof %d", i);
    if (!browser_open(write_page(made, "phone")))
        return;
    g_assert_cmpstr(
        browser_ask_on_phone(
            "all('body *').filter(it => !it.closest('.scroller *, pre *, .contents *') &&"
            " it.getBoundingClientRect().right > innerWidth).map(it => it.tagName + '.' + "
            "it.className)"),
        ==, "");
    g_assert_cmpstr(browser_ask_on_phone("document.documentElement.scrollWidth <= innerWidth"), ==,
                    "true");
    browser_click("all('#theme')[0]");
    const char *state = "document.documentElement.className + all('.finding[open]').length";
    browser_ask(text_of("addEventListener('beforeprint', () => window.printed = %s)", state));
    browser_print();
    assert_page("window.printed", "6");
    assert_page(state, "dark2");
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/page/order-and-themes", test_order_and_themes);
    g_test_add_func("/page/chart-of-one-point", test_chart_of_one_point);
    g_test_add_func("/page/names-stay-text", test_names_stay_text);
    g_test_add_func("/page/table", test_table);
    g_test_add_func("/page/tree", test_tree);
    g_test_add_func("/page/flames", test_flames);
    g_test_add_func("/page/timeline", test_timeline);
    g_test_add_func("/page/stepping", test_stepping);
    g_test_add_func("/page/nothing-overlaps", test_nothing_overlaps);
    g_test_add_func("/page/values-match-text", test_values_match_text);
    g_test_add_func("/page/huge-report", test_huge_report);
    g_test_add_func("/page/tree-by-keyboard", test_tree_by_keyboard);
    g_test_add_func("/page/listings-and-copying", test_listings_and_copying);
    g_test_add_func("/page/contrast", test_contrast);
    g_test_add_func("/page/phone-and-paper", test_phone_and_paper);
    return g_test_run();
}
