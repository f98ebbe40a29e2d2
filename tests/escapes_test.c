/* Every route by which a program can allocate or store is recorded, and each hook is needed. */
#include "support/digest.h"
#include "support/jvm.h"

enum {
    ROUNDS = 10000, /* as in escapes.Route */
    UNLOADED_CLASSES = 20,
};

typedef struct allocation {
    inq_kind kind;
    const char *class_name;
    int per_round;
} allocation;

/* Finding an object late would satisfy `verify`, so allocations are counted too. */
static const allocation allocations[] = {
    {INQ_ALLOC, "escapes.Indirect$Reflected", 1},
    {INQ_ALLOC, "escapes.Indirect$Handled", 1},
    {INQ_ALLOC, "escapes.Construction$Revived", 1},
    {INQ_ALLOC, "escapes.Construction$Unconstructed", 1},
    {INQ_ALLOC, "escapes.Construction$Inner", 1},
    {INQ_ALLOC_ARRAY, "escapes.Construction$Reflective[]", 3},
    {INQ_ALLOC_ARRAY, "escapes.Construction$Reflective[][]", 1},
    {INQ_ALLOC_ARRAY, "escapes.Construction$Nested[]", 6},
    {INQ_ALLOC_ARRAY, "escapes.Construction$Nested[][]", 2},
    {INQ_ALLOC_ARRAY, "escapes.Construction$Nested[][][]", 1},
    {INQ_ALLOC, "escapes.Copies$Twin", 2},
    {INQ_ALLOC_ARRAY, "escapes.Copies$Twin[]", 2},
    {INQ_ALLOC_ARRAY, "escapes.Copies$Copied[]", 3},
    {INQ_ALLOC, "escapes.Natives$Allocated", 1},
    {INQ_ALLOC_ARRAY, "escapes.Natives$Allocated[]", 1},
    {INQ_ALLOC, "escapes.Natives$Constructed", 1},
};

typedef struct hook {
    const char *name;
    const char *route;
    const char *lost_class; /* whose allocations go missing; NULL if `verify` notices instead */
} hook;

static const hook hooks[] = {
    {"putfield", "PUTFIELD", NULL},
    {"putstatic", "PUTSTATIC", NULL},
    {"aastore", "AASTORE", NULL},
    {"early-stores", "EARLY_STORES", NULL},
    {"arraycopy", "ARRAYCOPY", NULL},
    {"clone", "CLONE", "escapes.Copies$Twin"},
    {"new-array", "NEW_INSTANCE", "escapes.Construction$Reflective[]"},
    {"allocate-instance", "ALLOCATE_INSTANCE", "escapes.Construction$Unconstructed"},
    {"unsafe", "UNSAFE", NULL},
    {"indirect", "ARRAYS_BY_HANDLE", NULL},
    {"array-set", "ARRAY_SET", NULL},
    {"hidden", "HIDDEN_CLASS", NULL},
    {"jni", "JNI_STORES", NULL},
    {"rescan", "THROWABLES", NULL},
    {"referent", "REFERENCES", NULL},
    {"overflow", "OVERFLOW", NULL},
};

static const recording *all_routes(void) {
    static recording run;
    if (!run.trace)
        run = record_java("verify", WORDS(UNDER_C2, "escapes.Route"));
    return &run;
}

static const digest *all_events(void) {
    static const digest *all;
    if (!all)
        all = digest_trace(all_routes()->trace);
    return all;
}

static void test_output_is_unchanged(void) {
    g_assert_cmpstr(all_routes()->out, ==, plain_output(WORDS("escapes.Route")));
}

static void test_every_edge_is_right(void) {
    json_t *verdict = expect_exact(all_routes()->trace);
    g_assert_cmpint(json_count(verdict, "edges_checked"), >, 100 * ROUNDS);
    g_assert_cmpint(json_count(verdict, "checkpoints"), >, 1);
}

static void test_every_allocation_is_seen(void) {
    for (size_t i = 0; i < G_N_ELEMENTS(allocations); i++) {
        const allocation *made = &allocations[i];
        /* The one that was serialised in the first place. */
        int extra = g_str_has_suffix(made->class_name, "Revived");
        expect_events(all_events(), made->per_round * ROUNDS + extra, made->kind, made->class_name);
    }
    expect_events(all_events(), 2 * ROUNDS, INQ_ALLOC, "escapes.Classes$$Lambda*",
                  .context = "escapes.Classes.lambdas:*");
    expect_events(all_events(), 0, INQ_FOUND, "escapes.Token");
    expect_events(all_events(), 0, INQ_GAP, .reason = inq_gap_name(INQ_GAP_OBJECT));
}

static void test_references_are_read_and_cleared(void) {
    const digest *all = all_events();
    const char *maker = "escapes.References*";
    /* In each of ROUNDS / 2 rounds: two reads, three references cleared by the program and two by
     * the collector. */
    g_assert_cmpuint(count_events(all, INQ_REFERENT_READ, .context = maker), >=, ROUNDS);
    g_assert_cmpuint(count_events(all, INQ_REFERENT_CLEAR, .context = maker), >=, 3 * ROUNDS / 2);
    g_assert_cmpuint(count_events(all, INQ_REFERENT_CLEAR), >=, 5 * ROUNDS / 2);
}

static void test_classes_are_unloaded(void) {
    expect_events(all_events(), UNLOADED_CLASSES + 1, INQ_CLASS_LOAD, "escapes.Plugin");
    expect_events(all_events(), UNLOADED_CLASSES, INQ_CLASS_UNLOAD, "escapes.Plugin");
}

static void test_collections_and_roots_are_marked(void) {
    const digest *all = all_events();
    g_assert_cmpuint(count_events(all, INQ_GC_START), >=, 3);
    expect_events(all, count_events(all, INQ_GC_START), INQ_GC_END);
    expect_events(all, count_events(all, INQ_ROOTS), INQ_ROOTS_END);
    const inq_root_kind kinds[] = {INQ_ROOT_THREAD, INQ_ROOT_STACK, INQ_ROOT_JNI_GLOBAL,
                                   INQ_ROOT_SYSTEM_CLASS};
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        g_assert_cmpuint(count_events(all, INQ_ROOT, .reason = inq_root_kind_name(kinds[i])), >, 0);
    g_assert_cmpuint(count_events(all, INQ_ROOT, .site = "escapes.Route.*"), >, 0);
}

static void test_checkpoints_amid_a_race(void) {
    recording run = expect_faithful("verify=10", WORDS("escapes.Route", "RACES"));
    g_assert_cmpuint(count_events(digest_trace(run.trace), INQ_CHECKPOINT), >, 1);
}

/* The interpreter locks objects and finds the end of the stack in ways of its own. */
static void test_interpreted(void) {
    expect_faithful("", WORDS("-Xint", SHORT_BACKTRACES, "-Drounds=100", "escapes.Route",
                              "OVERFLOW", "LOCKED"));
}

/* The VM prints each use of JNI that its specification forbids. */
static void test_checked_jni(void) {
    expect_faithful("", WORDS("-Xcheck:jni", "-Drounds=100", "escapes.Route"));
}

/* The method fits a class file as it is, but not with a call added to each store. */
static void test_huge_method(void) {
    const int elements = 5000;
    g_autoptr(GString) source = g_string_new("public class Huge { static Object[] table = {");
    for (int i = 0; i < elements; i++)
        g_string_append(source, "new Huge(),");
    g_string_append(source, "}; public static void main(String[] args) {"
                            "    table[0] = table[1];"
                            "    System.out.println(table.length);"
                            "}}");
    const char *classes = compile_java(scratch_file("Huge.java", source->str));
    const digest *all = digest_trace(expect_faithful("", WORDS("-cp", classes, "Huge")).trace);

    expect_events(all, 1, INQ_STORE_ELEMENT, .site = "Huge.main:*");
    bool recorded = count_events(all, INQ_STORE_ELEMENT, .site = "Huge.<clinit>:*") == elements;
    expect_events(all, recorded ? 0 : 1, INQ_GAP, .reason = inq_gap_name(INQ_GAP_METHOD));
}

/* The VM makes a constant's string out of sight, so both threads find it, at the same moment. */
static void test_object_is_found_once(void) {
    const int methods = 8, constants = 1000;
    g_autoptr(GString) source =
        g_string_new("public class Finders extends Thread {"
                     "    volatile int step; Finders other; Object kept;"
                     "    void keep(Object constant) {"
                     "        step++;"
                     "        for (int spins = 0; other.step < step && spins < 2000; spins++) {}"
                     "        kept = constant;"
                     "    }"
                     "    public static void main(String[] args) {"
                     "        Finders first = new Finders();"
                     "        first.other = new Finders();"
                     "        first.other.other = first;"
                     "        first.start();"
                     "        first.other.start();"
                     "    }"
                     "    public void run() {");
    for (int i = 0; i < methods * constants; i++) {
        if (i % constants == 0)
            g_string_append_printf(source, "from%d(); } void from%d() {", i, i);
        g_string_append_printf(source, "keep(\"constant %d\");", i);
    }
    g_string_append(source, "}}");
    const char *classes = compile_java(scratch_file("Finders.java", source->str));
    inq_trace *trace =
        inq_trace_open(record_java("", WORDS("-Xint", "-cp", classes, "Finders")).trace);
    g_autoptr(GHashTable) found = g_hash_table_new(NULL, NULL);
    unsigned repeated = 0;
    for (const inq_event *event; (event = inq_trace_next(trace));)
        repeated +=
            event->kind == INQ_FOUND && !g_hash_table_add(found, GSIZE_TO_POINTER(event->object));
    inq_trace_close(trace);
    g_assert_cmpuint(g_hash_table_size(found), >, methods * constants);
    g_assert_cmpuint(repeated, ==, 0);
}

static void test_constructor_prologues(void) {
    if (jdk_version() < 25) {
        g_test_skip("statements before super() need JDK 25");
        return;
    }
    const char *classes = compile_java(SOURCE_DIR "/tests/java25/Prologues.java");
    expect_faithful("", WORDS(UNDER_C2, "-cp", classes, "Prologues"));
}

static void test_hook_is_needed(gconstpointer data) {
    const hook *missing = data;
    const int rounds = 200;
    recording run =
        record_java(text_of("verify,without=%s", missing->name),
                    WORDS(text_of("-Drounds=%d", rounds), "escapes.Route", missing->route));
    if (!missing->lost_class) {
        if (json_count(verify_trace(run.trace), "mismatches") == 0)
            g_test_fail_printf("%s verifies without the hook", missing->route);
        return;
    }
    const allocation *made = allocations;
    while (!g_str_equal(made->class_name, missing->lost_class))
        made++;
    g_assert_cmpuint(count_events(digest_trace(run.trace), made->kind, made->class_name), <,
                     made->per_round * rounds);
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/escapes/output-is-unchanged", test_output_is_unchanged);
    g_test_add_func("/escapes/every-edge-is-right", test_every_edge_is_right);
    g_test_add_func("/escapes/every-allocation-is-seen", test_every_allocation_is_seen);
    g_test_add_func("/escapes/references", test_references_are_read_and_cleared);
    g_test_add_func("/escapes/unloading", test_classes_are_unloaded);
    g_test_add_func("/escapes/collections-and-roots", test_collections_and_roots_are_marked);
    g_test_add_func("/escapes/checkpoints-amid-a-race", test_checkpoints_amid_a_race);
    g_test_add_func("/escapes/interpreted", test_interpreted);
    g_test_add_func("/escapes/checked-jni", test_checked_jni);
    g_test_add_func("/escapes/huge-method", test_huge_method);
    g_test_add_func("/escapes/found-once", test_object_is_found_once);
    g_test_add_func("/escapes/constructor-prologues", test_constructor_prologues);
    for (size_t i = 0; i < G_N_ELEMENTS(hooks); i++)
        g_test_add_data_func(text_of("/escapes/without/%s", hooks[i].name), &hooks[i],
                             test_hook_is_needed);
    return g_test_run();
}
