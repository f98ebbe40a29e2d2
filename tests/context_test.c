/* What happens inside other people's code is credited to the application's line that led there. */
#include "support/digest.h"
#include "support/jvm.h"

enum {
    ROUNDS = 10000 /* as in Shop.java */
};

static const char shelf_entry[] = "java.util.Hashtable$Entry";

static const digest *shop(void) {
    static const digest *all;
    if (!all)
        all = digest_trace(record_java("", WORDS(UNDER_C2, "shop.Shop")).trace);
    return all;
}

static const char *line(const char *marker) {
    return marked_site("java/shop/Shop.java", marker);
}

static void test_own_code_is_its_own_context(void) {
    g_assert_cmpstr(inq_trace_property(shop()->trace, "app"), ==, "shop");
    g_assert_cmpstr(inq_trace_property(shop()->trace, "main"), ==, "shop.Shop");
    expect_events(shop(), ROUNDS, INQ_ALLOC, "shop.Shop$Item", .site = line("put"),
                  .context = line("put"));
}

static void test_inside_hash_map(void) {
    expect_events(shop(), ROUNDS, INQ_ALLOC, "java.util.HashMap$Node",
                  .site = "java.util.HashMap.newNode:*", .context = line("put"));
    expect_events(shop(), ROUNDS, INQ_STORE, .field = "java.util.HashMap$Node.value",
                  .context = line("put"));
}

static void test_inside_a_library(void) {
    expect_events(shop(), ROUNDS, INQ_ALLOC, shelf_entry, .context = line("library"));
}

static void test_after_a_callback(void) {
    expect_events(shop(), ROUNDS, INQ_ALLOC, "java.util.LinkedHashMap$Entry",
                  .context = "shop.Shop.catalogue:*");
}

static void test_in_a_stream(void) {
    expect_events(shop(), ROUNDS, INQ_ALLOC, "shop.Shop$Item", .context = line("lambda"));
    expect_events(shop(), ROUNDS, INQ_ALLOC, "java.util.LinkedList$Node",
                  .context = line("collect"));
}

static void test_after_an_exception(void) {
    expect_events(shop(), ROUNDS, INQ_ALLOC, "java.util.HashMap$Node", .context = line("handler"));
    expect_events(shop(), ROUNDS, INQ_STORE, .field = "java.util.concurrent.FutureTask.outcome",
                  .context = line("swallowed"));
}

static void test_on_a_pool_thread(void) {
    expect_events(shop(), ROUNDS, INQ_ALLOC, "java.util.TreeMap$Entry", .context = line("pooled"),
                  .thread = "pool");
    /* Between tasks, no frame of the application is on the stack. */
    const char *result = "java.util.concurrent.FutureTask.outcome";
    expect_events(shop(), ROUNDS + 1, INQ_STORE, .field = result, .context = "", .thread = "pool");
}

static void test_chosen_packages(void) {
    const digest *all = digest_trace(record_java("app=vendor", WORDS("shop.Shop")).trace);
    expect_events(all, ROUNDS, INQ_ALLOC, shelf_entry,
                  .context = marked_site("java/vendor/Shelf.java", "shelve"));
    expect_events(all, ROUNDS, INQ_ALLOC, "shop.Shop$Item", .site = line("put"), .context = "");
}

static const digest *record_jar(const char *attributes) {
    const char *manifest = scratch_file("MANIFEST.MF", text_of("Main-Class: shop.Shop\n"
                                                               "Class-Path: programs.jar\n%s",
                                                               attributes));
    const char *jar = scratch_path("shop.jar");
    g_autofree char *directory = g_path_get_dirname(jar);
    assert_status(run_command("cp", TEST_PROGRAMS, directory), 0);
    assert_status(run_command(jdk_tool("jar"), "--create", "--file", jar, "--manifest", manifest),
                  0);
    return digest_trace(record_java("", WORDS("-jar", jar)).trace);
}

static void test_main_class_of_a_jar(void) {
    expect_events(record_jar(""), ROUNDS, INQ_ALLOC, shelf_entry, .context = line("library"));
}

static void test_start_class_of_a_jar(void) {
    expect_events(record_jar("Start-Class: vendor.Shelf\n"), ROUNDS, INQ_ALLOC, shelf_entry,
                  .context = "vendor.Shelf.add:*");
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/context/own-code", test_own_code_is_its_own_context);
    g_test_add_func("/context/hash-map", test_inside_hash_map);
    g_test_add_func("/context/library", test_inside_a_library);
    g_test_add_func("/context/callback", test_after_a_callback);
    g_test_add_func("/context/stream", test_in_a_stream);
    g_test_add_func("/context/exception", test_after_an_exception);
    g_test_add_func("/context/pool-thread", test_on_a_pool_thread);
    g_test_add_func("/context/chosen-packages", test_chosen_packages);
    g_test_add_func("/context/main-class", test_main_class_of_a_jar);
    g_test_add_func("/context/start-class", test_start_class_of_a_jar);
    return g_test_run();
}
