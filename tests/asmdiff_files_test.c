/* `inquest asmdiff` as users call it: names, kinds of file, reports and refusals. */
#include "asmdiff/asmdiff.h"
#include "support/capped.h"

#include <glib/gstdio.h>

static const char cas_source[] = "int swap(unsigned *slot, unsigned long wide, unsigned next) {\n"
                                 "    unsigned expected = (unsigned)(wide >> 3);\n"
                                 "    EXTEND;\n"
                                 "    return __sync_bool_compare_and_swap(slot, expected, next);\n"
                                 "}\n"
                                 "int other(int x) { return x + OFFSET; }\n";

/* Runs a shell script in a new directory, and stays there. */
static void prepare(const char *script) {
    g_autofree char *directory = g_path_get_dirname(scratch_path("here"));
    g_assert_cmpint(g_chdir(directory), ==, 0);
    assert_status(run_command("sh", "-ec", script), 0);
}

static json_t *compare(const char *before, const char *after, int status) {
    outcome result = run_inquest("asmdiff", "--json", before, after);
    assert_status(result, status);
    return outcome_json(result);
}

/* One key of each row, with spaces between. */
static const char *column(const json_t *answer, const char *table, const char *key) {
    GString *all = g_string_new(NULL);
    size_t i;
    const json_t *row;
    json_array_foreach(json_object_get(answer, table), i, row) {
        g_string_append_printf(all, i ? " %s" : "%s", json_string_value(json_object_get(row, key)));
    }
    return keep(g_string_free(all, FALSE));
}

static void assert_names(const json_t *answer, const char *changed, const char *added,
                         const char *removed) {
    g_assert_cmpstr(column(answer, "changed", "name"), ==, changed);
    g_assert_cmpstr(column(answer, "added", "name"), ==, added);
    g_assert_cmpstr(column(answer, "removed", "name"), ==, removed);
}

static void test_report(void) {
    prepare(text_of(
        "cp %s cas.c; cc='riscv64-linux-gnu-gcc -g -O2 -c cas.c'\n"
        "$cc -o good.o -DOFFSET=1 '-DEXTEND=asm volatile(\"sext.w t6, t6; sext.w t5, t5\")'\n"
        "$cc -o bad.o -DOFFSET=2 '-DEXTEND=asm volatile(\"\")'",
        scratch_file("cas.c", cas_source)));
    json_t *answer = compare("good.o", "bad.o", 1);
    assert_names(answer, "swap other", "", "");
    const json_t *first = json_array_get(json_object_get(answer, "changed"), 0);
    g_assert_cmpint(json_count(first, "instructions_removed"), ==, 2);
    g_assert_cmpint(json_count(first, "instructions_added"), ==, 0);
    g_assert_cmpstr(column(answer, "changed", "kind"), ==, "opcodes operands");
    g_assert_cmpint(json_count(answer, "differences"), ==, 3);

    outcome text = run_inquest("asmdiff", "--html", "page.html", "good.o", "bad.o");
    assert_status(text, 1);
    g_assert_true(g_regex_match_simple("- +\\w+  sext.w t6, t6 +cas.c:3\n", text.out, 0, 0));
    assert_contains(text.out, "near an atomic");
    assert_contains(file_text("page.html"), "sext.w t6, t6");

    assert_names(outcome_json(run_inquest("asmdiff", "--json", "--opcodes", "good.o", "bad.o")),
                 "swap", "", "");
    assert_names(
        outcome_json(run_inquest("asmdiff", "--json", "--function=oth", "good.o", "bad.o")),
        "other", "", "");
    assert_status(run_inquest("asmdiff", "--function=nothing", "good.o", "bad.o"), 2);
    assert_names(compare("good.o", "good.o", 0), "", "", "");

    words without_llvm = WORDS("env", "INQUEST_LLVM=missing", INQUEST, "asmdiff", "good.o");
    assert_status(run_words(concat_words(without_llvm, WORDS("good.o"))), 0);
    outcome refused = run_words(concat_words(without_llvm, WORDS("bad.o")));
    assert_status(refused, 2);
    assert_contains(refused.err, "install libllvm");
}

static void test_cpp_names(void) {
    prepare(
        "echo 'namespace gc { int mark(int); int sweep(int); struct Heap { int run(long); };\n"
        "int Heap::run(long n) { return CALLEE(n) + 1; } int ONLY(char) { return 0; } }' > a.cc\n"
        "c++ -O2 -c a.cc -o a.o -DCALLEE=mark -DONLY=old\n"
        "c++ -O2 -c a.cc -o b.o -DCALLEE=sweep -DONLY=young");
    assert_names(compare("a.o", "b.o", 1), "gc::Heap::run(long)", "gc::young(char)",
                 "gc::old(char)");
    assert_contains(run_inquest("asmdiff", "a.o", "b.o").out, " gc::sweep(int)\n");
}

/* No instruction changes when a class starts to inherit a method. */
static void test_vtables(void) {
    prepare("echo 'struct Shape { virtual int area(); virtual int sides(); };\n"
            "struct Square : Shape { int area(); OVERRIDE }; int Shape::area() { return 1; }\n"
            "int Shape::sides() { return 2; } int Square::area() { return 3; } DEFINE\n"
            "Shape *make() { return new Square; }' > a.cc\n"
            "c++ -O2 -fPIC -fvisibility=hidden -c a.cc -o a.o '-DOVERRIDE=int sides();' \\\n"
            "    '-DDEFINE=int Square::sides() { return 4; }'\n"
            "c++ -O2 -fPIC -fvisibility=hidden -c a.cc -o b.o '-DOVERRIDE=int other();' \\\n"
            "    '-DDEFINE=int Square::other() { return 4; }'\n"
            "for n in a b; do objcopy --redefine-sym _ZN6Square5otherEv=_ZN6Square5sidesEv $n.o\n"
            "  cc -shared $n.o -o $n.so; strip -o $n.bare $n.so\n"
            "  cc -shared $n.o -o $n.packed -Wl,-z,pack-relative-relocs; done");
    static const char *const cases[][3] = {{"a.o", "b.o", "^vtable for Square$"},
                                           {"a.so", "b.so", "^vtable for Square$"},
                                           {"a.packed", "b.packed", "^vtable for Square$"},
                                           {"a.bare", "b.bare", "^data_\\w+$"},
                                           {"a.so", "b.bare", "^data_\\w+$"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        json_t *answer = compare(cases[i][0], cases[i][1], 1);
        assert_names(answer, "", "", "");
        g_assert_true(g_regex_match_simple(cases[i][2], column(answer, "tables", "name"), 0, 0));
    }
    const char *text = run_inquest("asmdiff", "a.o", "b.o").out;
    g_assert_true(g_regex_match_simple(
        "- \\w+  .quad Square::sides\\(\\)\n +\\+ \\w+  .quad Shape::sides\\(\\)\n", text, 0, 0));
    compare("a.so", "a.packed", 0);
    compare("a.so", "a.bare", 0);
    assert_status(run_inquest("asmdiff", "--opcodes", "a.o", "b.o"), 0);
}

/* GCC calls them count.0 and count.1, and numbers them anew when another comes. */
static void test_static_namesakes(void) {
    prepare("echo '#define COUNTER(name) int *name(void) { static int count; return &count; }\n"
            "COUNTER(hits) COUNTER(misses) MORE int total(void) { return *USED(); }' > a.c\n"
            "build() { cc -O2 -c a.c -o $1.o -DUSED=$2 -DMORE=$3; cc -shared $1.o -o $1.so; }\n"
            "build a hits; build b misses; build c hits 'COUNTER(more)'; build d misses "
            "'COUNTER(more)'");
    assert_names(compare("a.o", "b.o", 1), "total", "", "");
    assert_names(compare("a.so", "b.so", 1), "total", "", "");
    assert_names(compare("a.o", "c.o", 1), "", "more", "");
    assert_names(compare("a.o", "d.o", 1), "total", "more", "");
}

/* Two files have a `helper` each, and change places. */
static void test_namesakes_and_archives(void) {
    prepare("write() { echo \"__attribute__((noipa)) static int helper(int x) { return x * $2; }\n"
            "int use_$1(int x) { return helper(x) + 1; }\" > $1.c; cc -O2 -fPIC -c $1.c; }\n"
            "write one 77; write a_member_with_a_long_name 99; ar rc a.a one.o a_member*.o\n"
            "cc -shared -o a.so one.o a_member*.o\n"
            "write a_member_with_a_long_name 77; ar rc b.a a_member*.o one.o\n"
            "ar rcT thin.a a_member*.o one.o; cc -shared -o b.so a_member*.o one.o\n"
            "twins() { for name in p q; do write $name $2; cp $name.c twin.c; cc -O2 -c "
            "twin.c; ar qc $1 twin.o\n"
            "set -- $1 $3; done; }; twins c.a 77 99; twins d.a 99 77");
    assert_names(compare("c.a", "d.a", 1), "helper helper", "", "");
    json_t *linked = compare("a.so", "b.so", 1), *archives = compare("a.a", "b.a", 1);
    assert_names(linked, "helper", "", "");
    g_assert_cmpstr(column(linked, "changed", "origin"), ==, "a_member_with_a_long_name.c");
    assert_names(archives, "helper", "", "");
    g_assert_cmpstr(column(archives, "changed", "origin"), ==, "a_member_with_a_long_name.o");
    compare("b.a", "thin.a", 0);
}

static void test_aliases_and_clones(void) {
    prepare("f() { for name in $1; do echo \".type $name, %function; $name:\"; done\n"
            "      echo \"$2; ret\"; for name in $1; do echo \".size $name, . - $name\"; done; }\n"
            "{ f 'first second' 'mov x0, 1'; f 'one two' 'mov x0, 2'; f f.constprop.0 'mov x0, 3'\n"
            "  f f.constprop.1 'mov x0, 4'; f g.isra.0 'mov x0, 5'\n"
            "  f user 'bl second; bl f.constprop.0; bl g.isra.0'; } | aarch64-linux-gnu-as -o a.o\n"
            "{ f 'another second' 'mov x0, 1'; f one 'mov x0, 2'; f two 'mov x0, 9'\n"
            "  f f.constprop.0 'mov x0, 4'; f f.constprop.7 'mov x0, 3'; f g.part.0 'mov x0, 6'\n"
            "  f user 'bl second; bl f.constprop.7; bl g.part.0'; } | aarch64-linux-gnu-as -o b.o");
    assert_names(compare("a.o", "b.o", 1), "g.part.0 two", "", "");
    assert_names(compare("b.o", "a.o", 1), "g.isra.0 two", "", "");
}

static void test_debug_files(void) {
    prepare("echo '__attribute__((noipa)) static int hidden(int x) { return x + N; }\n"
            "int shown(int x) { return hidden(x) * 3; }' > a.c\n"
            "for n in 1 2; do\n"
            "  cc -g -O2 -shared -Wl,--build-id -DN=$n a.c -o full$n; strip -o bare$n full$n\n"
            "  objcopy --only-keep-debug full$n $n.debug\n"
            "  objcopy --add-gnu-debuglink=$n.debug bare$n linked$n\n"
            "  id=$(readelf -n full$n | sed -n 's|.*Build ID: \\(..\\)|\\1/|p')\n"
            "  install -D $n.debug store/.build-id/$id.debug\n"
            "  objcopy -S -K hidden $n.debug mini; xz -f mini\n"
            "  objcopy --add-section .gnu_debugdata=mini.xz bare$n mini$n\n"
            "done; mkdir stale; cp linked1 linked2 stale; cp 1.debug stale/2.debug");
    json_t *by_link = compare("linked1", "linked2", 1);
    assert_names(by_link, "hidden", "", "");
    g_assert_true(g_str_has_suffix(column(by_link, "changed", "file"), "/a.c"));
    assert_names(
        outcome_json(run_inquest("asmdiff", "--json", "--debug-dir=store", "bare1", "bare2")),
        "hidden", "", "");
    assert_names(compare("mini1", "mini2", 1), "hidden", "", "");
    assert_names(compare("full1", "bare2", 1), "hidden", "", "");
    compare("full1", "bare1", 0);
    json_t *stale = compare("stale/linked1", "stale/linked2", 1);
    g_assert_true(g_regex_match_simple("^sub_\\w+$", column(stale, "changed", "name"), 0, 0));
    assert_contains(run_inquest("asmdiff", "bare1", "bare2").out, "Both files are stripped");
}

static void test_refusals(void) {
    prepare("echo 'int f(void) { return 1; }' > a.c; cc -g -c a.c; cc -g -shared a.o -o a.so\n"
            "cc -flto -c a.c -o lto.o; cc -m32 -c a.c -o narrow.o; : > empty; ar rc none.a\n"
            "aarch64-linux-gnu-gcc -c a.c -o arm.o; objcopy --only-keep-debug a.so a.debug\n"
            "head -c 5000 a.so > cut.so; head -c 20 a.so > stub; gzip -k a.so; mkfifo pipe\n"
            "ar rc a.a a.o; head -c 500 a.a > cut.a; ar rc text.a a.o a.c");
    static const char *const cases[][2] = {
        {"missing", "missing: No such file"},
        {".", "this is a directory"},
        {"pipe", "this is a pipe"},
        {"empty", "the file is empty"},
        {"a.c", "a.c: this is not an ELF file"},
        {"a.so.gz", "compressed: unpack it first"},
        {"lto.o", "compile without -flto"},
        {"narrow.o", "32-bit) is not x86-64"},
        {"arm.o", "a.o is for x86-64, but arm.o is for aarch64"},
        {"a.debug", "this is a debug file"},
        {"cut.so", "cut.so: cut short: it has 5000 bytes"},
        {"stub", "header is damaged or cut short"},
        {"cut.a", "cut short in the member at byte"},
        {"text.a", "text.a: member a.c: this is not an ELF file"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        outcome result = run_inquest("asmdiff", "a.o", cases[i][0]);
        assert_status(result, 2);
        assert_contains(result.err, cases[i][1]);
    }
    assert_names(compare("none.a", "a.a", 1), "", "f", "");
}

static void test_limits(void) {
    prepare("echo 'int f(void) { return 1; }' > a.c; cc -g -c a.c; cc -s -shared a.o -o a.so\n"
            "head -c 40M /dev/zero > zeros; xz -0 -k zeros\n"
            "for n in $(seq 100); do cat zeros.xz; done > bomb.xz\n"
            "objcopy --add-section .gnu_debugdata=bomb.xz a.so mini.so\n"
            "objcopy --add-section .debug_loc=zeros a.o packed.o; rm zeros\n"
            "objcopy --compress-debug-sections=zlib-gnu packed.o gnu.o\n"
            "objcopy --compress-debug-sections packed.o\n"
            "echo 'huge: .fill 16 << 20' | as -o huge.o\n"
            "for n in $(seq 5000); do echo \"f$n: nop; .size f$n, end - f$n\"; done > nested.s\n"
            "echo '.fill 100000; end:' | as nested.s - -o nested.o");
    static const char *const cases[][2] = {
        {"mini.so", "mini.so: section .gnu_debugdata would unpack to over 100 times its size"},
        {"packed.o", "packed.o: section .debug_loc would unpack to over 100 times its size"},
        {"gnu.o", "gnu.o: section .zdebug_loc would unpack to over 100 times its size"},
        {"huge.o", "huge.o: huge has 16 MiB of code or more"},
        {"nested.o", "nested.o: damaged: its functions overlap"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        outcome result = run_capped(MODEST_CAPS, "asmdiff", "a.o", cases[i][0]);
        assert_status(result, 2);
        assert_contains(result.err, cases[i][1]);
    }
}

/* Neither may take time by the square of its size. */
static void test_large_shapes(void) {
    prepare(
        "for n in 1 2; do\n"
        "  echo \"f: .rept 40000; li a0, $n; jr a1; .endr\" | riscv64-linux-gnu-as -o jumps$n.o\n"
        "  { seq -f alias$n.x%g: 40000; echo \"ret; g: .rept 5; call alias$n.x1; .endr\"; } |\n"
        "      as -o aliases$n.o\n"
        "done");
    assert_status(run_capped(MODEST_CAPS, "asmdiff", "jumps1.o", "jumps2.o"), 1);
    assert_status(run_capped(MODEST_CAPS, "asmdiff", "aliases1.o", "aliases2.o"), 1);
}

/* Any answer will do but a crash, a hang, or an error that does not name the file. */
static void test_damage(const void *cpu) {
    prepare(text_of("cc='%s-linux-gnu-gcc -O2 -g -fPIC'; $cc -c '" SOURCE_DIR
                    "/tests/asmdiff/program.c'\n"
                    "$cc -shared -Wl,-z,max-page-size=4096 program.o -o full.so\n"
                    "$cc -shared -Wl,-z,max-page-size=4096 -s program.o -o bare.so",
                    (const char *)cpu));
    static const char *const files[] = {"program.o", "full.so", "bare.so"};
    g_autoptr(GRand) random = g_rand_new_with_seed(10);
    unsigned refused = 0, changed = 0;
    for (int round = 0; round < (g_test_slow() ? 6000 : 150); round++) {
        const char *whole = files[round % G_N_ELEMENTS(files)];
        g_autofree char *bytes = NULL;
        gsize size;
        g_assert_true(g_file_get_contents(whole, &bytes, &size, NULL));
        for (int i = g_rand_int_range(random, 1, 40); i > 0; i--)
            bytes[g_rand_int_range(random, 0, (int)size)] = (char)g_rand_int(random);
        g_file_set_contents_full("damaged", bytes, (gssize)size, G_FILE_SET_CONTENTS_NONE, 0600,
                                 NULL);
        g_autoptr(GError) error = NULL;
        g_autoptr(asmdiff) result = round % 2 ? asmdiff_compare(whole, "damaged", NULL, &error)
                                              : asmdiff_compare("damaged", whole, NULL, &error);
        if (result)
            report_free(asmdiff_report(result, SIZE_MAX));
        else
            assert_contains(error->message, "damaged");
        refused += !result;
        changed += result && result->distance;
    }
    g_assert_cmpuint(refused, >, 0);
    g_assert_cmpuint(changed, >, 0);
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/asmdiff/report", test_report);
    g_test_add_func("/asmdiff/cpp-names", test_cpp_names);
    g_test_add_func("/asmdiff/vtables", test_vtables);
    g_test_add_func("/asmdiff/static-namesakes", test_static_namesakes);
    g_test_add_func("/asmdiff/namesakes-and-archives", test_namesakes_and_archives);
    g_test_add_func("/asmdiff/aliases-and-clones", test_aliases_and_clones);
    g_test_add_func("/asmdiff/debug-files", test_debug_files);
    g_test_add_func("/asmdiff/refusals", test_refusals);
    g_test_add_func("/asmdiff/limits", test_limits);
    g_test_add_func("/asmdiff/large-shapes", test_large_shapes);
    g_test_add_data_func("/asmdiff/damage/x86_64", "x86_64", test_damage);
    g_test_add_data_func("/asmdiff/damage/aarch64", "aarch64", test_damage);
    g_test_add_data_func("/asmdiff/damage/riscv64", "riscv64", test_damage);
    return g_test_run();
}
