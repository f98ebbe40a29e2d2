/* `inquest bisect build` on real compilers: what it finds, and under which builds. */
#include "bisect_project.h"
#include "support/projects.h"

#include <string.h>

#define RISCV "--cc", "riscv64-linux-gnu-gcc", "--good=-O0", "--bad=-O2"

static void expect_the_miscompile(const json_t *report, const char *file) {
    EXPECT_MEMBERS(report, text_of("files=%s", file), "functions=update_ref",
                   "cause=likely_compiler_bug");
    g_assert_true(g_str_has_prefix(member_text(report, "cures"), "-fno-tree-ter\n"));
    EXPECT_MEMBERS(report, "cures~-fno-delete-null-pointer-checks", "cures~-fno-inline");
    EXPECT_MEMBERS(culprit_of(report), "confirmed=yes");
    EXPECT_MEMBERS(finding_of_kind(report, "likely_compiler_bug"), "evidence~UBSan reports nothing",
                   "evidence~`inquest lint` suspects");
    g_assert_true(g_regex_match_simple("^- +\\w+ +sext\\.w", member_text(report, "instructions"),
                                       G_REGEX_MULTILINE, 0));
}

static json_t *search_the_example(const char **project) {
    *project = new_project(NULL);
    assert_status(run_in(*project, "cp '" SOURCE_DIR "'/examples/riscv-cas/*.[ch] ."), 0);
    return bisect_build(*project, 0, RISCV, "--build", "$CC -static main.c update.c -o a", "--test",
                        "qemu-riscv64 ./a", "-o", "report");
}

static void test_miscompile(void) {
    if (!require_programs(WORDS("riscv64-linux-gnu-gcc", "qemu-riscv64")))
        return;
    const char *project = NULL;
    json_t *report = search_the_example(&project);
    expect_the_miscompile(report, "update.c");
    EXPECT_MEMBERS(report, "bug_report.good_command~-O2 -fno-tree-ter update.i");

    const char *again =
        "cd report && cp update.good.s was && sh update.commands.txt && cmp was update.good.s";
    assert_status(run_in(project, again), 0);
    assert_status(run_in(project, "cd report && ./update.sh"), 0);
    /* Without the compare-and-swap, nothing is miscompiled. */
    assert_status(run_in(project,
                         "cd report && sed -i 's/__atomic_compare_exchange_n(.*/(0,/' update.i"
                         " && ./update.sh"),
                  1);
}

static void test_cvise(void) {
    if (!require_programs(WORDS("riscv64-linux-gnu-gcc", "qemu-riscv64", "cvise")))
        return;
    const char *project = NULL;
    search_the_example(&project);
    const char *file = text_of("%s/report/update.i", project);
    size_t before = strlen(file_text(file));
    assert_status(
        run_in(project, "cd report && echo '{\"first\": [], \"last\": [], \"main\": ["
                        "{\"pass\": \"blank\"}, {\"pass\": \"lines\", \"arg\": \"0\"}]}' > few.json"
                        " && cvise --pass-group-file few.json --n 2 update.sh update.i"),
        0);
    g_assert_cmpuint(strlen(file_text(file)), <, before / 5);
    assert_contains(file_text(file), "__atomic_compare_exchange_n");
    assert_status(run_in(project, "cd report && ./update.sh"), 0);
}

static void test_hundred_files(void) {
    if (!require_programs(WORDS("riscv64-linux-gnu-gcc", "qemu-riscv64")))
        return;
    const char *project = new_project(NULL);
    write_cas_project(project, 100, 61);
    json_t *report =
        bisect_build(project, 0, RISCV, "--build", "make -j2", "--test", "qemu-riscv64 ./app");
    expect_the_miscompile(report, "src/module61.c");
    EXPECT_MEMBERS(report, "sources=100");
}

#define MAIN_OF(declaration, condition)                                                            \
    "main.c", declaration "\nint main(int count, char **all) { return !(" condition "); }\n"

/* The overflow is in a static function, among others that share its static variable. */
static const char *overflow_project(void) {
    return new_project(
        WORDS(MAIN_OF("int wraps(int), calls(void);", "wraps(2147483646 + count) && calls() == 1"),
              "sum.c",
              "static int called;\n"
              "__attribute__((noinline)) static int overflows(int x) {\n"
              "    called++;\n"
              "    return x + 1 < x;\n"
              "}\n"
              "int calls(void) { return called; }\n"
              "int wraps(int x) { return overflows(x) != 0; }\n"));
}

static void test_undefined_behaviour(gconstpointer compiler) {
    if (!require_programs(WORDS(compiler)))
        return;
    json_t *report = bisect_build(overflow_project(), 0, "--cc", compiler, "--good=-O2 -fwrapv",
                                  "--bad=-O2", "--build", "$CC main.c sum.c", "--test", "./a.out");
    EXPECT_MEMBERS(report, "files=sum.c", "cures~-fwrapv", "cause=undefined_behaviour");
    EXPECT_MEMBERS(finding_of_kind(report, "undefined_behaviour"), "file=sum.c", "line=4");
}

/* This target has no libubsan. */
static void test_undefined_behaviour_without_a_runtime(void) {
    if (!require_programs(WORDS("riscv64-linux-gnu-gcc", "qemu-riscv64")))
        return;
    json_t *report = bisect_build(overflow_project(), 0, "--cc", "riscv64-linux-gnu-gcc",
                                  "--good=-O2 -fwrapv", "--bad=-O2", "--build",
                                  "$CC -static main.c sum.c", "--test", "qemu-riscv64 ./a.out");
    EXPECT_MEMBERS(report, "files=sum.c", "functions=overflows", "cause=undefined_behaviour");
    EXPECT_MEMBERS(finding_of_kind(report, "undefined_behaviour"), "file=sum.c", "line=4");
}

/* At -O1, GCC removes UBSan's check along with the loop. */
static void test_overflow_in_a_loop(void) {
    const char *project = new_project(
        WORDS(MAIN_OF("int stops(int);", "stops(count)"), "loop.c",
              "int stops(int count) {\n    int big = 0x7fffffff - (count < 0), n = 0;\n"
              "    while (big > 0 && n < 9) { big += big; n++; }\n    return n <= 5;\n}\n"));
    json_t *report = bisect_build(project, 0, "--cc", "gcc", "--good=-O0", "--bad=-O2", "--build",
                                  "$CC main.c loop.c", "--test", "./a.out");
    EXPECT_MEMBERS(finding_of_kind(report, "undefined_behaviour"), "file=loop.c", "line=3",
                   "advice~-fwrapv is the safest");
}

static void test_memory_error(void) {
    const char *project =
        new_project(WORDS(MAIN_OF("int kept(int);", "kept(count) == 7"), "keep.c",
                          "__attribute__((noinline)) int read_at(int *at) { return *at; }\n"
                          "int kept(int count) {\n    int *at;\n"
                          "    { int near[8]; near[count] = 7; at = near + count; }\n"
                          "    return read_at(at);\n}\n"));
    json_t *report = bisect_build(project, 0, "--cc", "gcc", "--good=-O0", "--bad=-O2", "--build",
                                  "$CC main.c keep.c", "--test", "./a.out");
    EXPECT_MEMBERS(report, "files=keep.c", "functions=kept", "cause=undefined_behaviour");
    EXPECT_MEMBERS(finding_of_kind(report, "undefined_behaviour"), "file=keep.c",
                   "evidence~stack-use-after-scope");
}

#define PUN "int pun(int *whole, float *real) { *whole = 1; *real = 0; return *whole; }\n"

static void test_aliasing(void) {
    const char *project = new_project(WORDS(
        MAIN_OF("int pun(int *, float *);", "pun(&count, (float *)&count) == 0"), "pun.c", PUN));
    json_t *report = bisect_build(project, 0, "--cc", "gcc", "--good=-O1", "--bad=-O2", "--build",
                                  "$CC main.c pun.c", "--test", "./a.out");
    EXPECT_MEMBERS(report, "files=pun.c", "functions=pun", "cures~-fno-strict-aliasing",
                   "cause=likely_undefined_behaviour");
}

/* No sanitizer sees any of these, and none is the compiler's fault. */
static void test_compiler_is_not_accused(void) {
    static const char *const faults[][2] = {
        {"int f(int *restrict a, int *restrict b) { *a = 1; *b = 2; return *a == 2; }", "unknown"},
        {"#include <setjmp.h>\njmp_buf back;\n"
         "int f(int *a, int *b) { int n = *a; if (setjmp(back)) return n == 2;"
         " n++; longjmp(back, 1); }",
         "unknown"},
        {"int f(int *a, int *b) { int unset; if (*a > 5) unset = 42; return unset != 42; }",
         "likely_undefined_behaviour"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(faults); i++) {
        const char *project = new_project(
            WORDS(MAIN_OF("int f(int *, int *);", "f(&count, &count)"), "f.c", faults[i][0]));
        json_t *report = bisect_build(project, 0, "--cc", "gcc", "--good=-O0", "--bad=-O2",
                                      "--build", "$CC main.c f.c", "--test", "./a.out");
        EXPECT_MEMBERS(report, "functions=f", text_of("cause=%s", faults[i][1]));
    }
}

static void test_floating_point(void) {
    const char *project = new_project(
        WORDS(MAIN_OF("int is_nan(double); double atof(const char *);", "is_nan(atof(\"nan\"))"),
              "nan.c", "int is_nan(double x) { return x != x; }\n"));
    json_t *report = bisect_build(project, 0, "--cc", "gcc", "--good=-O2", "--bad=-O2 -ffast-math",
                                  "--build", "$CC main.c nan.c", "--test", "./a.out");
    EXPECT_MEMBERS(report, "files=nan.c", "functions=is_nan", "cures~-fno-fast-math",
                   "cause=floating_point");
}

/* Either flag leaves one of the two assumptions in place. */
static void test_two_flags_together(void) {
    const char *project = new_project(WORDS(
        MAIN_OF("int both(int *, float *, int);", "both(&count, (float *)&count, 2147483647)"),
        "both.c",
        "static " PUN "int both(int *a, float *b, int x) { return !pun(a, b) & (x + 1 < x); }\n"));
    json_t *report = bisect_build(project, 0, "--cc", "clang", "--good=-O0", "--bad=-O2", "--build",
                                  "$CC main.c both.c", "--test", "./a.out", "--no-sanitizers");
    EXPECT_MEMBERS(report, "files=both.c", "cures=-fno-strict-aliasing -fwrapv");
}

static void test_link_time_optimisation(void) {
    const char *project = new_project(
        WORDS(MAIN_OF("int pun(int *, float *);", "pun(&count, (float *)&count) == 0"), "store.c",
              "void store(float *real) { *real = 0; }\n", "pun.c",
              "void store(float *);\n__attribute__((noipa))\n"
              "int pun(int *whole, float *real) { *whole = 1; store(real); return *whole; }\n"));
    json_t *report =
        bisect_build(project, 0, "--cc", "gcc", "--good=-O2", "--bad=-O2 -flto", "--build",
                     "$CC -c *.c && $CC *.o", "--test", "./a.out", "--no-sanitizers");
    EXPECT_MEMBERS(report, "files=pun.c\nstore.c", "functions=pun", "cures~-fno-lto",
                   "cures~-fno-strict-aliasing");
}

static void test_two_compilers(void) {
    const char *project =
        new_project(WORDS(MAIN_OF("int order(void);", "order() < 0"), "order.c",
                          "static int ticks;\nint tick(void) { return ++ticks; }\n"
                          "int less(int a, int b) { return a - b; }\n"
                          "int order(void) { return less(tick(), tick()); }\n"));
    json_t *report = bisect_build(project, 0, "--good-cc", "clang", "--bad-cc", "gcc", "--build",
                                  "$CC main.c order.c", "--test", "./a.out");
    EXPECT_MEMBERS(report, "files=order.c", "functions=order", "cures=", "cause=different_meaning");
}

/* Constructors, exceptions, templates and a jump table must all survive the swap. */
static void test_cxx(gconstpointer compiler) {
    const char *project = new_project(WORDS(
        "main.cpp", "int run(int);\nint main(int count, char **) { return run(count) != 42; }\n",
        "shapes.cpp",
        "#include <stdexcept>\n#include <vector>\n"
        "static int made;\nstatic struct Once { Once() { made++; } } once;\n"
        "namespace shapes { struct Box { int side; bool grows() const; }; }\n"
        "__attribute__((noinline)) bool shapes::Box::grows() const { return side + 1 > side; }\n"
        "__attribute__((noinline)) static int pick(int n, std::vector<int> &all) {\n"
        "    switch (n) { case 0: all.clear(); break; case 1: all.push_back(40); break;\n"
        "    case 2: all.resize(9); break; case 3: return 7; case 4: all.pop_back(); }\n"
        "    throw std::runtime_error(\".L1\");\n}\n"
        "int run(int n) {\n    std::vector<int> all;\n"
        "    try { pick(n, all); } catch (const std::exception &e) { all[0] += e.what()[2] == '1'; "
        "}\n"
        "    return all[0] + made + shapes::Box{2147483646 + n}.grows();\n}\n"));
    json_t *report = bisect_build(project, 0, "--cc", compiler, "--good=-O1 -fwrapv", "--bad=-O2",
                                  "--build", "$CXX -fPIC main.cpp shapes.cpp", "--test", "./a.out");
    EXPECT_MEMBERS(report, "files=shapes.cpp", "functions~shapes::Box::grows() const",
                   "cause~undefined_behaviour", "bug_report.preprocessed~shapes.ii");
    EXPECT_MEMBERS(culprit_of(report), "confirmed=yes");
}

/* The plant is a loop that ends only if its counter overflows. The tree is built already, and its
 * makefile sets CC and names its objects *.sho. */
static void test_planted_in_bzip2(void) {
    const char *sources = g_getenv("INQUEST_BZIP2_SOURCES");
    if (!sources) {
        g_test_skip("INQUEST_BZIP2_SOURCES is not set");
        return;
    }
    const char *project = new_project(NULL);
    assert_status(run_command("cp", "-rT", sources, project), 0);
    g_autoptr(GString) text = g_string_new(file_text(text_of("%s/huffman.c", project)));
    const char *plant = "   { Int32 scaled = freq[0] | 1; while (scaled > 0) { scaled += scaled;"
                        " if (++nHeap > 40) { maxLen--; freq[0] = 900000; break; } } }\n";
    const char *before = "   for (i = 0; i < alphaSize; i++)\n      weight[i+1]";
    g_assert_cmpuint(
        g_string_replace(text, before, text_of("   nHeap = 0;\n%s%s", plant, before), 1), ==, 1);
    write_project_file(project, "huffman.c", text->str);
    unsigned line = 1;
    for (const char *at = text->str; at < strstr(text->str, plant); at++)
        line += *at == '\n';

    assert_status(run_in(project, "make -j2 bzip2"), 0);
    json_t *report = bisect_build(project, 0, "--cc", "gcc", "--good=-O0", "--bad=-O2", "--build",
                                  "make -j2 CC=\"$CC\" bzip2", "--test",
                                  "LD_LIBRARY_PATH=. ./bzip2 -1 < sample1.ref | cmp - sample1.bz2");
    EXPECT_MEMBERS(report, "files=huffman.c", "functions=BZ2_hbMakeCodeLengths", "cures~-fwrapv",
                   "cause=undefined_behaviour");
    EXPECT_MEMBERS(finding_of_kind(report, "undefined_behaviour"), "file=huffman.c",
                   text_of("line=%u", line));
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/bisect-build/miscompile", test_miscompile);
    g_test_add_data_func("/bisect-build/overflow/gcc", "gcc", test_undefined_behaviour);
    if (g_test_slow()) {
        g_test_add_data_func("/bisect-build/overflow/clang", "clang", test_undefined_behaviour);
        g_test_add_func("/bisect-build/hundred-files", test_hundred_files);
        g_test_add_func("/bisect-build/cvise", test_cvise);
        g_test_add_func("/bisect-build/bzip2", test_planted_in_bzip2);
        g_test_add_func("/bisect-build/no-runtime", test_undefined_behaviour_without_a_runtime);
        g_test_add_func("/bisect-build/overflow/loop", test_overflow_in_a_loop);
        g_test_add_func("/bisect-build/memory-error", test_memory_error);
        g_test_add_func("/bisect-build/aliasing", test_aliasing);
        g_test_add_func("/bisect-build/no-accusation", test_compiler_is_not_accused);
        g_test_add_func("/bisect-build/floating-point", test_floating_point);
        g_test_add_func("/bisect-build/two-flags", test_two_flags_together);
        g_test_add_func("/bisect-build/lto", test_link_time_optimisation);
        g_test_add_func("/bisect-build/two-compilers", test_two_compilers);
        g_test_add_data_func("/bisect-build/cxx/gcc", "gcc", test_cxx);
        g_test_add_data_func("/bisect-build/cxx/clang", "clang", test_cxx);
    }
    return g_test_run();
}
