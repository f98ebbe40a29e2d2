/* `inquest verify` on traces whose checkpoints and events are made to disagree. */
#include "handmade_trace.h"

#include <unistd.h>

/* clang-format off */
enum { CLASS = OBJECT_ARRAY + 1, STRING, WEAK_REFERENCE, ARRAY_LIST, ORDER_ARRAY };   /* classes */
enum { LATEST = NEXT + 1, NAME, VALUE, REFERENT, ELEMENT_DATA };                      /* fields */
enum { FIRST = 100, SECOND, THIRD, TABLE, EXTRA };   /* objects; a class's mirror has its id */
enum { LATECOMER = WORKER + 1, HANDLER };                                             /* threads */
/* clang-format on */

#define IDS(...)                                                                                   \
    {                                                                                              \
        (inq_object_id[]){__VA_ARGS__},                                                            \
            sizeof((inq_object_id[]){__VA_ARGS__}) / sizeof(inq_object_id)                         \
    }

static const uint64_t second = 1000000000;

static const char *path;
static trace_writer *to;

static void define_class(inq_class_id id, const char *descriptor, inq_strength strength,
                         inq_field_id field, const char *name, uint32_t flags) {
    EMIT(to, CLASS, .class_id = id, .descriptor = descriptor, .size = 16, .strength = strength);
    EMIT(to, FIELD, .field = field, .class_id = id, .name = name,
         .descriptor = "Ljava/lang/Object;", .offset = 12, .flags = flags);
}

static void store(inq_object_id object, inq_field_id field, inq_object_id value) {
    EMIT(to, STORE, .site = CHECKOUT_20, .context = CHECKOUT_20, .field = field, .object = object,
         .value = value);
}

/* Three orders, of which FIRST.next and TABLE[1] and Order.latest are SECOND. */
static void begin(void) {
    to = begin_trace(path = scratch_path("app.inq"));
    EMIT(to, FIELD, .field = LATEST, .class_id = ORDER, .name = "latest",
         .descriptor = "Lshop/Order;", .offset = 112, .flags = INQ_STATIC);
    define_class(CLASS, "Ljava/lang/Class;", INQ_STRONG, NAME, "name", INQ_VM_OWNED);
    define_class(STRING, "Ljava/lang/String;", INQ_STRONG, VALUE, "value", 0);
    define_class(WEAK_REFERENCE, "Ljava/lang/ref/WeakReference;", INQ_WEAK, REFERENT, "referent",
                 INQ_REFERENT);
    define_class(ARRAY_LIST, "Ljava/util/ArrayList;", INQ_STRONG, ELEMENT_DATA, "elementData", 0);
    EMIT(to, CLASS, .class_id = ORDER_ARRAY, .descriptor = "[Lshop/Order;", .size = 16,
         .element_size = 4);
    for (inq_class_id id = ORDER; id <= ORDER_ARRAY; id++) {
        EMIT(to, FOUND, .class_id = CLASS, .object = id);
        EMIT(to, CLASS_LOAD, .class_id = id, .object = id);
    }
    for (inq_object_id id = FIRST; id <= THIRD; id++)
        emit_order(to, ORDER, id);
    EMIT(to, ALLOC_ARRAY, .site = GROW_237, .class_id = OBJECT_ARRAY, .object = TABLE, .length = 3);
    store(FIRST, NEXT, SECOND);
    store(ORDER, LATEST, SECOND);
    EMIT(to, STORE_ELEMENT, .site = GROW_237, .context = CHECKOUT_10, .object = TABLE, .index = 1,
         .value = SECOND);
}

static void open_checkpoint(void) {
    EMIT(to, SWITCH, .thread = 0);
    EMIT(to, CHECKPOINT);
}

static void close_checkpoint(void) {
    EMIT(to, CHECKPOINT_END);
    EMIT(to, SWITCH, .thread = MAIN);
}

/* A checkpoint of one object. */
#define CHECKPOINT_OF(...)                                                                         \
    (open_checkpoint(), EMIT(to, CHECK_OBJECT, __VA_ARGS__), close_checkpoint())

static void checkpoint_with_next(inq_object_id value) {
    CHECKPOINT_OF(.object = FIRST, .mirror = ORDER, .values = IDS(value));
}

static void collect(void) {
    EMIT(to, GC_START);
    EMIT(to, GC_END);
}

static json_t *verify(int status) {
    outcome result = run_inquest("verify", "--json", path);
    assert_status(result, status);
    return outcome_json(result);
}

static json_t *finish(int mismatches, int in_flight) {
    end_trace(to);
    json_t *verdict = verify(mismatches > 0);
    g_assert_cmpint(json_count(verdict, "mismatches"), ==, mismatches);
    g_assert_cmpint(json_count(verdict, "in_flight"), ==, in_flight);
    return verdict;
}

static void cut_off_at(uint64_t nanos) {
    EMIT(to, TIME, .nanos = nanos);
    trace_writer_flush(to);
    off_t size = (off_t)trace_writer_size(to);
    end_trace(to);
    g_assert_no_errno(truncate(path, size));
}

static void assert_text(words parts) {
    /* Lines are wrapped. */
    g_autoptr(GRegex) spaces = g_regex_new("\\s+", 0, 0, NULL);
    g_autofree char *text =
        g_regex_replace_literal(spaces, run_inquest("verify", path).out, -1, 0, " ", 0, NULL);
    for (; *parts; parts++)
        assert_contains(text, *parts);
}

static void assert_findings(const json_t *verdict, const char *kinds) {
    json_auto_t *found = json_array();
    const json_t *findings = json_object_get(verdict, "findings");
    for (size_t i = 0; i < json_array_size(findings); i++)
        json_array_append(found, json_object_get(json_array_get(findings, i), "kind"));
    assert_json(found, kinds);
}

/* One hook reports both stores, and has to find the second one's value in between. */
static void test_found_within_run(void) {
    const inq_class_id pair = ORDER_ARRAY + 1;
    const inq_field_id left = ELEMENT_DATA + 1, right = left + 1;
    begin();
    define_class(pair, "Lshop/Pair;", INQ_STRONG, left, "left", 0);
    EMIT(to, FIELD, .field = right, .class_id = pair, .name = "right",
         .descriptor = "Ljava/lang/Object;", .offset = 16);
    EMIT(to, FOUND, .class_id = CLASS, .object = pair);
    EMIT(to, CLASS_LOAD, .class_id = pair, .object = pair);
    emit_order(to, pair, EXTRA);
    CHECKPOINT_OF(.object = EXTRA, .mirror = pair, .values = IDS(FIRST, EXTRA + 1));
    store(EXTRA, left, FIRST);
    EMIT(to, FOUND, .class_id = STRING, .object = EXTRA + 1);
    EMIT(to, OBSERVE, .site = CHECKOUT_10, .field = VALUE, .object = EXTRA + 1, .value = TABLE);
    EMIT(to, STORE, .site = CHECKOUT_10, .field = right, .object = EXTRA, .value = EXTRA + 1);
    finish(0, 2);
}

static void test_agreement(void) {
    begin();
    EMIT(to, COPY, .site = GROW_237, .object = TABLE, .index = 1, .values = IDS(THIRD, FIRST));
    open_checkpoint();
    EMIT(to, CHECK_OBJECT, .object = FIRST, .mirror = ORDER, .values = IDS(SECOND));
    EMIT(to, CHECK_OBJECT, .object = SECOND, .mirror = ORDER, .values = IDS(0));
    EMIT(to, CHECK_OBJECT, .object = ORDER, .mirror = CLASS, .values = IDS(0));
    EMIT(to, CHECK_OBJECT, .object = ORDER, .mirror = CLASS, .flags = INQ_STATIC,
         .values = IDS(SECOND));
    EMIT(to, CHECK_OBJECT, .object = TABLE, .mirror = OBJECT_ARRAY, .length = 3,
         .values = IDS(0, THIRD));
    EMIT(to, CHECK_OBJECT, .object = TABLE, .mirror = OBJECT_ARRAY, .length = 3, .index = 2,
         .values = IDS(FIRST));
    close_checkpoint();
    json_t *verdict = finish(0, 0);
    g_assert_cmpint(json_count(verdict, "edges_checked"), ==, 4);
    g_assert_cmpint(json_count(verdict, "checkpoints"), ==, 1);
    assert_findings(verdict, "['agrees']");
}

static void test_wrong_field(void) {
    begin();
    collect();
    store(FIRST, NEXT, SECOND);
    collect();
    collect();
    open_checkpoint();
    EMIT(to, CHECK_OBJECT, .object = FIRST, .mirror = ORDER, .values = IDS(THIRD));
    EMIT(to, CHECK_OBJECT, .object = THIRD, .mirror = ORDER, .values = IDS(0));
    close_checkpoint();
    collect();
    json_t *verdict = finish(1, 0);
    assert_json(json_object_get(verdict, "differences"),
                "[{'object': 100, 'class': 'shop.Order', 'field': 'next',"
                "  'recorded': 'object #101', 'actual': 'shop.Order #102',"
                "  'last_store': {'method': 'shop.Shop.checkout', 'line': 20},"
                "  'collections_since': 2, 'checkpoint': 1, 'confirmed': true}]");
    assert_findings(verdict, "['mismatch']");
    assert_text(WORDS("next of shop.Order #100 differs",
                      "the JVM has shop.Order #102, and the trace object #101",
                      "store at shop.Shop.checkout:20, on thread \"main\"",
                      "Collections since then: 2", "another collector"));
}

static void test_wrong_element(void) {
    begin();
    collect();
    CHECKPOINT_OF(.object = TABLE, .mirror = OBJECT_ARRAY, .length = 3, .values = IDS(0, 0, FIRST));
    finish(2, 0);
    assert_text(WORDS("[1] of java.lang.Object[] #103 differs", "the JVM has null",
                      "at java.util.ArrayList.grow:237, called from shop.Shop.checkout:10",
                      "Collections since then: 1", "[2] of java.lang.Object[] #103 differs",
                      "The trace has no store to it"));
}

static void test_wrong_static(void) {
    begin();
    CHECKPOINT_OF(.object = ORDER, .mirror = CLASS, .flags = INQ_STATIC, .values = IDS(THIRD));
    finish(1, 0);
    assert_text(WORDS("latest of shop.Order #1 differs", "store at shop.Shop.checkout:20",
                      "Collections since then: 0"));
}

static void test_wrong_class(void) {
    begin();
    collect();
    CHECKPOINT_OF(.object = FIRST, .mirror = STRING, .values = IDS(SECOND));
    CHECKPOINT_OF(.object = SECOND, .mirror = ORDER_AGAIN);
    CHECKPOINT_OF(.object = THIRD, .mirror = EXTRA, .values = IDS(0));
    finish(3, 0);
    assert_text(WORDS("(class) of shop.Order #100 differs",
                      "the JVM has java.lang.String, and the trace shop.Order",
                      "alloc at shop.Shop.checkout:10", "Collections since then: 1",
                      "(class) of shop.Order #101 differs", "the JVM has an unknown class"));
}

static void test_wrong_length(void) {
    begin();
    collect();
    CHECKPOINT_OF(.object = TABLE, .mirror = OBJECT_ARRAY, .length = 2, .values = IDS(0, SECOND));
    CHECKPOINT_OF(.object = FIRST, .mirror = ORDER, .values = IDS(SECOND, THIRD));
    finish(2, 0);
    assert_text(WORDS("(length) of java.lang.Object[] #103 differs", "has 2, and the trace 3",
                      "alloc_array at java.util.ArrayList.grow:237", "Collections since then: 1",
                      "(length) of shop.Order #100 differs"));
}

static void test_shared_id(void) {
    begin();
    open_checkpoint();
    for (int i = 0; i < 2; i++)
        EMIT(to, CHECK_OBJECT, .object = FIRST, .mirror = ORDER, .values = IDS(SECOND));
    close_checkpoint();
    finish(1, 0);
    assert_text(WORDS("the JVM has two such objects"));
}

static void test_first_operation_excuses(void) {
    begin();
    checkpoint_with_next(THIRD);
    checkpoint_with_next(THIRD); /* the thread has not run yet */
    EMIT(to, SWITCH, .thread = WORKER);
    store(SECOND, NEXT, FIRST);
    store(THIRD, NEXT, FIRST);
    EMIT(to, SWITCH, .thread = MAIN);
    store(FIRST, NEXT, THIRD);
    assert_findings(finish(0, 2), "['agrees']");
}

static void test_copy_in_pieces_excuses(void) {
    begin();
    CHECKPOINT_OF(.object = TABLE, .mirror = OBJECT_ARRAY, .length = 3,
                  .values = IDS(FIRST, FIRST, THIRD));
    EMIT(to, COPY, .site = GROW_237, .object = TABLE, .values = IDS(FIRST));
    EMIT(to, COPY, .site = GROW_237, .object = TABLE, .index = 1, .values = IDS(FIRST, THIRD));
    finish(0, 3);
}

/* A hook that loses its object to a pause records a store again, and then the rest of its run. */
static void test_run_goes_on_after_a_correction(void) {
    enum {
        PAIR = ORDER_ARRAY + 1,
        LEFT = ELEMENT_DATA + 1,
        RIGHT
    };
    for (int is_correction = 0; is_correction < 2; is_correction++) {
        begin();
        define_class(PAIR, "Lshop/Pair;", INQ_STRONG, LEFT, "left", 0);
        EMIT(to, FIELD, .field = RIGHT, .class_id = PAIR, .name = "right",
             .descriptor = "Ljava/lang/Object;", .offset = 16);
        emit_order(to, PAIR, EXTRA);
        store(EXTRA, LEFT, FIRST);
        if (!is_correction)
            store(SECOND, NEXT, FIRST);
        CHECKPOINT_OF(.object = EXTRA, .mirror = PAIR, .values = IDS(FIRST, THIRD));
        EMIT(to, OBSERVE, .site = CHECKOUT_10, .field = LEFT, .object = EXTRA, .value = FIRST);
        store(EXTRA, RIGHT, THIRD);
        finish(!is_correction, is_correction);
    }
}

static void test_later_operation_does_not_excuse(void) {
    begin();
    checkpoint_with_next(THIRD);
    store(SECOND, NEXT, FIRST);
    store(FIRST, NEXT, THIRD);
    finish(1, 0);

    begin(); /* the same line, in a loop over one array */
    CHECKPOINT_OF(.object = TABLE, .mirror = OBJECT_ARRAY, .length = 3,
                  .values = IDS(0, SECOND, THIRD));
    for (uint32_t index = 1; index < 3; index++)
        EMIT(to, STORE_ELEMENT, .site = GROW_237, .object = TABLE, .index = index, .value = THIRD);
    finish(1, 0);

    begin(); /* first after the second checkpoint, but not after the first */
    checkpoint_with_next(THIRD);
    store(SECOND, NEXT, FIRST);
    checkpoint_with_next(THIRD);
    store(FIRST, NEXT, THIRD);
    finish(1, 1);
}

static void test_later_thread_does_not_excuse(void) {
    begin();
    checkpoint_with_next(THIRD);
    EMIT(to, SWITCH, .thread = LATECOMER);
    EMIT(to, THREAD_START, .object = SECOND);
    store(FIRST, NEXT, THIRD);
    finish(1, 0);
}

static void test_snapshot_does_not_excuse(void) {
    begin();
    checkpoint_with_next(THIRD);
    EMIT(to, SWITCH, .thread = 0);
    EMIT(to, OBSERVE, .field = NEXT, .object = FIRST, .value = THIRD);
    finish(1, 0);
}

static void test_other_value_excuses_only_in_a_race(void) {
    for (int is_raced = 0; is_raced < 2; is_raced++) {
        begin();
        checkpoint_with_next(THIRD);
        store(FIRST, NEXT, FIRST);
        EMIT(to, SWITCH, .thread = is_raced ? WORKER : MAIN);
        store(SECOND, NEXT, FIRST);
        store(FIRST, NEXT, FIRST);
        finish(!is_raced, is_raced);
    }
}

static void test_collector_clears_a_referent(void) {
    for (int by_handler = 0; by_handler < 2; by_handler++) {
        begin();
        emit_order(to, WEAK_REFERENCE, EXTRA);
        store(EXTRA, REFERENT, THIRD);
        CHECKPOINT_OF(.object = EXTRA, .mirror = WEAK_REFERENCE, .values = IDS(0));
        EMIT(to, SWITCH, .thread = HANDLER);
        store(SECOND, NEXT, FIRST);
        EMIT(to, REFERENT_CLEAR, .site = by_handler ? 0 : CHECKOUT_10, .field = REFERENT,
             .object = EXTRA);
        finish(!by_handler, by_handler);
    }
}

static void test_kept_by_vm(void) {
    begin();
    open_checkpoint();
    for (inq_object_id mirror = ORDER; mirror <= OBJECT_ARRAY; mirror++)
        EMIT(to, CHECK_OBJECT, .object = mirror, .mirror = CLASS, .values = IDS(EXTRA));
    EMIT(to, CHECK_OBJECT, .object = EXTRA, .mirror = STRING, .values = IDS(EXTRA + 1));
    EMIT(to, CHECK_OBJECT, .object = TABLE, .mirror = OBJECT_ARRAY, .flags = INQ_VM_OWNED,
         .length = 3, .values = IDS(EXTRA, SECOND, EXTRA));
    close_checkpoint();
    json_t *verdict = finish(0, 0);
    g_assert_cmpint(json_count(verdict, "vm_owned"), ==, 6);
    assert_json(json_object_get(verdict, "kept_by_vm"),
                "[{'edges': 3, 'class': 'java.lang.Class', 'field': 'name'},"
                " {'edges': 2, 'class': 'java.lang.Object[]', 'field': '(elements)'},"
                " {'edges': 1, 'class': 'java.lang.String', 'field': '(whole object)'}]");
    assert_text(WORDS("3 java.lang.Class name"));
}

static void test_vm_keeps_no_array_of_the_programs(void) {
    begin();
    EMIT(to, ALLOC_ARRAY, .class_id = ORDER_ARRAY, .object = EXTRA, .length = 1);
    CHECKPOINT_OF(.object = EXTRA, .mirror = ORDER_ARRAY, .flags = INQ_VM_OWNED, .length = 1,
                  .values = IDS(FIRST));
    finish(1, 0);
}

/* An array that merely looks like a part of one is not excused. */
static void test_backtrace_of_a_spare_error(void) {
    const inq_class_id error_class = ORDER_ARRAY + 1;
    const inq_field_id backtrace = ELEMENT_DATA + 1;
    const inq_object_id error = EXTRA + 1, parts = EXTRA + 2;
    for (int is_spare = 0; is_spare <= 1; is_spare++) {
        begin();
        define_class(error_class, "Ljava/lang/OutOfMemoryError;", INQ_STRONG, backtrace,
                     "backtrace", 0);
        EMIT(to, FOUND, .class_id = error_class, .object = error);
        EMIT(to, FOUND, .class_id = OBJECT_ARRAY, .object = parts, .length = 1);
        EMIT(to, FOUND, .class_id = OBJECT_ARRAY, .object = EXTRA, .length = 32);
        EMIT(to, OBSERVE, .field = backtrace, .object = error, .value = parts);
        EMIT(to, OBSERVE_ELEMENTS, .object = parts, .values = IDS(is_spare ? EXTRA : 0));
        open_checkpoint();
        EMIT(to, CHECK_OBJECT, .object = EXTRA, .mirror = OBJECT_ARRAY, .length = 32,
             .values = IDS(ORDER, FIRST));
        EMIT(to, CHECK_OBJECT, .object = parts, .mirror = OBJECT_ARRAY, .length = 1,
             .values = IDS(is_spare ? EXTRA : 0));
        EMIT(to, CHECK_OBJECT, .object = error, .values = IDS(parts));
        close_checkpoint();
        g_assert_cmpint(json_count(finish(2 - is_spare, 0), "vm_owned"), ==, is_spare);
    }
}

static void test_unseen_object(void) {
    const inq_object_id mirrors[] = {ORDER, ORDER_ARRAY, ARRAY_LIST, EXTRA + 1};
    for (size_t i = 0; i < G_N_ELEMENTS(mirrors); i++) {
        begin();
        CHECKPOINT_OF(.object = EXTRA, .mirror = mirrors[i], .values = IDS(FIRST));
        EMIT(to, FOUND, .class_id = ORDER, .object = EXTRA);
        g_assert_cmpint(json_count(finish(1, 0), "vm_owned"), ==, 0);
        assert_text(WORDS("the JVM has this object, and the trace no such object"));
    }
}

static void test_unseen_class(void) {
    for (int is_loading = 0; is_loading < 2; is_loading++) {
        begin();
        CHECKPOINT_OF(.object = EXTRA, .mirror = CLASS, .flags = INQ_STATIC, .values = IDS(FIRST));
        EMIT(to, FOUND, .class_id = CLASS, .object = EXTRA);
        if (is_loading)
            EMIT(to, CLASS_LOAD, .class_id = ORDER_AGAIN, .object = EXTRA);
        finish(!is_loading, is_loading);
    }
}

/* An inner class's constructor sets this$0, and may do much before it calls Object's. */
static void test_object_under_construction(void) {
    for (int is_latecomer = 0; is_latecomer < 2; is_latecomer++) {
        begin();
        CHECKPOINT_OF(.object = EXTRA, .mirror = ORDER, .values = IDS(FIRST));
        store(SECOND, NEXT, FIRST);
        if (is_latecomer) {
            EMIT(to, SWITCH, .thread = LATECOMER);
            EMIT(to, THREAD_START, .object = SECOND);
        }
        emit_order(to, ORDER, EXTRA);
        finish(is_latecomer, !is_latecomer);
    }
}

static void test_misordered(void) {
    begin();
    store(THIRD, NEXT, EXTRA);
    EMIT(to, ROOT, .root_kind = INQ_ROOT_STACK, .object = EXTRA);
    emit_order(to, ORDER, EXTRA);
    emit_order(to, ORDER, THIRD);
    checkpoint_with_next(SECOND);
    assert_findings(finish(3, 0), "['misordered']");
    assert_text(WORDS("The first is event 24."));
}

static void test_misplaced(void) {
    begin();
    store(FIRST, VALUE, THIRD);
    store(ORDER_AGAIN, LATEST, THIRD);
    EMIT(to, STORE_ELEMENT, .object = FIRST, .value = THIRD);
    EMIT(to, COPY, .object = TABLE, .index = 2, .values = IDS(THIRD, THIRD));
    checkpoint_with_next(SECOND);
    CHECKPOINT_OF(.object = TABLE, .mirror = OBJECT_ARRAY, .length = 3,
                  .values = IDS(0, SECOND, 0));
    assert_findings(finish(4, 0), "['misplaced']");
}

static void void_checkpoint(void) {
    open_checkpoint();
    EMIT(to, CHECK_OBJECT, .object = FIRST, .mirror = ORDER, .values = IDS(FIRST));
    EMIT(to, GAP, .gap = INQ_GAP_SNAPSHOT, .text = "a checkpoint is void");
    close_checkpoint();
}

static void test_void_checkpoint(void) {
    begin();
    checkpoint_with_next(THIRD);
    EMIT(to, GAP, .gap = INQ_GAP_SNAPSHOT, .text = "a snapshot was skipped");
    void_checkpoint();
    checkpoint_with_next(SECOND);
    json_t *verdict = finish(1, 0);
    g_assert_cmpint(json_count(verdict, "checkpoints"), ==, 2);
    g_assert_cmpint(json_count(verdict, "void_checkpoints"), ==, 1);
    g_assert_cmpint(json_count(verdict, "edges_checked"), ==, 2);
    assert_text(WORDS("the JVM has object #102", "Checkpoints left out: 1"));
}

static void assert_nothing_to_check(void) {
    outcome result = run_inquest("verify", path);
    assert_status(result, 2);
    assert_contains(result.err, "no usable checkpoint");
    g_assert_cmpstr(result.out, ==, "");
}

static void test_nothing_to_check(void) {
    begin();
    end_trace(to);
    assert_nothing_to_check();

    begin();
    void_checkpoint();
    end_trace(to);
    assert_nothing_to_check();

    begin();
    open_checkpoint();
    close_checkpoint();
    end_trace(to);
    assert_nothing_to_check();

    begin();
    open_checkpoint();
    EMIT(to, CHECK_OBJECT, .object = FIRST, .mirror = ORDER, .values = IDS(THIRD));
    cut_off_at(5 * second);
    assert_nothing_to_check();
}

static void test_cut_off(void) {
    begin();
    checkpoint_with_next(SECOND);
    cut_off_at(1);
    assert_findings(verify(0), "['incomplete_trace', 'agrees']");

    begin();
    checkpoint_with_next(THIRD);
    cut_off_at(second);
    assert_findings(verify(1), "['mismatch', 'incomplete_trace']");
}

/* A corrupt heap may crash the JVM at once, and the difference is then the evidence. */
static void test_cut_off_too_soon_to_tell(void) {
    begin();
    EMIT(to, TIME, .nanos = 2 * second);
    checkpoint_with_next(THIRD);
    checkpoint_with_next(THIRD);
    cut_off_at(3 * second - 1);
    json_t *verdict = verify(0);
    g_assert_cmpint(json_count(verdict, "unconfirmed"), ==, 2);
    assert_findings(verdict, "['unconfirmed', 'unconfirmed', 'incomplete_trace']");
    assert_text(WORDS("next of shop.Order #100 differs", "ends too soon"));

    begin(); /* no later record could excuse this */
    CHECKPOINT_OF(.object = FIRST, .mirror = STRING, .values = IDS(SECOND));
    cut_off_at(1);
    assert_findings(verify(1), "['mismatch', 'incomplete_trace']");
}

static void test_damaged(void) {
    begin();
    trace_writer_flush(to);
    off_t sound = (off_t)trace_writer_size(to);
    checkpoint_with_next(SECOND);
    trace_writer_flush(to);
    off_t flaw = (sound + (off_t)trace_writer_size(to)) / 2;
    end_trace(to);
    int fd = open(path, O_WRONLY | O_CLOEXEC);
    g_assert_cmpint(pwrite(fd, "flaw", 4, flaw), ==, 4);
    close(fd);
    assert_findings(verify(2), "['damaged_trace']");
    assert_status(run_inquest("verify", scratch_file("notes.inq", "not a trace")), 2);
}

/* `holder` has FIRST in a local, and the JVM says that `reported` has `value` there. */
static void check_local(inq_thread_id holder, inq_thread_id reported, inq_object_id value,
                        int mismatches) {
    begin();
    EMIT(to, THREAD, .subject = HANDLER, .name = "handler");
    EMIT(to, THREAD, .subject = LATECOMER, .name = "latecomer", .flags = INQ_VIRTUAL);
    EMIT(to, SWITCH, .thread = holder);
    EMIT(to, ENTER, .site = CHECKOUT_10);
    EMIT(to, LOCAL, .site = CHECKOUT_10, .index = 1, .value = FIRST);
    open_checkpoint();
    EMIT(to, CHECK_OBJECT, .object = FIRST, .mirror = ORDER, .values = IDS(SECOND));
    EMIT(to, CHECK_LOCAL, .subject = reported, .site = CHECKOUT_20, .index = 1, .value = value);
    close_checkpoint();
    g_assert_cmpint(json_count(finish(mismatches, 0), "locals_checked"), ==, 1);
}

static void test_carrier_shows_a_virtual_threads_frame(void) {
    check_local(WORKER, MAIN, FIRST, 0);
    check_local(WORKER, MAIN, SECOND, 1);
    check_local(HANDLER, MAIN, FIRST, 1);
    check_local(WORKER, LATECOMER, FIRST, 1);
}

static void test_next_local_excuses_each_checkpoint(void) {
    for (inq_object_id earlier = FIRST; earlier <= SECOND; earlier++) {
        begin();
        EMIT(to, ENTER, .site = CHECKOUT_10);
        for (int is_later = 0; is_later < 2; is_later++) {
            open_checkpoint();
            EMIT(to, CHECK_OBJECT, .object = FIRST, .mirror = ORDER, .values = IDS(SECOND));
            EMIT(to, CHECK_LOCAL, .subject = MAIN, .site = CHECKOUT_10, .index = 1,
                 .value = is_later ? FIRST : earlier);
            close_checkpoint();
        }
        EMIT(to, LOCAL, .site = CHECKOUT_10, .index = 1, .value = FIRST);
        finish(earlier != FIRST, 1 + (earlier == FIRST));
    }
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/verify/agreement", test_agreement);
    g_test_add_func("/verify/wrong/field", test_wrong_field);
    g_test_add_func("/verify/wrong/element", test_wrong_element);
    g_test_add_func("/verify/wrong/static", test_wrong_static);
    g_test_add_func("/verify/wrong/class", test_wrong_class);
    g_test_add_func("/verify/wrong/length", test_wrong_length);
    g_test_add_func("/verify/wrong/shared-id", test_shared_id);
    g_test_add_func("/verify/wrong/unseen-object", test_unseen_object);
    g_test_add_func("/verify/wrong/unseen-class", test_unseen_class);
    g_test_add_func("/verify/wrong/misordered", test_misordered);
    g_test_add_func("/verify/wrong/misplaced", test_misplaced);
    g_test_add_func("/verify/excuses/first-operation", test_first_operation_excuses);
    g_test_add_func("/verify/excuses/copy-in-pieces", test_copy_in_pieces_excuses);
    g_test_add_func("/verify/excuses/corrected-run", test_run_goes_on_after_a_correction);
    g_test_add_func("/verify/excuses/next-local", test_next_local_excuses_each_checkpoint);
    g_test_add_func("/verify/excuses/later-operation", test_later_operation_does_not_excuse);
    g_test_add_func("/verify/excuses/later-thread", test_later_thread_does_not_excuse);
    g_test_add_func("/verify/excuses/snapshot", test_snapshot_does_not_excuse);
    g_test_add_func("/verify/excuses/other-value", test_other_value_excuses_only_in_a_race);
    g_test_add_func("/verify/excuses/collector", test_collector_clears_a_referent);
    g_test_add_func("/verify/excuses/construction", test_object_under_construction);
    g_test_add_func("/verify/excuses/carrier", test_carrier_shows_a_virtual_threads_frame);
    g_test_add_func("/verify/kept-by-vm/listed", test_kept_by_vm);
    g_test_add_func("/verify/kept-by-vm/backtrace", test_backtrace_of_a_spare_error);
    g_test_add_func("/verify/kept-by-vm/programs-array", test_vm_keeps_no_array_of_the_programs);
    g_test_add_func("/verify/void-checkpoint", test_void_checkpoint);
    g_test_add_func("/verify/nothing-to-check", test_nothing_to_check);
    g_test_add_func("/verify/cut-off/judged", test_cut_off);
    g_test_add_func("/verify/cut-off/too-soon", test_cut_off_too_soon_to_tell);
    g_test_add_func("/verify/found-within-run", test_found_within_run);
    g_test_add_func("/verify/damaged", test_damaged);
    return g_test_run();
}
