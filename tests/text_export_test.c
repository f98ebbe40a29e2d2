#include "handmade_trace.h"

#define CHECKOUT_IN_MAIN "T:main, M:shop/Shop.checkout ()V\n"
#define FOUND_IN_MAIN "T:main, M:VM.<found> ()V\n"

/* clang-format off */
enum { PRICED = OBJECT_ARRAY + 1, RUSH_ORDER, INTS, TABLE };
enum { FREE = NEXT + 1, HIDING_NEXT, FEE };
/* clang-format on */

typedef struct story {
    const char *path;
    trace_writer *to;
} story;

static story begin_story(void) {
    const char *path = scratch_path("app.inq");
    trace_writer *to = begin_trace(path);
    EMIT(to, CLASS, .class_id = PRICED, .descriptor = "Lshop/Priced;");
    EMIT(to, CLASS, .class_id = RUSH_ORDER, .super_id = ORDER, .descriptor = "Lshop/Rush;",
         .size = 32);
    EMIT(to, INTERFACE, .class_id = RUSH_ORDER, .super_id = PRICED);
    EMIT(to, CLASS, .class_id = INTS, .descriptor = "[I", .size = 16, .element_size = 4);
    EMIT(to, CLASS, .class_id = TABLE, .descriptor = "[[I", .size = 16, .element_size = 4);
    EMIT(to, FIELD, .field = FREE, .class_id = PRICED, .name = "FREE", .descriptor = "[I",
         .flags = INQ_STATIC);
    EMIT(to, FIELD, .field = HIDING_NEXT, .class_id = RUSH_ORDER, .name = "next",
         .descriptor = "Lshop/Rush;");
    EMIT(to, FIELD, .field = FEE, .class_id = RUSH_ORDER, .name = "fee", .descriptor = "J");
    return (story){path, to};
}

/* With ids cut to their last two digits. */
static const char *exported(story told, const char *format) {
    end_trace(told.to);
    outcome result = run_inquest("export", told.path, "--to", format);
    assert_status(result, 0);
    g_autoptr(GString) text = g_string_new(result.out);
    g_string_replace(text, "0x00000000000000", "@", 0);
    return text_of("%s", text->str);
}

static void emit_array(trace_writer *to, inq_class_id class_id, inq_object_id id, uint32_t length) {
    EMIT(to, ALLOC_ARRAY, .site = CHECKOUT_10, .class_id = class_id, .object = id,
         .length = length);
}

static void test_heap(void) {
    story s = begin_story();
    EMIT(s.to, FOUND, .class_id = OBJECT_ARRAY, .object = 1, .length = 3, .size = 32);
    emit_order(s.to, RUSH_ORDER, 0xab);
    EMIT(s.to, OBSERVE_ELEMENTS, .object = 1, .values = {(inq_object_id[]){0, 0xab}, 2});
    EMIT(s.to, COPY, .site = CHECKOUT_10, .object = 1, .index = 1,
         .values = {(inq_object_id[]){0, 1}, 2});
    EMIT(s.to, STORE, .site = CHECKOUT_20, .field = HIDING_NEXT, .object = 0xab, .value = 0xab);
    EMIT(s.to, REFERENT_CLEAR, .field = NEXT, .object = 0xab);
    EMIT(s.to, STORE, .field = FREE, .object = 9, .value = 1);
    g_assert_cmpstr(
        exported(s, "text"), ==,
        "New H:@01, S:4, C:[Ljava/lang/Object;, D:3, " FOUND_IN_MAIN
        "New H:@ab, S:4, C:shop/Rush, " CHECKOUT_IN_MAIN
        "PutA H1:@01, C1:[Ljava/lang/Object;, H2:@ab, C2:shop/Rush, O:1, " FOUND_IN_MAIN
        "PutA H1:@01, C1:[Ljava/lang/Object;, H2:@00, C2:NULL, O:1, " CHECKOUT_IN_MAIN
        "PutA H1:@01, C1:[Ljava/lang/Object;, H2:@01, C2:[Ljava/lang/Object;, "
        "O:2, " CHECKOUT_IN_MAIN
        "Put H1:@ab, C1:shop/Rush, IS:false, H2:@ab, C2:shop/Rush, F:next, " CHECKOUT_IN_MAIN
        "Put H1:@ab, C1:shop/Rush, IS:false, H2:@00, C2:NULL, F:super.next, " FOUND_IN_MAIN
        "Put H1:@09, C1:shop/Priced, IS:true, H2:@01, C2:[Ljava/lang/Object;, F:FREE, T:main, "
        "M:VM.<unknown> ()V\n");
}

static const char *exported_table(uint32_t second_length) {
    story s = begin_story();
    emit_array(s.to, TABLE, 1, 2);
    emit_array(s.to, INTS, 2, 10);
    emit_array(s.to, INTS, 3, second_length);
    EMIT(s.to, OBSERVE_ELEMENTS, .site = CHECKOUT_10, .object = 1,
         .values = {(inq_object_id[]){2, 3}, 2});
    return exported(s, "text");
}

static void test_nested_arrays(void) {
    g_assert_cmpstr(exported_table(10), ==,
                    "NewM C:[[I, D:2 10 , " CHECKOUT_IN_MAIN "NewL H:@01, C:[[I, R:2, S:2, T:main\n"
                    "NewL H:@02, C:[I, R:1, S:10, T:main\n"
                    "PutA H1:@01, C1:[[I, H2:@02, C2:[I, O:0, " CHECKOUT_IN_MAIN
                    "NewL H:@03, C:[I, R:1, S:10, T:main\n"
                    "PutA H1:@01, C1:[[I, H2:@03, C2:[I, O:1, " CHECKOUT_IN_MAIN);
    g_assert_cmpstr(exported_table(9), ==,
                    "New H:@01, S:3, C:[[I, D:2, " CHECKOUT_IN_MAIN
                    "New H:@02, S:7, C:[I, D:10, " CHECKOUT_IN_MAIN
                    "PutA H1:@01, C1:[[I, H2:@02, C2:[I, O:0, " FOUND_IN_MAIN
                    "New H:@03, S:7, C:[I, D:9, " CHECKOUT_IN_MAIN
                    "PutA H1:@01, C1:[[I, H2:@03, C2:[I, O:1, " FOUND_IN_MAIN);
}

static void test_frames(void) {
    story s = begin_story();
    emit_order(s.to, ORDER, 1);
    emit_order(s.to, RUSH_ORDER, 2);
    EMIT(s.to, ENTER, .site = CHECKOUT_10);
    EMIT(s.to, PARAMETER, .site = CHECKOUT_10, .index = 0, .value = 1);
    EMIT(s.to, LOCAL, .site = CHECKOUT_10, .index = 1, .value = 1);
    EMIT(s.to, LOCAL, .site = CHECKOUT_20, .index = 1, .value = 2);
    EMIT(s.to, LOCAL, .site = CHECKOUT_20, .index = 2, .value = 0);
    EMIT(s.to, RETURN, .site = CHECKOUT_20, .value = 2);
    g_assert_cmpstr(strstr(exported(s, "text"), "Add"), ==,
                    "Add PR H:@01, C:shop/Order, " CHECKOUT_IN_MAIN
                    "Add LR H:@01, C:shop/Order, T:main, R: NULL, M:shop/Shop.checkout ()V\n"
                    "Add LR H:@02, C:shop/Rush, T:main, R:@01, M:shop/Shop.checkout ()V\n"
                    "Return H:@02, C:shop/Rush, T:main\n"
                    "Del LR H:@02, C:shop/Rush, " CHECKOUT_IN_MAIN
                    "Del LR H:@01, C:shop/Order, " CHECKOUT_IN_MAIN);
}

static void test_roots(void) {
    story s = begin_story();
    emit_order(s.to, ORDER, 1);
    EMIT(s.to, ROOT_ADD, .root_kind = INQ_ROOT_CLASS_LOADER, .object = 1, .loader = 7);
    EMIT(s.to, ROOT_ADD, .root_kind = INQ_ROOT_JNI_GLOBAL, .object = 1);
    EMIT(s.to, ROOT_ADD, .root_kind = INQ_ROOT_JNI_GLOBAL, .object = 1);
    EMIT(s.to, ROOT_DELETE, .root_kind = INQ_ROOT_JNI_GLOBAL, .object = 1);
    EMIT(s.to, ROOT_DELETE, .root_kind = INQ_ROOT_CLASS_LOADER, .object = 1, .loader = 7);
    g_assert_cmpstr(strstr(exported(s, "text"), "Add"), ==,
                    "Add Class root H:@01, D:@07, S:3, C:shop/Order\n"
                    "Add Set root H:@01 Set:JNI Global Size:3 C:shop/Order, A:0x00007f0000000000\n"
                    "Add Set root H:@01 Set:JNI Global Size:3 C:shop/Order, A:0x00007f0000000008\n"
                    "Del Set root H:@01 Set:JNI Global A:0x00007f0000000008\n"
                    "Del Class root H:@01, D:@07;\n");
}

static void test_thread_names(void) {
    story s = begin_story();
    const char *const names[] = {"", "pool", "pool", "a\nNew H:"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        EMIT(s.to, THREAD, .subject = 40 + i, .name = names[i]);
        EMIT(s.to, SWITCH, .thread = 40 + i);
        EMIT(s.to, RETURN, .value = 1);
    }
    g_assert_cmpstr(exported(s, "text"), ==,
                    "Return H:@01, C:?, T:#40\nReturn H:@01, C:?, T:pool\n"
                    "Return H:@01, C:?, T:pool#42\nReturn H:@01, C:?, T:a\\x0aNew H:\n");
}

static void test_classes(void) {
    g_assert_cmpstr(exported(begin_story(), "classes"), ==,
                    "Class shop/Order{\n     Lshop/Order; next;\n}\n"
                    "Class shop/Order{\n}\n"
                    "Class shop/Priced{\n    static [I FREE;\n}\n"
                    "Class shop/Rush{\n     Lshop/Rush; next;\n     J fee;\n    static [I FREE;\n"
                    "     Lshop/Order; super.next;\n}\n");
}

static void test_full_disk(void) {
    story s = begin_story();
    emit_order(s.to, ORDER, 1);
    end_trace(s.to);
    for (words format = WORDS("text", "classes"); *format; format++) {
        outcome result = run_inquest("export", s.path, "--to", *format, "-o", "/dev/full");
        assert_status(result, 2);
        assert_contains(result.err, "No space left");
    }
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/text-export/heap", test_heap);
    g_test_add_func("/text-export/nested-arrays", test_nested_arrays);
    g_test_add_func("/text-export/frames", test_frames);
    g_test_add_func("/text-export/roots", test_roots);
    g_test_add_func("/text-export/thread-names", test_thread_names);
    g_test_add_func("/text-export/classes", test_classes);
    g_test_add_func("/text-export/full-disk", test_full_disk);
    return g_test_run();
}
