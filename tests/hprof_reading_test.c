/* Heap dumps written byte by byte: the forms that they come in, and what can be wrong with them. */
#include "exchange/hprof/hprof_reader.h"
#include "handmade_dump.h"
#include "snapshot/retainers.h"
#include "snapshot/why.h"

#include <sys/mman.h>
#include <unistd.h>
#include <zstd.h>

/* clang-format off */
enum { CART = 0x200, CARTS = 0x300, FIRST = 0x410, SECOND = 0x420, ARRAY = 0x430,
       BYTES = 0x450, GARBAGE = 0x480, OBJECTS = 8 };
enum { NAME_NEXT = 1, NAME_TOTAL, NAME_ALL };
/* clang-format on */

typedef struct form {
    unsigned id_size;
    bool has_segments, has_classes_last;
} form;

static void end_object(writer *to) {
    g_array_append_val(to->objects, to->bytes->len);
}

static void put_classes(writer *to) {
    for (uint64_t class = CARTS; class >= OBJECT; class -= OBJECT) {
        start_class(to, class, class == OBJECT ? 0 : OBJECT);
        if (class == CART)
            PUT(to, "2i1i2i1i1", 1, NAME_ALL, HPROF_OBJECT, ARRAY, 2, NAME_TOTAL, HPROF_LONG,
                NAME_NEXT, HPROF_OBJECT);
        else
            PUT(to, "22", 0, 0);
        end_object(to);
    }
}

static void put_cart(writer *to, uint64_t id, uint64_t next) {
    PUT(to, "1i4i48i", HPROF_INSTANCE, id, 0, CART, 8 + to->id_size, -id, next);
    end_object(to);
}

/* static Cart[] all = {null, first}; first.next = second; second.next = a byte[5]. */
static writer write_dump(form shape) {
    writer to = start_dump(shape.id_size);
    words names = WORDS("next", "total", "all", "java/lang/Object", "shop/Cart", "[Lshop/Cart;");
    for (unsigned i = 0; names[i]; i++)
        put_name(&to, i < NAME_ALL ? i + 1 : (i - NAME_ALL + 1) * OBJECT, names[i]);
    start_record(&to, shape.has_segments ? HPROF_HEAP_SEGMENT : HPROF_HEAP_DUMP);
    if (!shape.has_classes_last)
        put_classes(&to);
    put_cart(&to, FIRST, SECOND);
    put_cart(&to, SECOND, BYTES);
    if (shape.has_segments)
        start_record(&to, HPROF_HEAP_SEGMENT);
    PUT(&to, "1i44iii", HPROF_OBJECT_ARRAY, ARRAY, 0, 2, CARTS, 0, FIRST);
    end_object(&to);
    PUT(&to, "1i4415", HPROF_PRIMITIVE_ARRAY, BYTES, 0, 5, HPROF_BYTE, 0x01020304FF);
    end_object(&to);
    put_cart(&to, GARBAGE, FIRST);
    if (shape.has_classes_last)
        put_classes(&to);
    PUT(&to, "1i", HPROF_ROOT_STICKY_CLASS, OBJECT);
    if (shape.has_segments)
        start_record(&to, HPROF_HEAP_END);
    end_record(&to);
    return to;
}

static const form usual = {8, .has_segments = true};

static const char *usual_dump(void) {
    const GByteArray *bytes = write_dump(usual).bytes;
    return save(bytes, bytes->len);
}

static json_t *class_named(const json_t *heap, const char *name) {
    size_t i;
    json_t *each;
    json_array_foreach(json_object_get(heap, "classes"), i, each) {
        if (g_str_equal(json_string_value(json_object_get(each, "name")), name))
            return each;
    }
    g_error("no class %s", name);
}

static void expect_carts(outcome result) {
    assert_status(result, 0);
    json_t *heap = outcome_json(result);
    json_int_t array = 24, cart = 24;
    g_assert_true(json_is_true(json_object_get(heap, "complete")));
    g_assert_cmpint(json_count(heap, "live_objects"), ==, OBJECTS - 1);
    g_assert_cmpint(json_count(heap, "unreachable_bytes"), ==, cart);
    g_assert_cmpint(json_count(class_named(heap, "shop.Cart"), "objects"), ==, 2);
    g_assert_cmpint(json_count(class_named(heap, "shop.Cart[]"), "retained"), ==,
                    2 * cart + 2 * array);
}

static void every_form_reads_alike(void) {
    for (unsigned bits = 0; bits < 8; bits++) {
        form shape = {bits & 1 ? 4 : 8, bits & 2, bits & 4};
        const GByteArray *bytes = write_dump(shape).bytes;
        expect_carts(run_inquest("heap", "--json", save(bytes, bytes->len)));
    }
}

static void compressed_and_piped(void) {
    words commands = WORDS("gzip -c \"$1\" > \"$1.x\" && $0 heap --json \"$1.x\"",
                           "(head -c 20 \"$1\" | gzip; tail -c +21 \"$1\" | gzip) > \"$1.x\" && $0 "
                           "heap --json \"$1.x\"",
                           "cat \"$1\" | $0 heap --json -", "gzip -c \"$1\" | $0 heap --json -",
                           "$0 heap --json <(cat \"$1\")");
    for (; *commands; commands++)
        expect_carts(run_command("bash", "-c", *commands, INQUEST, usual_dump()));

    GByteArray *plain = write_dump(usual).bytes;
    g_autoptr(GByteArray) packed = g_byte_array_set_size(g_byte_array_new(), 2 * plain->len);
    size_t size = ZSTD_compress(packed->data, packed->len, plain->data, plain->len, 1);
    expect_carts(run_inquest("heap", "--json", save(packed, size)));
}

/* Reads it, and takes whatever comes of it through the analyses. */
static heap_dump *read_and_analyse(const uint8_t *bytes, size_t length) {
    int fd = memfd_create("dump", MFD_CLOEXEC);
    g_assert_cmpint(write(fd, bytes, length), ==, length);
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", fd);
    hprof_bytes in;
    g_assert_cmpint(hprof_bytes_open(&in, path), ==, 0);
    heap_dump *dump = hprof_read(&in, "cart.hprof", true);
    hprof_bytes_close(&in);
    close(fd);
    g_assert_cmpint(dump->status == INQ_COMPLETE, ==, !dump->problem);
    if (dump->heap) {
        g_autoptr(report) result = report_new("Any");
        g_autoptr(dominator_tree) tree = dominators_find(dump->heap);
        g_autoptr(root_paths) paths = paths_find(dump->heap);
        retainers_report(tree, paths, result);
        for (snapshot_node node = 1; node < dump->heap->node_limit; node++) {
            g_autoptr(report) one = report_new("One");
            why_object(paths, node, one);
        }
        g_assert_cmpuint(paths->count + 1, ==, tree->ends[0]);
        g_assert_true(dump->status == INQ_COMPLETE || tree->ends[0] == dump->heap->node_limit);
    }
    return dump;
}

static void a_cut_loses_only_what_follows(void) {
    writer whole = write_dump(usual);
    guint objects = 0;
    for (guint length = 0; length < whole.bytes->len; length++) {
        objects += objects < OBJECTS && g_array_index(whole.objects, guint, objects) == length;
        g_autoptr(heap_dump) dump = read_and_analyse(whole.bytes->data, length);
        g_assert_cmpint(dump->status, ==,
                        length < sizeof HPROF_MAGIC + 12 ? INQ_UNREADABLE : INQ_INCOMPLETE);
        g_assert_cmpuint(dump->heap ? dump->heap->node_limit - 1 : 0, ==, objects);
    }
    g_assert_cmpuint(objects, ==, OBJECTS);
}

static void damage_loses_only_what_follows(void) {
    writer whole = write_dump(usual);
    guint objects = 0;
    for (guint at = 0; at < whole.bytes->len; at++) {
        objects += objects < OBJECTS && g_array_index(whole.objects, guint, objects) == at;
        uint8_t *byte = &whole.bytes->data[at], good = *byte;
        const uint8_t bad[] = {0, 0xFF, good ^ 1, good ^ 2, g_test_rand_int()};
        for (size_t i = 0; i < G_N_ELEMENTS(bad); i++) {
            *byte = bad[i];
            g_autoptr(heap_dump) dump = read_and_analyse(whole.bytes->data, whole.bytes->len);
            g_assert_cmpuint(dump->heap ? dump->heap->node_limit - 1 : 0, >=, objects);
        }
        *byte = good;
    }
}

static void losses_are_reported(void) {
    writer whole = write_dump(usual);
    guint after_array = g_array_index(whole.objects, guint, 5);
    outcome cut = run_inquest("why", "Cart", save(whole.bytes, after_array + 3));
    assert_status(cut, 0);
    assert_contains(cut.out, "The dump is cut short");
    assert_contains(cut.out, text_of("at byte %u ", after_array));
    assert_contains(cut.out, "Objects read: 6. References to lost ones: 1.");
    assert_contains(cut.out, "are held by Cart.all");

    whole.bytes->data[after_array] = 0x77;
    outcome damaged = run_inquest("heap", "--json", save(whole.bytes, whole.bytes->len));
    assert_status(damaged, 2);
    assert_contains(damaged.err, text_of("at byte %u of the dump: the heap has an item of unknown "
                                         "kind 0x77",
                                         after_array));
    g_assert_cmpint(json_count(outcome_json(damaged), "live_objects"), ==, 6);
}

static void a_killed_writers_segment_has_no_length(void) {
    writer whole = write_dump((form){8, .has_segments = false});
    whole.bytes->data[whole.record - 9] = HPROF_HEAP_SEGMENT;
    memset(whole.bytes->data + whole.record - 4, 0, 4);
    g_autoptr(heap_dump) dump = read_and_analyse(whole.bytes->data, whole.bytes->len);
    g_assert_cmpint(dump->status, ==, INQ_INCOMPLETE);
    g_assert_cmpuint(dump->heap->node_limit - 1, ==, OBJECTS);
}

static void values_come_on_request(void) {
    const char *path = usual_dump();
    outcome asked = run_inquest("why", "0x420", path, "--values");
    assert_contains(asked.out, "-1056");
    assert_contains(asked.out, "{1, 2, 3, 4, -1}");
    outcome plain = run_inquest("why", path, "1056", "--json");
    assert_contains(plain.out, "\"0x450\"");
    g_assert_null(strstr(plain.out, "-1056"));
    assert_contains(run_inquest("why", "0x480", path).out, "No root reaches it");
}

static void mistakes_are_explained(void) {
    const char *path = usual_dump();
    const char *android =
        scratch_file("a.hprof", "JAVA PROFILE 1.0.3 and then a dump of Android's");
    const char *threads = scratch_file("t.txt", "Full thread dump OpenJDK:\n");
    const struct {
        words arguments;
        const char *message;
    } cases[] = {
        {WORDS("heap", path, "--at", "peak"), "--at needs a trace"},
        {WORDS("heap", threads), "a thread dump: try `inquest threads`"},
        {WORDS("heap", path, threads), "a thread dump: try `inquest threads`"},
        {WORDS("heap", path, path, "third"), "two heap dumps, and cannot use third"},
        {WORDS("heap", android), "convert it with `hprof-conv`"},
        {WORDS("heap", "-"), "standard input: this is no HPROF heap dump"},
        {WORDS("why", "Cart", "missing.hprof"), "missing.hprof"},
        {WORDS("why", "Cart", "missing"), "missing: cannot open"},
        {WORDS("why", "C", path), "there is no class `C`: `inquest heap --top 0`"},
        {WORDS("why", "Crat", path), "there is no class `Crat`: try shop.Cart"},
        {WORDS("why", "0x999", path), "has no object 0x999"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        outcome result = run_words(concat_words(WORDS(INQUEST), cases[i].arguments));
        assert_status(result, 2);
        assert_contains(result.err, cases[i].message);
    }
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/hprof/every-form-reads-alike", every_form_reads_alike);
    g_test_add_func("/hprof/compressed-and-piped", compressed_and_piped);
    g_test_add_func("/hprof/a-cut-loses-only-what-follows", a_cut_loses_only_what_follows);
    g_test_add_func("/hprof/damage-loses-only-what-follows", damage_loses_only_what_follows);
    g_test_add_func("/hprof/losses-are-reported", losses_are_reported);
    g_test_add_func("/hprof/a-killed-writers-segment-has-no-length",
                    a_killed_writers_segment_has_no_length);
    g_test_add_func("/hprof/values-come-on-request", values_come_on_request);
    g_test_add_func("/hprof/mistakes-are-explained", mistakes_are_explained);
    return g_test_run();
}
