/* Decoding the faulting instruction. Real crashes are in core_test.c. */
#include "crash/fault.h"
#include "crash/parse/reader.h"
#include "support/run.h"

#include <inttypes.h>

enum {
    PC = 0x400000,
    NO_ADDRESS = 1,
};

static const struct {
    const char *arch, *bytes, *registers;
    uint64_t fault;
    const char *summary;
} cases[] = {
    /* mov rax, [rdi+8] */
    {"x86_64", "48 8b 47 08", "rdi=0", 0x8, "reads 8 bytes at rdi + 0x8 = 0x8: rdi is null"},
    /* mov [rbx+4*rcx-16], edx */
    {"x86_64", "89 54 8b f0", "rbx=7f0000001000 rcx=10", 0x7f0000001030,
     "writes 4 bytes at rbx + 4*rcx - 0x10 = 0x7f0000001030"},
    /* mov r10d, [r12+8*r11+12] */
    {"x86_64", "47 8b 54 dc 0c", "r12=0 r11=0", 0xc,
     "reads 4 bytes at r12 + 8*r11 + 0xc = 0xc: r11 is null"},
    /* mov r10d, [r12+8*r11+12] */
    {"x86_64", "47 8b 54 dc 0c", "r12=0 r11=e0000000", 0x70000000c,
     "reads 4 bytes at r12 + 8*r11 + 0xc = 0x70000000c"},
    /* the same, with a heap that does not start at 0 */
    {"x86_64", "47 8b 54 dc 0c", "r12=7f0000000000 r11=e0000000", 0x7f070000000c,
     "reads 4 bytes at r12 + 8*r11 + 0xc = 0x7f070000000c"},
    /* cmp byte ptr [rdx+rbx], 1: a card table */
    {"x86_64", "80 3c 1a 01", "rdx=7f0000000000 rbx=378031803", 0x7f0378031803,
     "reads 1 byte at rdx + rbx = 0x7f0378031803"},
    /* mov al, [rax+rsi] */
    {"x86_64", "8a 04 30", "rax=0 rsi=7f0000001000", 0x7f0000001000,
     "reads 1 byte at rax + rsi = 0x7f0000001000"},
    /* mov eax, [rsi+4*rax] */
    {"x86_64", "8b 04 86", "rsi=7f0000001000 rax=ffffffff", 0x7f0400000ffc,
     "reads 4 bytes at rsi + 4*rax = 0x7f0400000ffc: the index rax is 0xffffffff"},
    /* mov rax, [rdi+8*rdx] */
    {"x86_64", "48 8b 04 d7", "rdi=7f0000001000 rdx=fffffffffffffffe", 0x7f0000000ff0,
     "reads 8 bytes at rdi + 8*rdx = 0x7f0000000ff0"},
    /* cmp dword ptr [rax], 0 */
    {"x86_64", "83 38 00", "rax=ffffffffffffffff", 0xffffffffffffffff,
     "reads 4 bytes at rax = 0xffffffffffffffff: rax is -1, a small number and no pointer"},
    /* add [rax], rcx */
    {"x86_64", "48 01 08", "rax=dead00000000beef", NO_ADDRESS,
     "updates 8 bytes at rax = 0xdead00000000beef: rax cannot be a pointer"},
    /* lock cmpxchg [rdi], rbx */
    {"x86_64", "f0 48 0f b1 1f", "rdi=0", 0x0,
     "atomically updates 8 bytes at rdi = 0x0: rdi is null"},
    /* lock cmpxchg16b [rsi] */
    {"x86_64", "f0 48 0f c7 0e", "rsi=7f0000001008", NO_ADDRESS,
     "atomically updates 16 bytes at rsi = 0x7f0000001008, which must be a multiple of 16"},
    /* movups xmm0, [rsi] */
    {"x86_64", "0f 10 06", "rsi=7f0000001ff8", 0x7f0000002000,
     "reads 16 bytes at rsi = 0x7f0000001ff8"},
    /* vmovdqa64 [rsi] {k1}, zmm1 */
    {"x86_64", "62 f1 fd 49 7f 0e", "rsi=7f0000001020", NO_ADDRESS,
     "writes 64 bytes at rsi = 0x7f0000001020, which must be a multiple of 64"},
    /* mov eax, [rip+0x100] */
    {"x86_64", "8b 05 00 01 00 00", "", 0x400106, "reads 4 bytes at rip + 0x100 = 0x400106"},
    /* mov ecx, [eax] */
    {"x86_64", "67 8b 08", "rax=ffffffff00200000", 0x200000, "reads 4 bytes at eax = 0x200000"},
    /* rep movsq */
    {"x86_64", "f3 48 a5", "rdi=7f0000001000 rsi=0", 0x0,
     "reads 8 bytes at rsi = 0x0: rsi is null"},
    /* push rbp */
    {"x86_64", "55", "rsp=7f0000001000", 0x7f0000000ff8,
     "writes 8 bytes of the stack at rsp - 0x8 = 0x7f0000000ff8"},
    /* call [rax+0x10] */
    {"x86_64", "ff 50 10", "rax=7f0000005000 rsp=7f0000001000", 0x7f0000000ff8,
     "writes 8 bytes of the stack at rsp - 0x8 = 0x7f0000000ff8"},
    /* call r10 */
    {"x86_64", "41 ff d2", "r10=4000000000000001 rsp=7f0000001000", NO_ADDRESS,
     "jumps to r10 = 0x4000000000000001: r10 cannot be a pointer"},
    /* ret */
    {"x86_64", "c3", "rsp=7f0000001000", NO_ADDRESS,
     "returns to the address at rsp = 0x7f0000001000"},
    /* leave */
    {"x86_64", "c9", "rbp=0", 0x0, "reads 8 bytes of the stack at rbp = 0x0: rbp is null"},
    /* mov rax, fs:[0x28] */
    {"x86_64", "64 48 8b 04 25 28 00 00 00", "", NO_ADDRESS,
     "reads 8 bytes at an address in the thread's own segment"},
    /* idiv r8d */
    {"x86_64", "41 f7 f8", "r8=100000000", NO_ADDRESS, "divides by r8d, which is zero"},
    /* idiv rcx */
    {"x86_64", "48 f7 f9", "rcx=ffffffffffffffff", NO_ADDRESS,
     "divides by rcx = 0xffffffffffffffff, and the quotient does not fit"},
    /* out 0x80, al */
    {"x86_64", "e6 80", "", NO_ADDRESS,
     "is for the kernel alone: the pc is in data, or within another instruction"},
    /* hlt */
    {"x86_64", "f4", "", NO_ADDRESS, "is a trap, put there to stop the program"},
    /* lea rax, [rdi+8] */
    {"x86_64", "48 8d 47 08", "rdi=0", NO_ADDRESS, ""},
    /* fld dword ptr [eax+4*ecx] */
    {"x86", "d9 04 88", "eax=0 ecx=fa6", 0x3e98,
     "reads 4 bytes at eax + 4*ecx = 0x3e98: eax is null"},
    /* mov eax, [ecx+0x8049000] */
    {"x86", "8b 81 00 90 04 08", "ecx=0", 0x8049000,
     "reads 4 bytes at ecx + 0x8049000 = 0x8049000"},
    /* fstp qword ptr [ebx+0x20] */
    {"x86", "dd 5b 20", "ebx=fffffff0", 0x10,
     "writes 8 bytes at ebx + 0x20 = 0x10: ebx is -16, a small number and no pointer"},
    /* ldr x0, [x1, w2, sxtw #3] */
    {"aarch64", "20 d8 62 f8", "R1=ffff80001000 R2=ffffffff", 0xffff80000ff8,
     "reads 8 bytes at x1 + 8*w2 = 0xffff80000ff8"},
    /* stp x29, x30, [sp, #-32]! */
    {"aarch64", "fd 7b be a9", "sp=ffff80001000", 0xffff80000fe0,
     "writes 16 bytes at sp - 0x20 = 0xffff80000fe0"},
    /* strb w0, [x29], #4 */
    {"aarch64", "a0 47 00 38", "fp=0", 0x0, "writes 1 byte at x29 = 0x0: x29 is null"},
    /* ldrsw x0, [x3, #12] */
    {"aarch64", "60 0c 80 b9", "X3=0", 0xc, "reads 4 bytes at x3 + 0xc = 0xc: x3 is null"},
    /* casal w0, w1, [x2] */
    {"aarch64", "41 fc e0 88", "x2=ffff8000100e", 0xffff8000100e,
     "atomically updates 4 bytes at x2 = 0xffff8000100e, which must be a multiple of 4"},
    /* stlxr w0, x1, [x2] */
    {"aarch64", "41 fc 00 c8", "x2=0", 0x0, "atomically writes 8 bytes at x2 = 0x0: x2 is null"},
    /* ld1 {v0.16b, v1.16b}, [x0], #32 */
    {"aarch64", "00 a0 df 4c", "x0=ffff80000ff0", 0xffff80001000,
     "reads 32 bytes at x0 = 0xffff80000ff0"},
    /* ldr x0, [x1] */
    {"aarch64", "20 00 40 f9", "x1=b400ffff80001000", 0xffff80001000,
     "reads 8 bytes at x1 = 0xb400ffff80001000"},
    /* dc zva, x3 */
    {"aarch64", "23 74 0b d5", "x3=ffff80001000", 0xffff80001000, "writes at x3 = 0xffff80001000"},
    /* dcps1 #0xdeae */
    {"aarch64", "c1 d5 bb d4", "", NO_ADDRESS, "is a trap, put there to stop the program"},
    /* ld a0, 8(s0) */
    {"riscv64", "08 64", "x8=0", 0x8, "reads 8 bytes at s0 + 0x8 = 0x8: s0 is null"},
    /* sh a0, -2(t3) */
    {"riscv64", "23 1f ae fe", "x28=3f80001000", 0x3f80000ffe,
     "writes 2 bytes at t3 - 0x2 = 0x3f80000ffe"},
    /* lr.w.aq a0, (a1) */
    {"riscv64", "2f a5 05 14", "x11=3f80001002", 0x3f80001002,
     "atomically reads 4 bytes at a1 = 0x3f80001002, which must be a multiple of 4"},
    /* amoadd.d a0, a1, (a2) */
    {"riscv64", "2f 35 b6 00", "x12=0", 0x0, "atomically updates 8 bytes at a2 = 0x0: a2 is null"},
    /* csrrw x0, time, x0 */
    {"riscv64", "73 10 10 c0", "", NO_ADDRESS, "is a trap, put there to stop the program"},
    /* ld 9, 104(9) */
    {"ppc64le", "68 00 29 e9", "r9=0", 0x68, "reads 8 bytes at r9 + 0x68 = 0x68: r9 is null"},
    /* stdx 27, 9, 28 */
    {"ppc64le", "2a e1 69 7f", "r9=7fff00001000 r28=80", 0x7fff00001080,
     "writes 8 bytes at r9 + r28 = 0x7fff00001080"},
    /* lwarx 3, 0, 4 */
    {"ppc64", "7c 60 20 28", "r0=5 r4=10000002", 0x10000002,
     "atomically reads 4 bytes at r4 = 0x10000002, which must be a multiple of 4"},
    /* lg %r1, 8(%r2,%r3) */
    {"s390x", "e3 12 30 08 00 04", "r2=10 r3=3ff80001000", 0x3ff80001000,
     "reads 8 bytes at r3 + r2 + 0x8 = 0x3ff80001018"},
    /* mvc 0(24,%r1), 16(%r2) */
    {"s390x", "d2 17 10 00 20 10", "r1=3ff80001000 r2=0", 0x0,
     "reads 24 bytes at r2 + 0x10 = 0x10: r2 is null"},
    /* ldr r0, [r11, #-8] */
    {"arm", "08 00 1b e5", "fp=0", 0xfffffff8,
     "reads 4 bytes at r11 - 0x8 = 0xfffffff8: r11 is null"},
    /* ldrd r0, r1, [r2, #8] */
    {"arm", "d8 00 c2 e1", "r2=b6001002", 0xb600100a,
     "reads 8 bytes at r2 + 0x8 = 0xb600100a, which must be a multiple of 4"},
    /* push {r4, r5, lr} */
    {"arm", "30 40 2d e9", "sp=b6001000", 0xb6000ff4,
     "writes 12 bytes of the stack at sp - 0xc = 0xb6000ff4"},
};

/* The bytes lie at `address`, and their heading says `around`. */
static machine *machine_with(const char *arch, uint64_t pc, uint64_t around, uint64_t address,
                             const char *bytes, const char *registers) {
    machine *state = machine_new(arch, pc);
    uint8_t code[32];
    size_t count = 0;
    for (char *rest = (char *)bytes; *rest;)
        code[count++] = (uint8_t)g_ascii_strtoull(rest, &rest, 16);
    machine_set_code(state, around, address, code, count);
    g_auto(GStrv) each = g_strsplit(registers, " ", 0);
    for (char **pair = each; *pair; pair++) {
        char *value = *pair;
        const char *name = strsep(&value, "=");
        machine_set_register(state, name, g_ascii_strtoull(value, NULL, 16));
    }
    return state;
}

static instruction decode(const char *arch, const char *bytes, const char *registers,
                          uint64_t fault) {
    g_autoptr(machine) state = machine_with(arch, PC, PC, PC, bytes, registers);
    return instruction_decode(state, fault == NO_ADDRESS ? NULL : &fault);
}

static void test_accesses(void) {
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        instruction decoded =
            decode(cases[i].arch, cases[i].bytes, cases[i].registers, cases[i].fault);
        g_assert_cmpstr(decoded.summary, ==, cases[i].summary);
        g_assert_cmpstr(decoded.bytes, ==, cases[i].bytes);
        g_assert_cmpint(decoded.explains_fault, ==, cases[i].fault != NO_ADDRESS);
    }
}

static void test_extensions(void) {
    static const struct {
        const char *arch, *bytes, *extension;
    } needs[] = {
        {"x86_64", "62 f1 75 48 fe c2", "AVX-512"}, /* vpaddd zmm0, zmm1, zmm2 */
        {"x86_64", "c5 f5 ef c2", "AVX2"},          /* vpxor ymm0, ymm1, ymm2 */
        {"x86_64", "c5 f0 57 c2", "AVX"},           /* vxorps xmm0, xmm1, xmm2 */
        {"x86_64", "c4 e2 71 f7 c3", "BMI2"},       /* shlx eax, ebx, ecx */
        {"x86_64", "01 d8", NULL},                  /* add eax, ebx */
        {"aarch64", "41 00 e0 b8", "LSE"},          /* ldaddal w0, w1, [x2] */
        {"aarch64", "e0 e3 20 04", "SVE"},          /* cntb x0 */
        {"riscv64", "33 c5 c5 20", "Zba"},          /* sh2add a0, a1, a2 */
        {"riscv64", "87 60 05 02", "V"},            /* vle32.v v1, (a0) */
    };
    for (size_t i = 0; i < G_N_ELEMENTS(needs); i++)
        g_assert_cmpstr(decode(needs[i].arch, needs[i].bytes, "", NO_ADDRESS).extension, ==,
                        needs[i].extension);
}

static void test_thumb(void) {
    g_assert_cmpstr(decode("arm", "48 68", "cpsr=60000030 r1=0", 4).text, ==, "ldr r0, [r1, #0x4]");
}

static void test_no_blame_without_agreement(void) {
    instruction elsewhere = decode("x86_64", "48 8b 47 08", "rdi=0", 0x7f0000001000);
    g_assert_false(elsewhere.explains_fault);
    g_assert_cmpint(elsewhere.culprit, ==, CULPRIT_NONE);
    instruction unknown = decode("x86_64", "48 8b 47 08", "", 8);
    g_assert_cmpstr(unknown.summary, ==, "reads 8 bytes at rdi + 0x8");
    g_assert_cmpint(unknown.culprit, ==, CULPRIT_NONE);
}

static void test_nothing_to_decode(void) {
    g_assert_cmpint(decode("x86_64", "", "", 8).kind, ==, INSTRUCTION_NO_BYTES);
    g_assert_cmpint(decode("x86_64", "48 8b", "", 8).kind, ==, INSTRUCTION_NO_BYTES);
    g_assert_cmpint(decode("aarch64", "ff ff ff ff", "", NO_ADDRESS).kind, ==, INSTRUCTION_INVALID);
    g_assert_cmpint(decode("sparc", "01 00 00 00", "", 8).kind, ==, INSTRUCTION_NO_DECODER);
}

static void test_bad_jump(void) {
    /* What lies at the pc is the program's data. */
    instruction into_data = decode("x86_64", "68 75 6e 74 65 72", "", PC);
    g_assert_cmpstr(into_data.summary, ==, "jumps to 0x400000");
    g_assert_cmpstr(into_data.bytes, ==, "");

    const uint64_t null = 0;
    g_autoptr(machine) x86 =
        machine_with("x86_64", 0, PC, PC - 4, "90 41 ff d2 c9 c3", "r10=0 rdx=5");
    g_assert_cmpstr(instruction_decode(x86, &null).summary, ==, "jumps to r10 = 0x0: r10 is null");
    g_autoptr(machine) arm =
        machine_with("aarch64", 0, PC, PC - 4, "00 01 3f d6 1f 20 03 d5", "R8=0");
    g_assert_cmpstr(instruction_decode(arm, &null).text, ==, "blr x8");
}

static void test_without_llvm(void) {
    if (g_test_subprocess()) {
        g_setenv("INQUEST_LLVM", scratch_path("libLLVM.so"), TRUE);
        instruction decoded = decode("x86_64", "48 8b 47 08", "rdi=0", 8);
        g_assert_cmpint(decoded.kind, ==, INSTRUCTION_NO_DECODER);
        assert_contains(decoded.problem, "install libllvm");
        return;
    }
    g_test_trap_subprocess(NULL, 0, G_TEST_SUBPROCESS_DEFAULT);
    g_test_trap_assert_passed();
}

static void test_random_bytes(void) {
    static const char *const arches[] = {"x86_64", "x86",     "aarch64", "arm",
                                         "thumb",  "riscv64", "ppc64le", "s390x"};
    g_autoptr(GRand) random = g_rand_new_with_seed(8);
    for (size_t i = 0; i < G_N_ELEMENTS(arches); i++) {
        unsigned accesses = 0;
        for (unsigned round = 0; round < (g_test_slow() ? 2000000 : 10000); round++) {
            uint8_t code[16];
            for (size_t j = 0; j < sizeof code; j++)
                code[j] = (uint8_t)g_rand_int(random);
            g_autoptr(machine) state = machine_new(arches[i], PC);
            machine_set_code(state, PC, PC, code, sizeof code);
            accesses += instruction_decode(state, NULL).access_count;
        }
        g_assert_cmpuint(accesses, >, 0);
    }
}

/* The system's address is the oracle. */
static void check_sample(crash_log *log, void *agreed) {
    instruction decoded = instruction_of_log(log);
    bool has_address = crash_known(log->error.address) && log->error.address.value != UINT64_MAX &&
                       g_strcmp0(log->error.code, "SI_KERNEL") != 0;
    if (decoded.access_count && decoded.accesses[0].has_address) {
        if (has_address ? !decoded.explains_fault : !decoded.accesses[0].is_non_canonical)
            g_test_fail_printf("%s: %s %s, but the address is 0x%" PRIx64, log->file, decoded.text,
                               decoded.summary, log->error.address.value);
        ++*(unsigned *)agreed;
    }
    crash_log_free(log);
}

static void test_samples(void) {
    const char *samples = require_samples("hs_err");
    if (!samples)
        return;
    g_autoptr(GDir) directory = g_dir_open(samples, 0, NULL);
    unsigned agreed = 0;
    for (const char *name; (name = g_dir_read_name(directory));) {
        g_autoptr(input) in = input_open(text_of("%s/%s", samples, name));
        crash_read(in, check_sample, &agreed);
    }
    g_test_message("%u addresses agree", agreed);
    g_assert_cmpuint(agreed, >=, 25);
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/instruction/accesses", test_accesses);
    g_test_add_func("/instruction/extensions", test_extensions);
    g_test_add_func("/instruction/thumb", test_thumb);
    g_test_add_func("/instruction/no-blame-without-agreement", test_no_blame_without_agreement);
    g_test_add_func("/instruction/nothing-to-decode", test_nothing_to_decode);
    g_test_add_func("/instruction/bad-jump", test_bad_jump);
    g_test_add_func("/instruction/without-llvm", test_without_llvm);
    g_test_add_func("/instruction/random-bytes", test_random_bytes);
    g_test_add_func("/instruction/samples", test_samples);
    return g_test_run();
}
