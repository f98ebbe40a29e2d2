/* Heap dumps that real JVMs write, against the JVM's own histogram and VisualVM's library. */
#include "exchange/hprof/hprof_reader.h"
#include "snapshot/dominators.h"
#include "snapshot/paths.h"
#include "support/jdks.h"

#define VISUALVM "/usr/share/visualvm/visualvm/modules/org-graalvm-visualvm-lib-jfluid-heap.jar"

#define QUICK_START "-XX:TieredStopAtLevel=1"

typedef struct hoard {
    const char *before, *after, *histogram;
} hoard;

static hoard dump_hoard(const char *home, words flags) {
    hoard made = {scratch_path("before.hprof"), .after = scratch_path("after.hprof")};
    outcome result = run_words(
        concat_words(concat_words(WORDS(text_of("%s/bin/java", home)), flags),
                     WORDS(QUICK_START, "-cp", JAVA8_CLASSES, "Hoard", made.before, made.after)));
    assert_status(result, 0);
    made.histogram = result.out;
    return made;
}

static json_t *first_of(const json_t *answer, const char *table) {
    return json_array_get(json_object_get(answer, table), 0);
}

static const char *text_in(const json_t *object, const char *key) {
    return json_string_value(json_object_get(object, key));
}

/* The JVM's histogram is a little later, so only sizes are compared. Those of the VM's own classes
 * are known only where the dump's addresses show them. */
static void expect_true_sizes(hoard made) {
    g_autoptr(GRegex) uncertain = g_regex_new(
        "\\[|Class$|Loader$|Thread|Handler$|Pool$|Module$|Name$|Error$|LazyCode", 0, 0, NULL);
    json_t *heap = outcome_json(run_inquest("heap", "--json", made.after));
    size_t i, compared = 0;
    json_t *class;
    json_array_foreach(json_object_get(heap, "classes"), i, class) {
        const char *name = text_in(class, "name");
        g_autofree char *escaped = g_regex_escape_string(name, -1);
        g_auto(GStrv) parts =
            g_regex_split_simple(text_of("(\\d+) +(\\d+) +%s\\s", escaped), made.histogram, 0, 0);
        if (!parts[1] || g_regex_match(uncertain, name, 0, NULL))
            continue;
        gint64 size = g_ascii_strtoll(parts[2], NULL, 10) / g_ascii_strtoll(parts[1], NULL, 10);
        if (json_count(class, "bytes") != size * json_count(class, "objects"))
            g_test_fail_printf("a %s has %" G_GINT64_FORMAT " bytes", name, size);
        compared++;
    }
    g_assert_cmpuint(compared, >, 100);
}

static void expect_holder(const char *dump, const char *class, const char *held, const char *path) {
    json_t *first = first_of(outcome_json(run_inquest("why", class, dump, "--json")), "paths");
    g_assert_cmpstr(text_in(first, "held"), ==, held);
    g_assert_cmpstr(text_in(first, "path"), ==, path);
}

static void expect_leak(hoard made) {
    json_t *two = outcome_json(run_inquest("leaks", made.after, made.before, "--json"));
    g_assert_cmpuint(json_array_size(json_object_get(two, "suspects")), ==, 1);
    g_assert_cmpstr(text_in(first_of(two, "suspects"), "class"), ==, "Hoard$Session");
    g_assert_cmpint(json_count(first_of(two, "suspects"), "objects"), ==, 4000);
    g_assert_true(json_is_null(json_object_get(first_of(two, "suspects"), "stored_by")));
    g_assert_cmpstr(text_in(first_of(two, "findings"), "kind"), ==, "leak");

    json_t *strings = outcome_json(run_inquest("why", "String", made.before, made.after, "--json"));
    g_assert_cmpint(json_count(first_of(strings, "paths"), "objects_change"), ==, 4000);

    outcome one = run_inquest("leaks", made.after, "--fail-on", "leak");
    assert_status(one, 0);
    assert_contains(one.out, "Hoard.TABLE holds 5,000 Hoard$Row");
    assert_contains(one.out, "Hoard.SESSIONS holds 4,100 Hoard$Session");
    assert_contains(one.out, "inquest record -o app.inq -- java -cp \"$CLASSPATH\" Hoard\n");
    assert_contains(run_inquest("leaks", made.after, made.after).out, "Nothing that is strongly");
}

static void expect_discretion(hoard made) {
    json_t *sessions = outcome_json(run_inquest("why", "Session", made.after, "--json"));
    const char *id = text_in(first_of(sessions, "paths"), "id");
    const words questions[] = {WORDS("why", id), WORDS("why", "Scratch"),    WORDS("why", "String"),
                               WORDS("heap"),    WORDS("heap", made.before), WORDS("leaks")};
    for (size_t i = 0; i < G_N_ELEMENTS(questions); i++) {
        const char *page = scratch_path("page.html");
        outcome result = run_words(concat_words(concat_words(WORDS(INQUEST), questions[i]),
                                                WORDS(made.after, "--json", "--html", page)));
        assert_status(result, 0);
        g_autofree char *all = g_strconcat(result.out, result.err, file_text(page), NULL);
        g_assert_null(strstr(all, "hunter2"));
        g_assert_null(strstr(all, "51489256"));
    }
    outcome asked = run_inquest("why", id, made.after, "--values");
    assert_contains(asked.out, "\"hunter2-π\"");
    assert_contains(asked.out, "51489256");
    assert_contains(run_inquest("why", "Scratch", made.after, "--values").out, "serving-hunter2");
}

static void dumps_of_each_jdk(int version, const char *home) {
    hoard made = dump_hoard(home, NULL);
    expect_true_sizes(made);
    expect_holder(made.after, "Last", "lasting", "Hoard.list → Hoard$Link.item");
    expect_holder(made.after, "Scratch", "lasting", "Thread.threadLocals");
    expect_holder(made.after, "Cached", "soft", "Hoard.CACHE → SoftReference.referent");
    expect_holder(made.after, "PluginLoader", "lasting",
                  "Hoard.PLUGINS → Hoard$Plugin.<class> → Hoard$Plugin.<loader>");
    outcome local = run_inquest("why", "Watched", made.after, "--weak");
    g_assert_true(
        g_regex_match_simple("a local of Hoard.main:\\d+ in thread main", local.out, 0, 0));
    expect_leak(made);
    if (version == 8 || version == 17) /* strings are char[] in the one, and byte[] since */
        expect_discretion(made);
}

static void other_layouts(int version, const char *home) {
    words flags = version == 25   ? WORDS("-XX:+UseCompactObjectHeaders")
                  : version == 21 ? WORDS("-XX:+UseZGC")
                  : version == 17
                      ? WORDS("-XX:-UseCompressedOops", "-XX:-UseCompressedClassPointers")
                      : WORDS("-XX:ObjectAlignmentInBytes=16", "-XX:+UseParallelGC");
    expect_true_sizes(dump_hoard(home, flags));
}

static void virtual_threads_stacks(int version, const char *home) {
    const char *dump = scratch_path("parked.hprof");
    outcome result = run_command(text_of("%s/bin/java", home), QUICK_START, "-cp", JAVA8_CLASSES,
                                 "Parked", dump);
    assert_status(result, 0);
    json_t *stacks = outcome_json(run_inquest("why", "StackChunk", dump, "--json"));
    assert_contains(result.out, text_of(" %" JSON_INTEGER_FORMAT "  jdk.internal.vm.StackChunk ",
                                        json_count(stacks, "bytes")));
    g_assert_cmpuint(json_array_size(json_object_get(stacks, "notes")), ==, version == 21);
    if (version > 21)
        expect_holder(dump, "Parked$Request", "frame", "a local of Parked.serve");
}

static void expect_suspects(outcome result, words expected) {
    json_t *suspects = json_object_get(outcome_json(result), "suspects");
    size_t i;
    json_t *each;
    json_array_foreach(suspects, i, each) {
        const char *found = text_of("%d %s in %s", (int)json_count(each, "objects"),
                                    text_in(each, "class"), text_in(each, "path"));
        if (!g_strv_contains(expected, found))
            g_test_fail_printf("did not expect %s", found);
    }
    g_assert_cmpuint(i, ==, g_strv_length((char **)expected));
}

static void each_pile_has_its_holder(void) {
    const char *before = scratch_path("before.hprof"), *after = scratch_path("after.hprof");
    assert_status(run_command(BUILD_JDK "/bin/java", QUICK_START, "-cp", JAVA8_CLASSES, "Piles",
                              before, after),
                  0);
    expect_suspects(run_inquest("leaks", before, after, "--json"),
                    WORDS("4000 Piles$Note in Thread.threadLocals", "3000 Piles$Job in Piles.QUEUE",
                          "3000 Piles$Price in Piles.PRICES", "500 Hoard$Plugin in Piles.PLUGINS",
                          "3000 Piles$Listener in Piles.LISTENERS",
                          "0 byte[] in Piles.LOG → StringBuilder.value"));
    expect_suspects(run_inquest("leaks", after, "--json"),
                    WORDS("7000 Piles$Note in Thread.threadLocals", "6000 Piles$Job in Piles.QUEUE",
                          "6000 Piles$Price in Piles.PRICES", "2000 byte[] in Piles.CACHE",
                          "6000 Piles$Listener in Piles.LISTENERS",
                          "1 byte[] in Piles.LOG → StringBuilder.value"));
}

/* The JVM compresses this one itself, in many gzip members, and it has the garbage too. */
static void gzipped_on_running_out(G_GNUC_UNUSED int version, const char *home) {
    const char *dump = scratch_path("full.hprof.gz"), *cut = scratch_path("cut.hprof.gz");
    run_command(text_of("%s/bin/java", home), "-Xmx5m", "-XX:+UseSerialGC",
                "-XX:+HeapDumpOnOutOfMemoryError", "-XX:HeapDumpGzipLevel=1",
                text_of("-XX:HeapDumpPath=%s", dump), "-cp", JAVA8_CLASSES, "Hoard");
    json_t *whole = outcome_json(run_inquest("leaks", dump, "--json"));
    g_assert_true(json_is_true(json_object_get(whole, "complete")));
    g_assert_cmpstr(text_in(first_of(whole, "suspects"), "path"), ==, "Hoard.TABLE");

    run_command("sh", "-c", "head -c -5000 \"$0\" > \"$1\"", dump, cut);
    outcome rest = run_inquest("heap", cut, "--json");
    assert_status(rest, 0);
    g_assert_cmpstr(text_in(first_of(outcome_json(rest), "findings"), "kind"), ==,
                    "incomplete_dump");
    g_assert_cmpint(json_count(outcome_json(rest), "live_objects"), >, 1000);
}

/* VisualVM takes a weak referent for an edge. It has none of the VM's own but a class's loader, and
 * no roots but the file's. */
static void count_as_visualvm(snapshot *heap) {
    heap->counts_weak = true;
    for (guint i = heap->roots->len; i-- > 0;) {
        if (snapshot_root_at(heap, i)->kind == INQ_ROOT_CLASS_LOADER)
            g_array_remove_index(heap->roots, i);
    }
    words ties = WORDS("<class>", "<superclass>", "<signers>", "<protection domain>");
    for (snapshot_node node = 1; node < heap->node_limit; node++) {
        for (uint32_t edge = 0; edge < snapshot_edge_count(heap, node); edge++) {
            if (g_strv_contains(ties, snapshot_label(heap, node, edge)->name))
                heap->edges[heap->first_edge[node] + edge] = 0;
        }
    }
}

/* Those whose bytes it adds to their dominators' only sometimes, or never: classes, what no strong
 * path reaches, and what garbage refers to. It may also add a local to an object that holds it too.
 */
static bool *find_disputed(const snapshot *heap) {
    g_autoptr(root_paths) paths = paths_find(heap);
    bool *disputed = g_new0(bool, heap->node_limit);
    g_autofree bool *is_local = g_new0(bool, heap->node_limit);
    for (guint i = 0; i < heap->roots->len; i++)
        is_local[snapshot_root_at(heap, i)->node] |=
            snapshot_root_at(heap, i)->kind == INQ_ROOT_STACK;
    for (snapshot_node node = 1; node < heap->node_limit; node++) {
        const snapshot_shape *shape = snapshot_shape_of(heap, node);
        disputed[node] |= shape->title != shape->class_name || paths->sort[node] >= PATH_SOFT;
        for (uint32_t edge = 0; edge < snapshot_edge_count(heap, node); edge++) {
            snapshot_node target = snapshot_edges(heap, node)[edge];
            disputed[target] |= !paths->sort[node];
            disputed[node] |= is_local[target];
        }
    }
    return disputed;
}

static void retained_sizes_equal_visualvms(void) {
    if (!g_file_test(VISUALVM, G_FILE_TEST_EXISTS)) {
        g_test_skip("Debian's visualvm is not installed");
        return;
    }
    const char *path = dump_hoard(BUILD_JDK, NULL).after;
    outcome theirs = run_command(BUILD_JDK "/bin/java", QUICK_START, "-cp", VISUALVM,
                                 SOURCE_DIR "/tests/visualvm/RetainedSizes.java", path);
    assert_status(theirs, 0);
    hprof_bytes in;
    hprof_bytes_open(&in, path);
    g_autoptr(heap_dump) dump = hprof_read(&in, path, false);
    hprof_bytes_close(&in);
    snapshot *heap = dump->heap;
    g_autoptr(GHashTable) nodes = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (snapshot_node node = 1; node < heap->node_limit; node++)
        g_hash_table_insert(nodes, &heap->ids[node], GUINT_TO_POINTER(node));
    g_autofree uint64_t *expected = g_new0(uint64_t, heap->node_limit);
    for (char *at = (char *)theirs.out; *at; at++) {
        uint64_t id = g_ascii_strtoull(at, &at, 10);
        snapshot_node node = GPOINTER_TO_UINT(g_hash_table_lookup(nodes, &id));
        g_assert_cmpuint(node, !=, 0);
        heap->sizes[node] = g_ascii_strtoull(at, &at, 10);
        expected[node] = g_ascii_strtoull(at, &at, 10);
    }

    count_as_visualvm(heap);
    g_autoptr(dominator_tree) tree = dominators_find(heap);
    g_autofree bool *disputed = find_disputed(heap);
    uint32_t compared = 0;
    for (uint32_t place = 1; place < tree->ends[0]; place++) {
        uint32_t inner = place;
        while (inner < tree->ends[place] && !disputed[tree->nodes[inner]])
            inner++;
        if (inner < tree->ends[place])
            continue;
        g_assert_cmpuint(tree->retained[place], ==, expected[tree->nodes[place]]);
        compared++;
    }
    g_test_message("%u of %u objects compared", compared, heap->node_limit - 1);
    g_assert_cmpuint(compared, >, heap->node_limit / 100 * 95);
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    add_test_for_each_jdk("/dumps/usual", 8, dumps_of_each_jdk);
    add_test_for_each_jdk("/dumps/other-layouts", g_test_slow() ? 11 : 21, other_layouts);
    add_test_for_each_jdk("/dumps/gzipped-on-running-out", g_test_slow() ? 17 : 25,
                          gzipped_on_running_out);
    add_test_for_each_jdk("/dumps/virtual-threads-stacks", g_test_slow() ? 21 : 25,
                          virtual_threads_stacks);
    g_test_add_func("/dumps/each-pile-has-its-holder", each_pile_has_its_holder);
    g_test_add_func("/dumps/retained-sizes-equal-visualvms", retained_sizes_equal_visualvms);
    return g_test_run();
}
