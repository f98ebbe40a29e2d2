/* What asmdiff takes for a change, on each CPU and in each kind of file. */
#include "asmdiff/asmdiff.h"
#include "asmdiff/scan.h"
#include "asmdiff/sequences.h"
#include "support/objdump.h"
#include "support/run.h"

#define SOURCES SOURCE_DIR "/tests/asmdiff/"

static const char edited_functions[] =
    "edited_atomic edited_callee edited_constant edited_element edited_float edited_hot_part "
    "edited_import edited_letter edited_lookup edited_names edited_nop edited_opcode "
    "edited_string edited_switch edited_table edited_tail edited_variable edited_wide";

typedef struct recipe {
    const char *cpu, *name;
    const char *compiling, *linking; /* flags; without the latter it stays an object */
    bool is_clang, is_slow;
} recipe;

static words split(const char *flags) {
    return (words)keep(g_strsplit(flags, " ", -1));
}

static const char *tool(const recipe *how, const char *name) {
    return text_of("%s-linux-gnu-%s", how->cpu, name);
}

static const char *compile(const recipe *how, const char *source, const char *macros) {
    const char *object = scratch_path("code.o");
    words compiler = how->is_clang ? WORDS("clang", text_of("--target=%s-linux-gnu", how->cpu))
                                   : WORDS(tool(how, "gcc"));
    words flags = split(text_of("%s %s -c -o %s", how->compiling, macros, object));
    assert_status(run_words(concat_words(concat_words(compiler, flags), WORDS(source))), 0);
    return object;
}

static const char *make(const recipe *how, const char *macros) {
    const char *program = compile(how, SOURCES "program.c", macros);
    if (!how->linking)
        return program;
    const char *linked = scratch_path("linked");
    assert_status(run_words(concat_words(WORDS(tool(how, "gcc"), "-o", linked, program,
                                               compile(how, SOURCES "library.c", macros)),
                                         split(how->linking))),
                  0);
    return linked;
}

static const char *stripped(const recipe *how, const char *path) {
    const char *copy = scratch_path("stripped");
    assert_status(run_command(tool(how, "strip"), "-o", copy, path), 0);
    return copy;
}

static int compare_names(const void *a, const void *b) {
    return strcmp(*(char *const *)a, *(char *const *)b);
}

/* The changed functions, by the names that `named` has at their addresses. */
static const char *changed_names(const asmdiff *result, const code_file *named) {
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (guint i = 0; i < result->changed->len; i++) {
        const asmdiff_change *each = result->changed->pdata[i];
        g_ptr_array_add(
            names, (char *)code_function_at(named->members->pdata[0], each->after->address)->name);
    }
    g_ptr_array_sort(names, compare_names);
    g_ptr_array_add(names, NULL);
    return keep(g_strjoinv(" ", (char **)names->pdata));
}

static asmdiff *compare(const char *before, const char *after, bool opcodes_only) {
    g_autoptr(GError) error = NULL;
    asmdiff *result =
        asmdiff_compare(before, after, &(asmdiff_options){.opcodes_only = opcodes_only}, &error);
    g_assert_no_error(error);
    return result;
}

/* One word of one table, which `named` has the name of. */
static void assert_table_changed(const asmdiff *result, const code_file *named) {
    g_assert_cmpuint(result->changed_tables->len, ==, 1);
    const asmdiff_change *change = result->changed_tables->pdata[0];
    g_assert_cmpstr(code_symbol_at(named->members->pdata[0], change->address)->name, ==,
                    "edited_handlers");
    g_assert_cmpuint(change->distance, ==, 1);
}

static void test_changes(const void *data) {
    const recipe *how = data;
    const char *plain = make(how, "-DPLAIN"), *edited = make(how, "-DMOVED -DEDITED");
    g_autoptr(asmdiff) result = compare(plain, edited, false);
    g_assert_cmpstr(changed_names(result, result->after), ==, edited_functions);
    assert_table_changed(result, result->after);
    g_assert_cmpuint(result->removed->len, ==, 0);
    g_assert_cmpuint(result->added->len, ==, 1);
    g_assert_cmpstr(((code_function *)result->added->pdata[0])->name, ==, "added_ahead");
    const asmdiff_change *first = result->changed->pdata[0];
    g_assert_cmpstr(first->name, ==, "edited_atomic");
    g_assert_true(first->is_near_atomic);
    for (guint i = 2; i < result->changed->len; i++) {
        asmdiff_change **each = (asmdiff_change **)result->changed->pdata + i;
        g_assert_cmpuint(each[-1]->distance, <=, each[0]->distance);
    }

    g_autoptr(asmdiff) opcodes = compare(plain, edited, true);
    g_assert_nonnull(asmdiff_change_named(opcodes, "edited_opcode"));
    g_assert_null(asmdiff_change_named(opcodes, "edited_constant"));
    g_assert_null(asmdiff_change_named(opcodes, "edited_callee"));
    if (g_strcmp0(how->linking, "-pie") != 0 || how->is_clang || !strstr(how->compiling, "-O2"))
        return;
    g_assert_cmpuint(assert_agrees_with_objdump(how->cpu, plain, edited, false), >=, 5);
    g_autoptr(asmdiff) nameless = compare(stripped(how, plain), stripped(how, edited), false);
    g_assert_cmpstr(changed_names(nameless, result->after), ==, edited_functions);
    assert_table_changed(nameless, result->after);
    g_assert_cmpuint(nameless->added->len, ==, 1);
    g_assert_cmpuint(nameless->removed->len, ==, 0);
}

/* A string that keeps its address has changed all the same. */
static void test_edit_in_place(const void *data) {
    const recipe *how = data;
    g_autoptr(asmdiff) result = compare(make(how, "-DPLAIN"), make(how, "-DEDITED"), false);
    g_assert_cmpstr(changed_names(result, result->after), ==, edited_functions);
    assert_table_changed(result, result->after);
}

/* A whole C library, linked in another order and further out: calls, pages and gp's reach change.
 */
static void test_relinked(const void *cpu) {
    const recipe how = {.cpu = cpu,
                        .compiling = "-O2",
                        .linking = "-static -u regcomp -u strptime -u glob -u wprintf"};
    recipe sorted = how;
    sorted.linking = text_of("%s -Wl,--sort-section=name", how.linking);
    g_autoptr(asmdiff) result = compare(make(&how, "-DPLAIN"), make(&sorted, "-DMOVED"), false);
    g_test_message("%zu are the same; changed: %s", result->same,
                   changed_names(result, result->after));
    g_assert_cmpuint(result->same, >, 1000);
    g_assert_cmpuint(result->changed->len, <=, result->same / 200);
    g_assert_cmpuint(result->same_tables, >, 20);
    g_assert_cmpuint(result->changed_tables->len, ==, 0);
    g_assert_cmpuint(result->added->len, ==, 1);
}

/* The scanners know lengths and atomics by their encodings, and LLVM gives the names. */
static void test_scanner(const void *cpu) {
    static const char *const atomics[] = {
        [ISA_X86_64] = "^(lock |[lms]fence|xchg.*\\[)",
        [ISA_AARCH64] = "^(cas|swp|[dis]+[ms]?b\\b|clrex|(ld|st)([xal]|clr|eor|set|[su]m[ai]))",
        [ISA_RISCV64] = "^(lr\\.|sc\\.|amo|fence)"};
    outcome library =
        run_command(text_of("%s-linux-gnu-gcc", (const char *)cpu), "-print-file-name=libc.so.6");
    g_autoptr(code_file) file = code_file_open(g_strchomp((char *)library.out), NULL, NULL);
    isa set = ((const code_member *)file->members->pdata[0])->set;
    g_autoptr(GRegex) atomic = g_regex_new(atomics[set], G_REGEX_OPTIMIZE, 0, NULL);
    g_auto(scan) code = {0};
    size_t checked = 0, found = 0;
    for (guint i = 0; i < file->functions->len; i += g_test_slow() ? 1 : 5) {
        const code_function *function = file->functions->pdata[i];
        scan_function(&code, function, 0);
        for (const instruction *each = code.all; each < code.all + code.count; each++, checked++) {
            disassembly decoded =
                disassemble(set, function->bytes + each->offset, function->size - each->offset);
            if (set == ISA_X86_64)
                g_assert_cmpuint(each->length, ==, decoded.length);
            bool is_atomic = each->traits & TRAIT_ATOMIC;
            if (is_atomic != g_regex_match(atomic, decoded.text, 0, NULL))
                g_error("`%s` is taken for %s atomic", decoded.text, is_atomic ? "an" : "no");
            found += is_atomic;
        }
    }
    g_assert_cmpuint(checked, >, 30000);
    g_assert_cmpuint(found, >, 10);
}

static unsigned longest_common(const uint64_t *before, const uint64_t *after, stretch whole) {
    g_autofree unsigned *row = g_new0(unsigned, whole.after_end + 1);
    for (uint32_t i = 0; i < whole.before_end; i++) {
        for (uint32_t j = 0, diagonal = 0, above; j < whole.after_end; j++, diagonal = above) {
            above = row[j + 1];
            row[j + 1] = before[i] == after[j] ? diagonal + 1 : MAX(above, row[j]);
        }
    }
    return row[whole.after_end];
}

/* The last round is longer than the window. */
static void test_sequences(void) {
    g_autoptr(GRand) random = g_rand_new_with_seed(10);
    for (int round = 100; round >= 0; round--) {
        uint64_t before[5000], after[2 * G_N_ELEMENTS(before)];
        uint32_t matches[G_N_ELEMENTS(before)];
        stretch whole = {.before_end = round ? 3 * (uint32_t)round : G_N_ELEMENTS(before)};
        int kinds = round ? 2 + round % 9 : 1000;
        for (uint32_t i = 0; i < whole.before_end; i++) {
            before[i] = g_rand_int_range(random, 0, kinds);
            matches[i] = UNMATCHED;
            if (g_rand_int(random) % 4 == 0)
                after[whole.after_end++] = g_rand_int_range(random, 0, kinds);
            if (g_rand_int(random) % 4)
                after[whole.after_end++] = before[i];
        }
        sequences_match(before, after, whole, matches);
        unsigned count = 0;
        for (uint32_t i = 0, next = 0; i < whole.before_end; i++) {
            if (matches[i] == UNMATCHED)
                continue;
            g_assert_true(matches[i] >= next && before[i] == after[matches[i]]);
            next = matches[i] + 1;
            count++;
        }
        g_assert_cmpuint(count, ==, longest_common(before, after, whole));
    }
}

static void test_libjvm(void) {
    const char *before = g_getenv("INQUEST_JDK_BEFORE"), *after = g_getenv("INQUEST_JDK_AFTER");
    if (!before || !after) {
        g_test_skip("set INQUEST_JDK_BEFORE and INQUEST_JDK_AFTER to two point releases of a JDK");
        return;
    }
    for (int with_operands = 0; with_operands < 2; with_operands++) {
        unsigned count =
            assert_agrees_with_objdump("x86_64", text_of("%s/lib/server/libjvm.so", before),
                                       text_of("%s/lib/server/libjvm.so", after), with_operands);
        g_test_message("%u functions changed or added, by %s", count,
                       with_operands ? "operands" : "opcodes");
        g_assert_cmpuint(count, >, 0);
    }
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    static const char *const cpus[] = {"x86_64", "aarch64", "riscv64"};
    static const recipe recipes[] = {
        {NULL, "object", "-O2 -g", NULL, false, false},
        {NULL, "pie", "-O2 -fasynchronous-unwind-tables", "-pie", false, false},
        {NULL, "fixed", "-O2 -fno-pie", "-no-pie", false, false},
        {NULL, "library", "-O2 -fPIC", "-shared", false, false},
        {NULL, "clang", "-O2", "-pie", true, false},
        {NULL, "sections", "-O2 -fPIC -ffunction-sections -fdata-sections", NULL, false, true},
        {NULL, "fixed-object", "-O2 -fno-pie", NULL, false, true},
        {NULL, "unoptimised", "-O0", "-pie", false, true},
        {NULL, "small", "-Os", "-pie", false, true},
        {NULL, "no-plt", "-O2 -fPIC -fno-plt", "-shared -Wl,-z,now", false, true},
        {NULL, "clang-object", "-O2", NULL, true, true},
        {NULL, "clang-fixed", "-O2 -fno-pie", "-no-pie", true, true},
        {NULL, "clang-library", "-O2 -fPIC", "-shared", true, true},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cpus); i++) {
        g_test_add_data_func(text_of("/asmdiff/%s/relinked", cpus[i]), cpus[i], test_relinked);
        g_test_add_data_func(text_of("/asmdiff/%s/scanner", cpus[i]), cpus[i], test_scanner);
        for (size_t j = 0; j < G_N_ELEMENTS(recipes); j++) {
            recipe *how = keep(g_memdup2(&recipes[j], sizeof *how));
            how->cpu = cpus[i];
            if (!how->is_slow || g_test_slow())
                g_test_add_data_func(text_of("/asmdiff/%s/%s", how->cpu, how->name), how,
                                     test_changes);
            if (g_test_slow())
                g_test_add_data_func(text_of("/asmdiff/%s/%s-in-place", how->cpu, how->name), how,
                                     test_edit_in_place);
        }
    }
    g_test_add_func("/asmdiff/sequences", test_sequences);
    if (g_test_slow())
        g_test_add_func("/asmdiff/libjvm", test_libjvm);
    return g_test_run();
}
