/* Heap dumps of extreme shapes, and ones that claim more than they have, under caps. */
#include "handmade_dump.h"
#include "support/capped.h"

#include <zstd.h>

/* clang-format off */
enum { NAME_NEXT = 1, LINK = OBJECT + 8, TABLE = OBJECT + 16, FIRST_CLASS = 0x1000 };
enum { FIRST = 0x10000000, SPACING = 16, MEGABYTE = 1 << 20 };
/* clang-format on */

static void put_class(writer *to, uint64_t id, uint64_t super) {
    start_class(to, id, super);
    PUT(to, "22", 0, id == LINK);
    if (id == LINK)
        PUT(to, "i1", NAME_NEXT, HPROF_OBJECT);
}

/* It has Link, with one field, and that many subclasses. A root holds the first object. */
static writer start_heap(unsigned subclasses) {
    writer to = start_dump(8);
    put_name(&to, NAME_NEXT, "next");
    put_name(&to, OBJECT, "java/lang/Object");
    put_name(&to, LINK, "Link");
    put_name(&to, TABLE, "[LLink;");
    for (unsigned i = 0; i < subclasses; i++) {
        char name[32];
        g_snprintf(name, sizeof name, "a/Link%u", i);
        put_name(&to, FIRST_CLASS + i * SPACING, name);
    }
    start_record(&to, HPROF_HEAP_SEGMENT);
    put_class(&to, OBJECT, 0);
    put_class(&to, LINK, OBJECT);
    put_class(&to, TABLE, OBJECT);
    for (unsigned i = 0; i < subclasses; i++)
        put_class(&to, FIRST_CLASS + i * SPACING, LINK);
    PUT(&to, "1i", HPROF_ROOT_UNKNOWN, FIRST);
    return to;
}

static void put_link(writer *to, uint64_t id, uint64_t class, uint64_t next) {
    PUT(to, "1i4i4i", HPROF_INSTANCE, id, 0, class, 8, next);
}

static const char *finish(writer *to) {
    start_record(to, HPROF_HEAP_END);
    return save(to->bytes, to->bytes->len);
}

/* Leaves the segment open, for this many bytes that are yet to come. */
static void claim(writer *to, uint32_t bytes) {
    uint32_t length = GUINT32_TO_BE(to->bytes->len - to->record + bytes);
    memcpy(to->bytes->data + to->record - 4, &length, 4);
}

/* Moves what has been written to `packed`, as a zstd frame that is repeated. */
static void pack(writer *from, GByteArray *packed, unsigned times) {
    size_t room = ZSTD_compressBound(from->bytes->len);
    g_autofree uint8_t *frame = g_malloc(room);
    size_t size = ZSTD_compress(frame, room, from->bytes->data, from->bytes->len, 1);
    while (times--)
        g_byte_array_append(packed, frame, size);
    g_byte_array_set_size(from->bytes, 0);
    from->record = 0;
}

/* An array of nulls, in a segment of its own, whose last element is `last`. */
static const char *packed_table(uint32_t megabytes, uint64_t last) {
    writer to = start_heap(0);
    g_autoptr(GByteArray) packed = g_byte_array_new();
    put_link(&to, FIRST - SPACING, LINK, 0);
    start_record(&to, HPROF_HEAP_SEGMENT);
    PUT(&to, "1i44i", HPROF_OBJECT_ARRAY, FIRST, 0, megabytes * (MEGABYTE / 8) + 1, TABLE);
    claim(&to, megabytes * MEGABYTE + 8);
    pack(&to, packed, 1);
    memset(g_byte_array_set_size(to.bytes, MEGABYTE)->data, 0, MEGABYTE);
    pack(&to, packed, megabytes);
    PUT(&to, "i", last);
    start_record(&to, HPROF_HEAP_END);
    pack(&to, packed, 1);
    return save(packed, packed->len);
}

static void expect_refusal(const char *path, const char *message) {
    outcome result = run_capped(MODEST_CAPS, "heap", path);
    assert_status(result, 2);
    assert_contains(result.err, message);
}

static void an_empty_table_costs_nothing(void) {
    outcome result = run_capped(MODEST_CAPS, "why", "Link[]", packed_table(400, 0), "--json");
    assert_status(result, 0);
    g_assert_cmpint(json_count(outcome_json(result), "bytes"), ==, 200 * MEGABYTE + 24);
}

static void a_sparse_table_keeps_its_indexes(void) {
    assert_contains(run_inquest("why", "Link", packed_table(1, FIRST - SPACING)).out, "[131072]");
}

static void an_array_that_the_writer_cut(void) {
    outcome result = run_inquest("heap", packed_table(4095, 0));
    assert_status(result, 0);
    assert_contains(result.out, "only the first 4 GiB of an array");
}

static void bombs_are_refused(void) {
    expect_refusal(packed_table(4000, FIRST), "like a decompression bomb");

    writer to = start_heap(0);
    g_autoptr(GByteArray) packed = g_byte_array_new();
    claim(&to, UINT32_MAX - MEGABYTE);
    pack(&to, packed, 1);
    while (to.bytes->len < MEGABYTE)
        put_link(&to, FIRST, LINK, 0);
    pack(&to, packed, 4000);
    expect_refusal(save(packed, packed->len), "like a decompression bomb");
}

static void claims_take_no_memory(void) {
    const uint32_t most = UINT32_MAX - MEGABYTE;
    writer array = start_heap(0), instance = start_heap(0);
    PUT(&array, "1i44ii", HPROF_OBJECT_ARRAY, FIRST, 0, most / 8, TABLE, FIRST);
    claim(&array, most);
    outcome cut = run_capped(MODEST_CAPS, "heap", save(array.bytes, array.bytes->len));
    assert_status(cut, 0);
    assert_contains(cut.out, "The dump is cut short");

    PUT(&instance, "1i4i4", HPROF_INSTANCE, FIRST, 0, FIRST_CLASS, most);
    claim(&instance, most);
    expect_refusal(save(instance.bytes, instance.bytes->len), "an instance claims to have");
}

/* Each would have had a label for each of the fields that its class inherits. */
static void instances_without_their_fields(void) {
    writer to = start_heap(0);
    for (uint64_t i = 1; i <= 2000; i++) {
        PUT(&to, "1i4i4", HPROF_INSTANCE, FIRST + i * SPACING, 0, FIRST_CLASS + i * SPACING, 0);
        put_class(&to, FIRST_CLASS + i * SPACING, FIRST_CLASS);
    }
    start_class(&to, FIRST_CLASS, OBJECT);
    PUT(&to, "22", 0, UINT16_MAX);
    for (unsigned i = 0; i < UINT16_MAX; i++)
        PUT(&to, "i1", NAME_NEXT, HPROF_OBJECT);
    expect_refusal(finish(&to), "the classes of 2000 objects are missing");
}

static const char *chain_of(unsigned links, unsigned classes) {
    writer to = start_heap(classes);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (uint64_t i = 0; i < links; i++) {
        uint64_t class = i < classes ? i : g_rand_int(random) % classes;
        put_link(&to, FIRST + i * SPACING, FIRST_CLASS + class * SPACING,
                 i + 1 < links ? FIRST + (i + 1) * SPACING : 0);
    }
    return finish(&to);
}

/* No two of its links have like paths, so nothing can be folded. */
static void a_chain_of_mixed_classes(void) {
    outcome result = run_capped(MODEST_CAPS, "why", "Link3", chain_of(200000, 10));
    assert_status(result, 0);
    assert_contains(result.out, "a root inside the VM → … → ");
}

static void a_chain_of_distinct_classes(void) {
    const char *path = chain_of(100000, 100000);
    json_t *heap = outcome_json(run_capped(MODEST_CAPS, "why", "Link99999", path, "--json"));
    g_assert_cmpint(json_count(heap, "objects"), ==, 1);
    assert_status(run_capped(MODEST_CAPS, "heap", path), 0);
    assert_status(run_capped(MODEST_CAPS, "leaks", path), 0);
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/dump-limits/an-empty-table-costs-nothing", an_empty_table_costs_nothing);
    g_test_add_func("/dump-limits/a-sparse-table-keeps-its-indexes",
                    a_sparse_table_keeps_its_indexes);
    if (g_test_slow())
        g_test_add_func("/dump-limits/an-array-that-the-writer-cut", an_array_that_the_writer_cut);
    g_test_add_func("/dump-limits/bombs-are-refused", bombs_are_refused);
    g_test_add_func("/dump-limits/claims-take-no-memory", claims_take_no_memory);
    g_test_add_func("/dump-limits/instances-without-their-fields", instances_without_their_fields);
    g_test_add_func("/dump-limits/a-chain-of-mixed-classes", a_chain_of_mixed_classes);
    g_test_add_func("/dump-limits/a-chain-of-distinct-classes", a_chain_of_distinct_classes);
    return g_test_run();
}
