/* The decoder against objdump and LLVM, and what is known of results against arithmetic. */
#include "binary/disassembler.h"
#include "binary/riscv_encoding.h"
#include "lint/bits.h"
#include "support/cross.h"

#include <inttypes.h>

static rv_instruction decode(uint32_t word) {
    return rv_decode((const uint8_t *)&word, sizeof word);
}

static uint32_t random_word(GRand *random) {
    static const uint8_t highs[] = {0x00, 0x01, 0x04, 0x05, 0x10, 0x14,
                                    0x20, 0x24, 0x30, 0x34, 0x35};
    uint32_t word = g_rand_int(random) | 3;
    if (g_rand_boolean(random))
        word = (word & 0x01ffffff) | (uint32_t)highs[g_rand_int(random) % sizeof highs] << 25;
    return (word & 0x1c) == 0x1c ? random_word(random) : word; /* which would be longer */
}

/* As `objdump -M no-aliases` has it, at address 0. */
static const char *spelled(rv_instruction code, uint64_t address) {
    const char *rd = rv_register_name(code.rd), *rs1 = rv_register_name(code.rs1);
    const char *rs2 = rv_register_name(code.rs2);
    uint64_t target = address + (uint64_t)(int64_t)code.immediate;
    if (rv_is_branch(&code))
        return text_of("%s\t%s,%s,%" PRIx64 " ", code.name, rs1, rs2, target);
    if (g_str_has_suffix(code.name, "ui") || code.operation == RV_AUIPC)
        return text_of("%s\t%s,0x%x", code.name, rd, (uint32_t)code.immediate >> 12);
    switch (code.operation) {
    case RV_JAL:
        return text_of("jal\t%s,%" PRIx64 " ", rd, target);
    case RV_LOAD:
    case RV_LOAD_UNSIGNED:
    case RV_JALR:
        return text_of("%s\t%s,%d(%s)", code.name, rd, code.immediate, rs1);
    case RV_STORE:
        return text_of("%s\t%s,%d(%s)", code.name, rs2, code.immediate, rs1);
    case RV_STORE_OTHER:
        return text_of(",%d(%s)", code.immediate, rs1);
    case RV_LR:
    case RV_SC:
        return code.name;
    case RV_SEXT:
    case RV_ZEXT:
    case RV_COUNT:
        return text_of("%s\t%s,%s", code.name, rd, rs1);
    default:
        if (g_str_equal(code.name, "rev8") || g_str_equal(code.name, "orc.b"))
            return text_of("%s\t%s,%s", code.name, rd, rs1);
        if (!code.has_immediate)
            return text_of("%s\t%s,%s,%s", code.name, rd, rs1, rs2);
        return g_regex_match_simple("^(s[lr][la]|ror|b)", code.name, 0, 0)
                   ? text_of("%s\t%s,%s,0x%x", code.name, rd, rs1, code.immediate)
                   : text_of("%s\t%s,%s,%d", code.name, rd, rs1, code.immediate);
    }
}

/* For an instruction without a name here, only what it writes matters. */
static void check_written(rv_instruction code, const char *text) {
    const char *operands = strchr(text, '\t');
    if (code.operation == RV_UNKNOWN || code.operation == RV_ILLEGAL || !operands ||
        g_str_has_prefix(text, "fence") || strstr(text, "fence."))
        return;
    unsigned written = 0;
    for (unsigned i = 0; i < RV_REGISTERS; i++)
        written = g_str_has_prefix(operands + 1, text_of("%s,", rv_register_name(i))) ? i : written;
    if (code.rd != written)
        g_error("`%s` is taken to write %s", text, rv_register_name(code.rd));
}

static void test_against_objdump(void) {
    if (!require_programs(WORDS(CROSS_GCC)))
        return;
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(GString) source = g_string_new(NULL);
    int count = g_test_slow() ? 500000 : 20000, named = 0;
    for (int i = 0; i < count; i++)
        g_string_append_printf(source, ".insn 4, %u\n", random_word(random));
    const char *object = cross_build(CROSS_GCC " -c -march=rv64gcv_zba_zbb_zbs_zfh",
                                     WORDS(scratch_file("words.s", source->str)), "words.o");
    g_auto(GStrv) lines = g_strsplit_set(
        run_command("riscv64-linux-gnu-objdump", "-d", "-M", "no-aliases", object).out, "\n", -1);
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) fields = g_strsplit(*line, "\t", 3);
        if (g_strv_length(fields) < 3)
            continue;
        rv_instruction code = decode((uint32_t)strtoul(fields[1], NULL, 16));
        if (fields[2][0] == '.') { /* newer than this objdump, or reserved */
            g_assert_true(!code.name || code.operation == RV_PICK_ZERO || code.operation == RV_LR);
        } else if (code.name) {
            assert_contains(fields[2], spelled(code, strtoull(fields[0], NULL, 16)));
            named++;
        } else {
            check_written(code, fields[2]);
        }
    }
    g_assert_cmpint(named, >, count / 5);
}

/* LLVM shows a compressed instruction as the one that it stands for. */
static void test_compressed_against_llvm(void) {
    g_assert_null(disassembler_problem(ISA_RISCV64));
    unsigned compared = 0;
    for (uint32_t half = 1; half <= UINT16_MAX; half++) {
        disassembly brief = (half & 3) == 3 ? (disassembly){0}
                                            : disassemble(ISA_RISCV64, (const uint8_t *)&half, 2);
        if (brief.length == 0 || g_str_has_prefix(brief.text, "c.")) /* a hint */
            continue;
        uint32_t word = riscv_expand((uint16_t)half);
        rv_instruction code = decode(word);
        disassembly whole = disassemble(ISA_RISCV64, (const uint8_t *)&word, 4);
        if ((half & 0xf003) == 0x8002 && code.operation == RV_ADD && code.rs1 == RV_ZERO)
            g_snprintf(whole.text, sizeof whole.text, "mv %s, %s", rv_register_name(code.rd),
                       rv_register_name(code.rs2));
        if (code.operation != RV_UNKNOWN || !g_str_has_prefix(brief.text, "lui"))
            g_assert_cmpstr(whole.text, ==, brief.text);
        compared++;
    }
    g_assert_cmpuint(compared, >, 44000);
}

static uint64_t random_number(GRand *random) {
    uint64_t number = (uint64_t)g_rand_int(random) << 32 | g_rand_int(random);
    int count = g_rand_int_range(random, 0, 64);
    return g_rand_boolean(random) ? number >> count : (uint64_t)((int64_t)number >> count);
}

static bool allows(known_bits known, uint64_t number) {
    return !(known.zeros & number) && !(known.ones & ~number) &&
           bits_constant(number).signs >= known.signs;
}

/* Something true of the number. */
static known_bits blurred(GRand *random, uint64_t number) {
    known_bits known = bits_constant(number);
    for (int i = g_rand_int_range(random, 0, 4); i > 0; i--)
        known =
            bits_either(known, bits_constant(g_rand_boolean(random) ? number ^ random_number(random)
                                                                    : ~number));
    return known;
}

/* qemu says what each instruction really gives. */
static void test_results_against_qemu(void) {
    if (!require_programs(WORDS(CROSS_GCC, "qemu-riscv64")))
        return;
    typedef struct trial {
        rv_instruction code;
        uint64_t a, b;
    } trial;
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    g_autoptr(GArray) trials = g_array_new(FALSE, FALSE, sizeof(trial));
    g_autoptr(GString) source = g_string_new(".globl _start\n_start: lla s0, results; mv s1, s0\n");
    while (trials->len < (g_test_slow() ? 100000u : 6000u)) {
        uint32_t word = (random_word(random) & ~0xf8f80u) | RV_A0 << 15 | RV_A0 << 7;
        trial each = {decode(word), random_number(random), random_number(random)};
        if (!each.code.name || each.code.operation < RV_ADD || each.code.rs1 != RV_A0 ||
            each.code.operation == RV_PICK_ZERO)
            continue;
        word = each.code.has_immediate ? word : (word & ~0x1f00000u) | RV_A1 << 20;
        each.b = each.code.has_immediate ? (uint64_t)(int64_t)each.code.immediate : each.b;
        g_string_append_printf(source,
                               "li a0, %" PRId64 "; li a1, %" PRId64
                               "; .insn 4, %u; sd a0, (s1); addi s1, s1, 8\n",
                               (int64_t)each.a, (int64_t)each.b, word);
        g_array_append_val(trials, each);
    }
    g_string_append_printf(source,
                           "li a0, 1; mv a1, s0; sub a2, s1, s0; li a7, 64; ecall\n"
                           "li a0, 0; li a7, 93; ecall\n.bss\nresults: .zero %u\n",
                           8 * trials->len);
    const char *program = cross_build(CROSS_GCC " -nostdlib -static -mno-relax",
                                      WORDS(scratch_file("trials.s", source->str)), "trials");
    outcome run = run_command("sh", "-c", "qemu-riscv64 \"$0\" | od -An -v -tx8", program);
    char *next = (char *)run.out;
    for (guint i = 0; i < trials->len; i++) {
        trial each = g_array_index(trials, trial, i);
        g_assert_nonnull(strpbrk(next, "0123456789abcdef"));
        uint64_t real = strtoull(next, &next, 16);
        for (int j = 0; j < 20; j++) {
            if (!allows(bits_compute(&each.code, blurred(random, each.a), blurred(random, each.b)),
                        real))
                g_error("%s of %#" PRIx64 " and %#" PRIx64 " can be %#" PRIx64, each.code.name,
                        each.a, each.b, real);
        }
    }
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/lint-instructions/objdump", test_against_objdump);
    g_test_add_func("/lint-instructions/compressed", test_compressed_against_llvm);
    g_test_add_func("/lint-instructions/results", test_results_against_qemu);
    return g_test_run();
}
