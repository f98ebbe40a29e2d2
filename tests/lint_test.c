/* `inquest lint` on the example, on Debian's libraries, and on assembly for each rule. */
#include "support/cross.h"

#define EXAMPLE SOURCE_DIR "/examples/riscv-cas/"

static const json_t *finding_for(const json_t *findings, const char *function) {
    size_t i;
    json_t *finding;
    json_array_foreach(findings, i, finding) {
        if (g_str_has_prefix(text_in(finding, "function"), function))
            return finding;
    }
    g_error("no finding for %s", function);
}

static const char *verdict_for(const json_t *findings, const char *function) {
    return text_in(finding_for(findings, function), "verdict");
}

static void test_example(void) {
    if (!require_programs(WORDS(CROSS_GCC, "qemu-riscv64")))
        return;
    words sources = WORDS(EXAMPLE "main.c", EXAMPLE "update.c");
    const char *program = cross_build(CROSS_GCC " -O2 -g -static", sources, "wrong");
    if (run_command("qemu-riscv64", program).status != 1) {
        g_test_skip("this compiler does not have the bug");
        return;
    }
    const json_t *finding = finding_for(lint_findings(program), "update_ref");
    const json_t *origin = json_object_get(finding, "origin");
    g_assert_cmpstr(text_in(finding, "verdict"), ==, "suspect");
    assert_contains(text_in(origin, "instruction"), "srl ");
    g_assert_cmpint(json_count(origin, "line"), ==, 6);
    g_assert_cmpint(json_count(finding, "line"), ==, 13);
    outcome text =
        run_inquest("lint", cross_build("riscv64-linux-gnu-strip", WORDS(program), "bare"));
    assert_status(text, 1);
    assert_contains(text.out, "Suspect                        1\n");
    assert_contains(text.out, "<- makes the value");

    const char *object = cross_build(CROSS_GCC " -O2 -c", sources + 1, "update.o");
    text = run_command("env", "INQUEST_LLVM=/nonexistent", INQUEST, "lint", object);
    assert_status(text, 1);
    assert_contains(text.out, " srl [00d5d5b3] ");
    const char *cured = cross_build(CROSS_GCC " -O2 -fno-tree-ter -c", sources + 1, "cured.o");
    g_assert_cmpstr(verdict_for(lint_findings(cured), "update_ref"), ==, "proved");
    const char *archive = scratch_path("both.a");
    assert_status(run_command("riscv64-linux-gnu-ar", "rc", archive, cured, object), 0);
    finding = finding_for(lint_findings(archive), "update_ref");
    g_assert_cmpstr(text_in(finding, "verdict"), ==, "suspect");
    g_assert_cmpstr(text_in(finding, "member"), ==, "update.o");
}

static void test_libraries(void) {
    if (!require_programs(WORDS("riscv64-linux-gnu-g++")))
        return;
    for (words name = WORDS("libc.so.6", "libgomp.so.1", "libatomic.so.1", "libstdc++.so.6"); *name;
         name++) {
        const char *path = text_of(CROSS_LIBRARIES "%s", *name);
        json_t *all = outcome_json(run_inquest("lint", "--json", path));
        json_int_t proved = json_count(all, "proved"), unknown = json_count(all, "unknown");
        g_assert_cmpint(json_count(all, "suspect"), ==, 0);
        g_assert_cmpint(proved - json_count(all, "compare_with_zero"), >, 19 * unknown);
        if (g_test_slow()) {
            outcome counted = run_command(
                "sh", "-c", "riscv64-linux-gnu-objdump -d \"$0\" | grep -c '\tlr\\.w'", path);
            g_assert_cmpint(proved + unknown + json_count(all, "without_comparison"), ==,
                            strtol(counted.out, NULL, 10));
        }
    }
}

#define LOOP(test) "; 8: lr.w t0, (a0); " test ", 9f; sc.w t1, a2, (a0); bnez t1, 8b; 9: "
#define SWAP(with) LOOP("bne t0, " with)
#define MASKED LOOP("and t0, t0, a4; bne t0, a1")
#define LANE "andi a3, a0, 3; slli a3, a3, 3; li a4, 255; sllw a4, a4, a3; "
#define FRAME "addi sp, sp, -32; sd ra, 24(sp); "
#define TABLE(entry)                                                                               \
    "lla a4, 5f; slli a3, a3, 2; add a3, a3, a4; lw a3, (a3); add a3, a3, a4; jr a3; "             \
    ".section .rodata; .align 2; 5: .word 1f - 5b, " entry " - 5b; .text; "

static const struct rule {
    const char *verdict, *code;
} rules[] = {
    {"proved", SWAP("zero")},
    {"proved", "lw a1, (a1)" SWAP("a1")},
    {"unknown", SWAP("a1")},
    {"suspect", "lwu a1, (a1)" SWAP("a1")},
    {"suspect", "ld a1, (a1); mv a3, a1" SWAP("a3")},
    {"suspect", "srli a1, a1, 32" SWAP("a1")},
    {"proved", "srli a1, a1, 33" SWAP("a1")},
    {"proved", "srai a1, a1, 32" SWAP("a1")},
    {"suspect", "li a1, 0x80000001" SWAP("a1")},
    {"proved", "lbu a1, (a1); lhu a3, (a3); mul a1, a1, a3; addi a1, a1, 5" SWAP("a1")},
    {"suspect", "lw a1, (a1); zext.w a1, a1" SWAP("a1")},
    {"suspect", "lw a1, (a1); bseti a1, a1, 31" SWAP("a1")},
    {"proved",
     "lw a1, (a1); sext.h a3, a3; max a1, a1, a3; cpop a4, a4; andn a1, a1, a4" SWAP("a1")},
    {"unknown", "lw a1, (a1); .insn r CUSTOM_0, 0, 0, a3, a3, a3" SWAP("a1")},
    {"unknown", "slli a3, a1, 1; add a1, a1, a3" SWAP("a1")},
    {"suspect", "add a1, a1, a3" SWAP("a1")},
    /* Paths. */
    {"proved", "ld a1, (a1); addi a4, a1, 5; li a3, 100; bgeu a4, a3, 9f" SWAP("a1")},
    {"suspect", "ld a1, (a1); addiw a4, a1, 5; li a3, 100; bgeu a4, a3, 9f" SWAP("a1")},
    {"suspect", "ld a4, (a1); addi a4, a4, 5; ld a1, (a1); li a3, 100; bgeu a4, a3, 9f" SWAP("a1")},
    {"suspect", "ld a1, (a1); beqz a3, 1f; sext.w a1, a1; 1:" SWAP("a1")},
    {"suspect", "lw a1, (a1); 1:" SWAP("a1") "lwu a1, (a0); bnez a3, 1b"},
    {"proved", "ld a1, (a1); li a3, 100; bgeu a1, a3, 9f" SWAP("a1")},
    {"suspect", "ld a1, (a1); li a3, 100; bge a1, a3, 9f" SWAP("a1")},
    {"proved", "lw a1, (a1); " TABLE("2f") "1: addiw a1, a1, 1; 2:" SWAP("a1")},
    {"suspect", "ld a1, (a1); " TABLE("2f") "1: addiw a1, a1, 1; 2:" SWAP("a1")},
    {"unknown", "beqz a3, 1f; xor a3, a3, a4; jr a3; 1: lw a1, (a1)" SWAP("a1")},
    {"unknown", "lw a1, (a1); 1:" SWAP("a1") ".data; .quad 1b; .text"},
    {"unknown", "lw a1, (a1); .Lside:" SWAP("a1")},
    /* A loop that only the search finds, as a relocation hides its `bnez a3, . - 4`. */
    {"proved",
     "lw a1, (a1); .4byte 0x13; .reloc ., R_RISCV_LO12_I, other; .4byte 0xfe069ee3" SWAP("a1")},
    /* The stack. */
    {"proved", FRAME "lw a1, (a1); sd a1, 8(sp); call other; ld a1, 8(sp)" SWAP("a1")},
    {"suspect", FRAME "lwu a1, (a1); sd a1, 8(sp); call other; ld a1, 8(sp)" SWAP("a1")},
    {"suspect", FRAME "sd zero, 8(sp); addi a0, sp, 8; call other; ld a1, 8(sp)" SWAP("a1")},
    {"unknown", FRAME "sd zero, 8(sp); mv a0, sp; call other; ld a1, 8(sp)" SWAP("a1")},
    {"unknown", FRAME "sd zero, 8(sp); sw a3, 12(sp); ld a1, 8(sp)" SWAP("a1")},
    {"unknown", FRAME "sd zero, 8(sp); add a3, a3, sp; sb a4, (a3); ld a1, 8(sp)" SWAP("a1")},
    {"unknown", FRAME
     "sd zero, 8(sp); fmv.d.x fa0, sp; fmv.x.d a3, fa0; sd a4, 8(a3); ld a1, 8(sp)" SWAP("a1")},
    {"suspect", FRAME "sd zero, 8(sp); mv a0, sp; call other; beqz a0, 1f; srli a1, s1, 3; sd a1, "
                      "8(sp); 1: ld a1, 8(sp)" SWAP("a1")},
    /* Calls. */
    {"unknown", FRAME "lw a1, (a1); call other" SWAP("a1")},
    {"proved", FRAME "lw a1, (a1); call narrow; or a1, a1, a0" SWAP("a1")},
    {"proved", FRAME "lw s1, (a1); beqz a3, 1f; ld s1, (a1); call abort; 1:" SWAP("s1")},
    {"proved", FRAME "lw s1, (a1); beqz a3, 1f; ld s1, (a1); call die; 1:" SWAP("s1")},
    {"suspect", FRAME "lw s1, (a1); beqz a3, 1f; ld s1, (a1); call other; 1:" SWAP("s1")},
    /* Forms of the comparison. */
    {"suspect", "lwu a1, (a1)" LOOP("xor t0, a1, t0; bnez t0")},
    {"proved", "lwu a1, (a1)" LOOP("subw t0, t0, a1; bnez t0")},
    {"proved", "lwu a1, (a1)" LOOP("zext.w t0, t0; bne t0, a1")},
    {"suspect", "lw a1, (a1)" LOOP("zext.w t0, t0; bne t0, a1")},
    {"suspect", "lwu a1, (a1)" LOOP("bgeu a1, t0")},
    {"unknown", "lr.w a0, (a0)"},
    {"proved", "lhu a1, (a1)" LOOP("srliw t0, t0, 16; bne t0, a1")},
    {"suspect", "lh a1, (a1)" LOOP("srliw t0, t0, 16; bne t0, a1")},
    {"suspect", "lhu a1, (a1)" LOOP("sraiw t0, t0, 16; subw t0, t0, a1; bnez t0")},
    {"unknown", "lw a1, (a1)" LOOP("zext.h t0, t0; bne t0, a1")},
    {"unknown", LANE "lb a1, (a1)" LOOP("and t0, t0, a4; srlw t0, t0, a3; bne t0, a1")},
    {"proved", LANE "lbu a1, (a1); sllw a1, a1, a3" MASKED},
    {"proved", LANE "sllw a1, a1, a3; and a1, a1, a4" MASKED},
    {"suspect", LANE "lbu a1, (a1); sll a1, a1, a3" MASKED},
    {"suspect", LANE "lb a1, (a1); sllw a1, a1, a3" MASKED},
    {"unknown", LANE "lbu a1, (a1); sllw a1, a1, a5" MASKED},
};

static void test_rules(void) {
    if (!require_programs(WORDS(CROSS_GCC)))
        return;
    g_autoptr(GString) source =
        g_string_new(".macro function name; .type \\name, @function; \\name:; .endm\n"
                     "function narrow; lw a0, (a0); ret; .size narrow, . - narrow\n"
                     "function die; li a0, 1; tail exit; .size die, . - die\n"
                     "function intruder; j .Lside; .size intruder, . - intruder\n");
    for (size_t i = 0; i < G_N_ELEMENTS(rules); i++)
        g_string_append_printf(source,
                               "function rule_%zu_\n%s\nret; .size rule_%zu_, . - rule_%zu_\n", i,
                               rules[i].code, i, i);
    words file = WORDS(scratch_file("rules.s", source->str));
    for (words way = WORDS("-c -march=rv64gc_zba_zbb_zbs", "-shared -march=rv64gc_zba_zbb_zbs",
                           "-shared -mno-relax -march=rv64g_zba_zbb_zbs");
         *way; way++) {
        const json_t *findings =
            lint_findings(cross_build(text_of(CROSS_GCC " %s", *way), file, "rules"));
        for (size_t i = 0; i < G_N_ELEMENTS(rules); i++) {
            const char *verdict = verdict_for(findings, text_of("rule_%zu_", i));
            if (!g_str_equal(verdict, rules[i].verdict))
                g_error("%s with %s: %s", verdict, *way, rules[i].code);
        }
    }
}

#define BY_HAND                                                                                    \
    "#define SWAP(e) do { long old; __asm__ volatile(\"1: lr.w %0, (%1); bne %0, %2, 2f; sc.w "    \
    "%0, "                                                                                         \
    "%2, (%1); 2:\" : \"=&r\"(old) : \"r\"(p), \"r\"((long)(e))); } while (0)\n"

/* Each pair has the same instructions. */
static void test_types(void) {
    if (!require_programs(WORDS(CROSS_GCC, "clang")))
        return;
    words file = WORDS(scratch_file(
        "types.c",
        BY_HAND "int narrow(void); long wide(void); struct big { long a, b, c; };\n"
                "void of_int(int *p, int e) { SWAP(e); }\n"
                "void of_bool(int *p, _Bool e) { SWAP((long)e << 30); }\n"
                "void of_long(int *p, long e) { SWAP(e); }\n"
                "void from_int(int *p) { SWAP(narrow()); }\n"
                "void from_long(int *p) { SWAP(wide()); }\n"
                "struct big shifted(int *p, long e, int f) { SWAP(e); return (struct big){f}; }\n"
                "void floating(int *p, double d, int f, long e) { SWAP(e); }\n"
                "void ninth(int *p, int a, int b, int c, int d, int f, int g, int h, long e) { "
                "SWAP(e); }\n"));
    const json_t *bare = lint_findings(cross_build(CROSS_GCC " -O2 -c", file, "bare.o"));
    for (words name = WORDS("of_int", "of_long", "from_int", "from_long"); *name; name++)
        g_assert_cmpstr(verdict_for(bare, *name), ==, "unknown");
    for (words way = WORDS(CROSS_GCC " -O2 -g -c", CROSS_GCC " -O2 -gdwarf-4 -shared -fPIC"); *way;
         way++) {
        const json_t *typed = lint_findings(cross_build(*way, file, "typed"));
        for (words name = WORDS("of_int", "of_bool", "from_int"); *name; name++)
            g_assert_cmpstr(verdict_for(typed, *name), ==, "proved");
        for (words name = WORDS("of_long", "from_long", "shifted", "floating", "ninth"); *name;
             name++)
            g_assert_cmpstr(verdict_for(typed, *name), ==, "suspect");
    }
    const json_t *clangs = lint_findings(cross_build(CROSS_CLANG " -O2 -g -c", file, "clang.o"));
    g_assert_cmpstr(verdict_for(clangs, "of_int"), ==, "proved");
    g_assert_cmpstr(verdict_for(clangs, "of_long"), ==, "suspect");
}

static void test_exceptions(void) {
    if (!require_programs(WORDS("riscv64-linux-gnu-g++")))
        return;
    words file =
        WORDS(scratch_file("throw.cc", BY_HAND "void risk();\n"
                                               "void wrong(int *p, long *x) { long e = *x; try { "
                                               "risk(); e = 1; } catch (...) {} SWAP(e); }\n"
                                               "void right(int *p, int *x) { long e = *x; try { "
                                               "risk(); e = 1; } catch (...) {} SWAP(e); }\n"));
    for (words way = WORDS(CROSS_GCC " -O2 -c", CROSS_GCC " -O2 -shared -fPIC"); *way; way++) {
        const json_t *findings = lint_findings(cross_build(*way, file, "throw"));
        g_assert_cmpstr(verdict_for(findings, "wrong(int*, long*)"), ==, "suspect");
        g_assert_cmpstr(verdict_for(findings, "right(int*, int*)"), ==, "proved");
    }
}

static void test_other_files(void) {
    outcome result = run_inquest("lint", INQUEST);
    assert_status(result, 2);
    assert_contains(result.err, "lint checks only riscv64");
    result = run_inquest("lint", EXAMPLE "main.c");
    assert_status(result, 2);
    assert_contains(result.err, "main.c: this is not an ELF file");
}

/* Whatever the bytes of code, tables and DWARF, it ends with a verdict or a message. */
static void test_damage(void) {
    if (!require_programs(WORDS(CROSS_GCC)))
        return;
    const char *source =
        scratch_file("mixed.cc", BY_HAND
                     "int risk(int);\nvoid f(int *p, long e, int k) { try { switch (k) { case 0: "
                     "risk(3); case 1: e = risk(4); case 2: risk(9); case 3: e++; case 4: "
                     "risk(e); case 5: e = 2; } } catch (int) {} SWAP(e); }\n");
    g_autofree char *bytes = NULL;
    size_t size;
    g_file_get_contents(cross_build(CROSS_GCC " -O2 -g -c", WORDS(source), "mixed.o"), &bytes,
                        &size, NULL);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = g_test_slow() ? 100 : 2; round > 0; round--) {
        words paths = WORDS(INQUEST, "lint");
        for (int i = 0; i < 50; i++) {
            g_autofree char *copy = g_memdup2(bytes, size);
            for (int j = 0; j < 12; j++)
                copy[g_rand_int_range(random, 64, j < 4 ? 300 : (int)size)] =
                    (char)g_rand_int(random);
            const char *path = scratch_path("damaged.o");
            g_file_set_contents_full(path, copy, (gssize)size, G_FILE_SET_CONTENTS_NONE, 0644,
                                     NULL);
            paths = concat_words(paths, WORDS(path));
        }
        outcome result = run_words(paths);
        assert_contains(result.out, "lr.w loops in 50 files");
        g_assert_null(strstr(result.err, "Sanitizer"));
    }
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/lint/example", test_example);
    g_test_add_func("/lint/libraries", test_libraries);
    g_test_add_func("/lint/rules", test_rules);
    g_test_add_func("/lint/types", test_types);
    g_test_add_func("/lint/exceptions", test_exceptions);
    g_test_add_func("/lint/other-files", test_other_files);
    g_test_add_func("/lint/damage", test_damage);
    return g_test_run();
}
