/* RISC-V: ld a0, -8(s0) */
#include "crash/decode/operands.h"

static void read_address(const decoding *self, memory_access *access, const char *operand) {
    const char *bracket = strchr(operand, '('), *base = bracket ? bracket + 1 : operand;
    access->displacement = operands_number(operand);
    if (!g_str_has_prefix(base, "zero"))
        access->base = operands_use(self, access, base);
}

static void add_access(decoding *self, const char *operand) {
    static const sized_mnemonics sizes[] = {{"lb lbu sb", 1},
                                            {"lh lhu sh flh fsh", 2},
                                            {"lw lwu sw flw fsw", 4},
                                            {"ld sd fld fsd", 8},
                                            {NULL, 0}};
    bool is_atomic = mnemonic_is(self, "lr.* sc.* amo*");
    unsigned size = !is_atomic                     ? operands_size(self->mnemonic, sizes)
                    : strstr(self->mnemonic, ".d") ? 8
                                                   : 4;
    access_kind kind = mnemonic_is(self, "amo*")         ? ACCESS_UPDATE
                       : mnemonic_is(self, "l* fl* vl*") ? ACCESS_READ
                                                         : ACCESS_WRITE;
    memory_access *access = operands_add_access(self, kind, size);
    access->is_atomic = is_atomic;
    access->alignment = is_atomic ? size : 1; /* Linux emulates the others */
    read_address(self, access, operand);
}

/* HotSpot stops by writing to a counter that can only be read. */
static bool is_trap(const decoding *self) {
    return mnemonic_is(self, "ebreak unimp") ||
           (mnemonic_is(self, "csrw csrrw") && strstr(self->result->text, " time,"));
}

void operands_riscv(decoding *self) {
    static const extension_mnemonics extensions[] = {
        {"v*", "V"},
        {"sh1add* sh2add* sh3add* add.uw slli.uw zext.w", "Zba"},
        {"andn orn xnor clz* ctz* cpop* max maxu min minu sext.b sext.h zext.h rol* ror* orc.b "
         "rev8",
         "Zbb"},
        {"bclr* bext* binv* bset*", "Zbs"},
        {"clmul*", "Zbc"},
        {"flh fsh", "Zfh"},
        {NULL, NULL}};
    self->result->extension = operands_extension(self->mnemonic, extensions);
    int operand = operands_find(self, '(');
    if (is_trap(self))
        self->result->kind = INSTRUCTION_TRAP;
    else if (mnemonic_is(self, "ret"))
        operands_add_jump(self, "ra");
    else if (mnemonic_is(self, "jr jalr") && self->operand_count)
        read_address(self, operands_add_access(self, ACCESS_JUMP, 0),
                     self->operands[self->operand_count - 1]);
    else if (operand >= 0)
        add_access(self, self->operands[operand]);
}
