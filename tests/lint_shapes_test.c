/* Holds lint's verdicts against what compare-and-swaps really do under qemu. Each random shape
 * computes an expected value in two functions: one returns it, and the other swaps with it. The
 * swap must succeed, and store, on a word that holds what the first returned. */
#include "support/cross.h"

#include <stdio.h>

#define PICK(random, choices) (choices)[g_rand_int_range(random, 0, G_N_ELEMENTS(choices))]

static const char *const types[] = {"uint64_t", "int64_t",  "uint32_t", "int32_t", "uint32_t",
                                    "int32_t",  "uint16_t", "int16_t",  "uint8_t", "int8_t"};

static const char common[] =
    "#include <stdint.h>\n#include <stdlib.h>\n"
    "extern uint64_t cells[4];\n"
    "uint64_t wide(uint64_t); uint32_t word(uint64_t); int16_t half(uint64_t);\n"
    "void fill(uint64_t *, uint64_t); void halt(void) __attribute__((noreturn));\n";

static const char helpers[] =
    "#define LOCAL static __attribute__((noinline, unused))\n"
    "LOCAL uint64_t own_wide(uint64_t x) { return x * 3 + cells[1]; }\n"
    "LOCAL uint32_t own_word(uint64_t x) { return x * 5 + cells[2]; }\n"
    "#define BUILTIN(T) T old = e; return __atomic_compare_exchange_n((T *)p + lane % (4 / sizeof "
    "old), &old, ~old, 0, 5, 5)\n"
    "#define BY_HAND(expected) long old, status = 1; __asm__ volatile(\"1: lr.w %0, (%2); bne %0, "
    "%3, 2f; sc.w %1, %4, (%2); bnez %1, 1b; 2:\" : \"=&r\"(old), \"+&r\"(status) : \"r\"(p), "
    "\"r\"((long)(expected)), \"r\"(~e) : \"memory\"); return !status\n"
    "#define MASKED(mask, expected) long old, status = 1; __asm__ volatile(\"1: lr.w %0, (%2); "
    "and %0, %0, %4; bne %0, %3, 2f; not %0, %0; sc.w %1, %0, (%2); bnez %1, 1b; 2:\" : "
    "\"=&r\"(old), "
    "\"+&r\"(status) : \"r\"(p), \"r\"((long)(expected)), \"r\"((long)(mask)) : \"memory\"); "
    "return !status\n"
    "#define SHIFT (lane % 4 * 8)\n";

static const char driver[] = "#include <stdio.h>\n#include <string.h>\n"
                             "uint64_t cells[4], seed = 1;\n"
                             "uint64_t wide(uint64_t x) { return x * 0x9e3779b97f4a7c15; }\n"
                             "uint32_t word(uint64_t x) { return wide(x) >> 20; }\n"
                             "int16_t half(uint64_t x) { return word(x); }\n"
                             "void fill(uint64_t *to, uint64_t x) { *to = x; }\n"
                             "void halt(void) { abort(); }\n"
                             "uint64_t any(void) {\n"
                             "    seed = seed * 6364136223846793005 + 1442695040888963407;\n"
                             "    uint64_t x = wide(seed ^ seed >> 29);\n"
                             "    return seed >> 62 ? x : x >> (seed >> 40 & 63);\n"
                             "}\n"
                             "#define TRY(n, T) for (int i = 0; i < 400; i++) {\\\n"
                             "    uint64_t a = any(), b = any(), lane = any() & 3;\\\n"
                             "    for (int j = 0; j < 4; j++) cells[j] = any();\\\n"
                             "    uint32_t slot = any();\\\n"
                             "    T e = value_##n(a, b);\\\n"
                             "    memcpy((T *)&slot + lane % (4 / sizeof e), &e, sizeof e);\\\n"
                             "    uint32_t before = slot;\\\n"
                             "    if (!shape_##n(&slot, lane, a, b) || slot == before) { "
                             "printf(\"shape_%d\\n\", n); break; } }\n";

static const char *expression(GRand *random, int depth) {
    static const char *const leaves[] = {"a",
                                         "b",
                                         "a",
                                         "b",
                                         "cells[0]",
                                         "((uint32_t *)cells)[3]",
                                         "((int8_t *)cells)[9]",
                                         "0x80000001u",
                                         "77",
                                         "200",
                                         "wide(a)",
                                         "word(b)",
                                         "half(a)",
                                         "own_wide(b)",
                                         "own_word(a)"};
    static const char *const operators[] = {"+", "-", "*", "&", "|", "^", "& ~"};
    static const char *const unsigned_types[] = {"uint64_t", "uint32_t"};
    if (depth == 0)
        return PICK(random, leaves);
    const char *x = expression(random, depth - 1);
    const char *y = expression(random, g_rand_int_range(random, 0, depth));
    switch (g_rand_int_range(random, 0, 9)) {
    case 0:
        return text_of("(%s)%s", PICK(random, types), x);
    case 1:
        return text_of("((%s)%s >> %d)", types[g_rand_int_range(random, 0, 2)], x,
                       g_rand_int_range(random, 28, 38));
    case 2:
        return text_of("((%s)%s %s (%s & 31))", PICK(random, unsigned_types), x,
                       g_rand_boolean(random) ? "<<" : ">>", y);
    case 3:
        return text_of("(%s < %s ? %s : %s)", x, y, x, y);
    case 4:
        return text_of("((%s)%s %s 1000)", PICK(random, types), x,
                       g_rand_boolean(random) ? "/" : "%");
    case 5:
        return x;
    default:
        return text_of("((%s)%s %s %s)", PICK(random, unsigned_types), x, PICK(random, operators),
                       y);
    }
}

/* Statements that set `e`. */
static const char *body(GRand *random) {
    const char *x = expression(random, g_rand_int_range(random, 0, 3));
    const char *y = expression(random, g_rand_int_range(random, 0, 2));
    switch (g_rand_int_range(random, 0, 12)) {
    case 0:
        return text_of("if (word(b) & 1) e = %s; else e = %s;", x, y);
    case 1:
        return text_of("e = 3; switch (word(a) & 7) { case 0: e = half(a); break; case 1: e = "
                       "half(b) + 1; case 2: word(e); break; case 3: e = %s; case 4: break; "
                       "case 5: e = 9; wide(b); break; case 6: e = %s; }",
                       x, y);
    case 2:
        return text_of("e = %s; for (int i = 0; i < (b & 3); i++) e = e * 5u + %s;", x, y);
    case 3: /* all registers are taken, so that it is spilled */
        return text_of(
            "e = %s; __asm__ volatile(\"\" : \"+r\"(b) : : \"s1\", \"s2\", \"s3\", "
            "\"s4\", \"s5\", \"s6\", \"s7\", \"s8\", \"s9\", \"s10\", \"s11\"); word(b);",
            x);
    case 4:
        return text_of("uint64_t t = 5; fill(&t, %s); e = t;", x);
    case 5:
        return text_of("uint64_t t[4] = {1, 2, 3, 4}; t[a & 3] = %s; e = t[1];", x);
    case 6:
        return text_of("if (cells[3] == 0x123456789abcdef) halt(); e = %s;", x);
    case 7:
        return text_of("static void *const to[] = {&&one, &&two, &&three}; e = 1; "
                       "goto *to[word(a) %% 3]; one: e = %s; two: word(e); three:;",
                       x);
    case 8:
        return text_of("uint64_t t = %s; e = t < %s ? t : 7;", x,
                       g_rand_boolean(random) ? "0x7fffffff" : "0xf0000000");
    default:
        return text_of("e = %s;", x);
    }
}

/* With which compilers a swap is right whatever the value. The others only pass by luck. */
typedef enum soundness {
    UNSOUND,
    SOUND_WITH_CLANG,
    SOUND
} soundness;

static const struct swap {
    const char *type, *code;
    soundness sound;
} swaps[] = {
    {"uint32_t", "BUILTIN(uint32_t)", SOUND_WITH_CLANG},
    {"uint32_t", "BUILTIN(uint32_t)", SOUND_WITH_CLANG},
    {"int32_t", "BUILTIN(int32_t)", SOUND_WITH_CLANG},
    {"uint32_t", "BY_HAND(e)", UNSOUND},
    {"uint32_t", "BY_HAND(e)", UNSOUND},
    {"uint32_t", "BY_HAND((int32_t)e)", SOUND},
    {"int8_t", "BUILTIN(int8_t)", SOUND_WITH_CLANG},
    {"uint16_t", "BUILTIN(uint16_t)", SOUND_WITH_CLANG},
    {"uint8_t", "MASKED((int32_t)(255u << SHIFT), (int32_t)((uint32_t)(uint8_t)e << SHIFT))",
     SOUND},
    {"uint8_t", "MASKED((int32_t)(255u << SHIFT), (int32_t)((uint32_t)e << SHIFT))", UNSOUND},
    {"uint8_t", "MASKED((int32_t)(255u << SHIFT), (uint64_t)(uint8_t)e << SHIFT)", UNSOUND},
    {"uint8_t", "MASKED(255ul << SHIFT, (uint64_t)(uint8_t)e << SHIFT)", SOUND},
    {"uint8_t", "MASKED(255ul << SHIFT, (int32_t)((uint32_t)(uint8_t)e << SHIFT))", UNSOUND},
};

typedef struct batch {
    const char *shapes, *driver; /* a source and an object */
    const soundness *sound;      /* of each shape */
} batch;

static batch generate(guint32 seed, int count) {
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    g_autoptr(GString) shapes = g_string_new(text_of("%s%s", common, helpers));
    g_autoptr(GString) main = g_string_new(text_of("%s%sint main(void) {\n", common, driver));
    soundness *sound = keep(g_new(soundness, count));
    for (int i = 0; i < count; i++) {
        const char *a = PICK(random, types), *b = PICK(random, types), *e = PICK(random, types);
        const char *statements = body(random);
        const struct swap *swap = &PICK(random, swaps);
        sound[i] = swap->sound;
        const char *value = text_of("uint64_t value_%d(%s a, %s b)", i, a, b);
        const char *shape = text_of("int shape_%d(void *p, unsigned lane, %s a, %s b)", i, a, b);
        g_string_append_printf(shapes, "%s { %s e; %s return e; }\n%s { %s e; %s %s; }\n", value, e,
                               statements, shape, e, statements, swap->code);
        g_string_append_printf(main, "%s; %s; TRY(%d, %s)\n", value, shape, i, swap->type);
    }
    const char *source = scratch_file("driver.c", g_string_append(main, "}\n")->str);
    return (batch){scratch_file("shapes.c", shapes->str),
                   cross_build(CROSS_GCC " -c", WORDS(source), "driver.o"), sound};
}

typedef struct score {
    unsigned proved, unknown, suspect;
} score;

static score wrong_scores, lucky_scores, sound_scores;

/* --verbose shows each verdict that is not the best one. */
static void count(score *into, const json_t *finding, const char *context) {
    const char *verdict = text_in(finding, "verdict");
    bool is_right = into != &wrong_scores;
    if (g_test_verbose() && !g_str_equal(verdict, is_right ? "proved" : "suspect"))
        g_test_message("%s, but %s: %s: %s %s (%s)", is_right ? "behaves" : "misbehaves", verdict,
                       json_string_value(json_array_get(json_object_get(finding, "evidence"), 0)),
                       text_in(finding, "file"), text_in(finding, "function"), context);
    into->proved += g_str_equal(verdict, "proved");
    into->unknown += g_str_equal(verdict, "unknown");
    into->suspect += g_str_equal(verdict, "suspect");
}

static bool is_sound(batch shapes, const char *name, const char *command) {
    return shapes.sound[strtoul(name + strlen("shape_"), NULL, 10)] >=
           (g_str_has_prefix(command, CROSS_CLANG) ? SOUND_WITH_CLANG : SOUND);
}

/* A shape's loop may have been copied, and then its worst verdict counts. `names` is the findings
 * for the same code with its symbols. */
static void judge(batch shapes, const char *path, json_t *names, const char *failures,
                  const char *context) {
    g_autoptr(GHashTable) worst = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) by_address = g_hash_table_new(g_str_hash, g_str_equal);
    size_t i;
    json_t *finding, *findings = lint_findings(path);
    json_array_foreach(names, i, finding) {
        g_hash_table_insert(by_address, (void *)text_in(finding, "address"),
                            (void *)text_in(finding, "function"));
    }
    json_array_foreach(findings, i, finding) {
        const char *name = names ? g_hash_table_lookup(by_address, text_in(finding, "address"))
                                 : text_in(finding, "function");
        if (g_str_has_prefix(name, "shape_") && !g_hash_table_contains(worst, name))
            g_hash_table_insert(worst, (void *)name, finding);
    }
    g_auto(GStrv) failed = g_strsplit(failures, "\n", -1);
    for (char **name = failed; *name && **name; name++) {
        finding = g_hash_table_lookup(worst, *name);
        if (!finding || g_str_equal(text_in(finding, "verdict"), "proved"))
            g_error("%s misbehaves, and is %s in %s (%s)", *name, finding ? "proved" : "missing",
                    path, context);
        g_assert_false(is_sound(shapes, *name, context));
        count(&wrong_scores, finding, context);
        g_hash_table_remove(worst, *name);
    }
    GHashTableIter rest;
    g_hash_table_iter_init(&rest, worst);
    for (void *name, *each; g_hash_table_iter_next(&rest, &name, &each);)
        count(is_sound(shapes, name, context) ? &sound_scores : &lucky_scores, each, context);
}

static void try_build(batch shapes, const char *compiler, const char *flags) {
    const char *command = text_of("%s -w -c -fno-strict-aliasing -fwrapv %s", compiler, flags);
    const char *object = cross_build(command, WORDS(shapes.shapes), "shapes.o");
    const char *link = strstr(flags, "-fno-pic") ? CROSS_GCC " -no-pie" : CROSS_GCC;
    const char *program = cross_build(link, WORDS(object, shapes.driver, "-latomic"), "shapes");
    outcome run = run_command("qemu-riscv64", "-L", CROSS_LIBRARIES "..", program);
    assert_status(run, 0);
    judge(shapes, object, NULL, run.out, command);
    judge(shapes, program, NULL, run.out, command);
    judge(shapes, cross_build("riscv64-linux-gnu-strip", WORDS(program), "stripped"),
          lint_findings(program), run.out, command);
}

static void check_scores(void) {
    score wrong = wrong_scores, lucky = lucky_scores, sound = sound_scores;
    g_test_message("misbehaving: %u suspect, %u unknown", wrong.suspect, wrong.unknown);
    g_test_message("unsound, but behaving: %u proved, %u unknown, %u suspect", lucky.proved,
                   lucky.unknown, lucky.suspect);
    g_test_message("sound: %u proved, %u unknown, %u suspect", sound.proved, sound.unknown,
                   sound.suspect);
    g_assert_cmpuint(wrong.suspect, >, wrong.unknown);
    g_assert_cmpuint(lucky.proved, >, 2 * (lucky.unknown + lucky.suspect));
    g_assert_cmpuint(sound.proved, >, 2 * sound.unknown);
    g_assert_cmpuint(sound.proved, >, 50 * sound.suspect);
    wrong_scores = lucky_scores = sound_scores = (score){0};
}

static void test_some(void) {
    if (!require_programs(WORDS(CROSS_GCC, "clang", "qemu-riscv64")))
        return;
    batch shapes = generate(1, 60);
    try_build(shapes, CROSS_GCC, "-O2 -g");
    try_build(shapes, CROSS_CLANG, "-O2 -g");
    try_build(shapes, CROSS_CLANG, "-O0");
    check_scores();
}

static void test_many(void) {
    static const char *const levels[] = {"-O0", "-Og", "-O1", "-O2", "-O3", "-Os"};
    static const char *const variants[] = {"-g", "-march=rv64gc_zba_zbb_zbs -g", "-fno-pic",
                                           "-march=rv64g -msave-restore -mno-relax -g"};
    if (!require_programs(WORDS(CROSS_GCC, "clang", "qemu-riscv64")))
        return;
    guint32 seed = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(levels); i++) {
        for (size_t j = 0; j < G_N_ELEMENTS(variants); j++) {
            batch shapes = generate(++seed, 200);
            const char *flags = text_of("%s %s", levels[i], variants[j]);
            try_build(shapes, CROSS_GCC, flags);
            try_build(shapes, CROSS_CLANG, flags);
        }
    }
    check_scores();
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/lint-shapes/some", test_some);
    if (g_test_slow())
        g_test_add_func("/lint-shapes/many", test_many);
    return g_test_run();
}
