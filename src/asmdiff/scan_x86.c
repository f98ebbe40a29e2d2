/* The length of x86-64 instructions, and where their addresses are. */
#include "asmdiff/scan.h"

/*
 * What follows each opcode:
 *   .  nothing         m  ModRM            j, J  a branch's offset of 1 or 4 bytes
 *   b  1 byte          B  ModRM, 1 byte    f, F  as B and Z for `test`, else as m
 *   z  2 or 4 bytes    Z  ModRM, 2 or 4    v     as z, or 8 bytes with REX.W
 *   w  2 bytes         e  3 bytes          o     an address of 8 bytes
 * Or it is no opcode: p is a prefix, r is REX, V starts VEX, EVEX or XOP, and 2, 3 and A lead to
 * the maps 0F, 0F38 and 0F3A. What is invalid counts as one byte.
 */
static const char first_map[] = "mmmmbz..mmmmbz.2mmmmbz..mmmmbz..mmmmbzp.mmmmbzp.mmmmbzp.mmmmbzp."
                                "rrrrrrrrrrrrrrrr..................VmppppzZbB....jjjjjjjjjjjjjjjj"
                                "BZ.BmmmmmmmmmmmV................oooo....bz......bbbbbbbbvvvvvvvv"
                                "BBw.VVBZe.w..b..mmmm....mmmmmmmmjjjjbbbbJJ.j....p.pp..fF......mm";
static const char second_map[] = "mmmm.........m.Bmmmmmmmmmmmmmmmmmmmm....mmmmmmmm........3.A....."
                                 "mmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmBBBBmmm.mm..mmmm"
                                 "JJJJJJJJJJJJJJJJmmmmmmmmmmmmmmmm...mBmmm...mBmmmmmmmmmmmmmBmmmmm"
                                 "mmBmBBBm........mmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmm";
G_STATIC_ASSERT(sizeof first_map == 257 && sizeof second_map == 257);

enum {
    LOOKAHEAD = 32,           /* the most that lay_out() reads */
    LOWEST_ADDRESS = 0x10000, /* that Linux maps */
    ESCAPED = 0x100,          /* added to the opcodes of the second map */
};

typedef struct layout {
    unsigned opcode, extension; /* the latter from ModRM */
    unsigned length;
    unsigned displacement; /* where one of 4 bytes starts; else 0 */
    unsigned immediate_size;
    bool is_branch, is_rip_relative, is_repeated, has_rex;
} layout;

/* `*at` is past the first byte, and is moved past the opcode. */
static char form_of_vector(const uint8_t *bytes, unsigned *at) {
    uint8_t first = bytes[*at - 1];
    unsigned map = first == 0xc5 ? 1 : bytes[*at] & (first == 0x62 ? 7 : 31);
    if (first == 0x8f && map < 8)
        return 'm'; /* pop */
    *at += first == 0xc5 ? 2 : first == 0x62 ? 4 : 3;
    char form = second_map[bytes[*at - 1]];
    if (map == 1)
        return form == 'B' || bytes[*at - 1] == 0x77 ? form : 'm';
    return map == 3 || map == 8 ? 'B' : map == 10 ? 'Z' : 'm';
}

static unsigned skip_modrm(const uint8_t *bytes, unsigned at, layout *result) {
    unsigned mode = bytes[at] >> 6, base = bytes[at] & 7;
    result->extension = bytes[at++] >> 3 & 7;
    if (mode == 3)
        return at;
    result->is_rip_relative = mode == 0 && base == 5;
    if (base == 4)
        base = bytes[at++] & 7;
    if (mode == 1 || (mode == 0 && base != 5))
        return at + mode;
    result->displacement = at;
    return at + 4;
}

static layout lay_out(const uint8_t *bytes) {
    layout result = {0};
    unsigned at = 0, rex = 0, operand = 4, address = 8;
    char form;
    while (((form = first_map[bytes[at++]]) == 'r' || form == 'p') && at < DISASSEMBLY_MAX_BYTES) {
        uint8_t prefix = bytes[at - 1];
        rex = form == 'r' ? prefix : 0;
        operand = prefix == 0x66 ? 2 : operand;
        address = prefix == 0x67 ? 4 : address;
        result.is_repeated |= prefix == 0xf3;
    }
    result.has_rex = rex;
    result.opcode = bytes[at - 1];
    operand = rex & 8 ? 4 : operand;
    if (form == '2') {
        result.opcode = ESCAPED + bytes[at];
        form = second_map[bytes[at++]];
        at += form == '3' || form == 'A';
    } else if (form == 'V') {
        form = form_of_vector(bytes, &at);
    }
    switch (form) {
    case 'm':
    case '3':
        at = skip_modrm(bytes, at, &result);
        break;
    case 'B':
    case 'A':
    case 'Z':
        at = skip_modrm(bytes, at, &result);
        result.immediate_size = form == 'Z' ? operand : 1;
        break;
    case 'f':
    case 'F':
        at = skip_modrm(bytes, at, &result);
        result.immediate_size = result.extension > 1 ? 0 : form == 'F' ? operand : 1;
        break;
    case 'j':
    case 'J':
        result.is_branch = true;
        result.immediate_size = form == 'J' ? 4 : 1;
        break;
    case 'z':
    case 'v':
        result.immediate_size = form == 'v' && rex & 8 ? 8 : operand;
        break;
    default:
        result.immediate_size = form == 'b'   ? 1
                                : form == 'w' ? 2
                                : form == 'e' ? 3
                                : form == 'o' ? address
                                              : 0;
    }
    result.length = at + result.immediate_size;
    return result;
}

static uint8_t traits_of(const layout *form) {
    switch (form->opcode) {
    case 0x90:
        return form->is_repeated || form->has_rex ? 0 : TRAIT_NOP;
    case ESCAPED + 0x1f:
        return TRAIT_NOP;
    case 0xc3:
    case 0xe9:
    case 0xeb:
    case ESCAPED + 0x0b:
        return TRAIT_LEAVES;
    case 0xff:
        return form->extension == 4 ? TRAIT_LEAVES : 0;
    default:
        return 0;
    }
}

static bool is_pc_relative(const code_relocation *relocation) {
    return relocation->type == R_X86_64_PC32 || relocation->type == R_X86_64_PLT32;
}

/* A displacement or an immediate of `size` bytes, which starts `at` bytes into the instruction. */
static void take_field(scan *self, instruction *each, unsigned at, unsigned size, bool is_relative,
                       reference_use use) {
    const code_function *function = self->function;
    uint64_t value = (uint64_t)code_signed(code_number(each->bytes + at, size), 8 * size);
    const code_relocation *relocation =
        function->relocation_count ? scan_relocation(self, each->offset + at) : NULL;
    if (relocation)
        scan_refer_by(each, use, relocation,
                      is_relative || is_pc_relative(relocation) ? each->length - at : 0);
    else if (is_relative)
        scan_refer(each, use, function->address + each->offset + each->length + value);
    else if (function->member->is_fixed && value >= LOWEST_ADDRESS && value <= INT32_MAX)
        scan_refer(each, use, value)->is_unsure = true;
    else
        return;
    memcpy(each->bytes + at, &(uint64_t){X86_BLANK}, size);
}

void scan_x86(scan *self) {
    const code_function *function = self->function;
    bool has_absolutes = function->member->is_fixed || function->relocation_count;
    uint8_t tail[LOOKAHEAD];
    for (size_t offset = 0; offset < function->size;) {
        const uint8_t *bytes = function->bytes + offset;
        size_t left = function->size - offset;
        if (left < LOOKAHEAD)
            bytes = memcpy(memset(tail, 0, sizeof tail), bytes, left);
        layout form = lay_out(bytes);
        if (form.length > MIN(left, DISASSEMBLY_MAX_BYTES))
            form = (layout){.length = 1};
        instruction *each = scan_add(self, offset, form.length);
        each->traits = traits_of(&form);
        if (form.is_rip_relative || (form.displacement && has_absolutes))
            take_field(self, each, form.displacement, 4, form.is_rip_relative,
                       form.is_rip_relative && form.opcode != 0x8d ? USE_ACCESS : USE_ADDRESS);
        if (form.is_branch || (form.immediate_size >= 4 && has_absolutes))
            take_field(self, each, form.length - form.immediate_size, form.immediate_size,
                       form.is_branch, form.is_branch ? USE_BRANCH : USE_ADDRESS);
        offset += form.length;
    }
}
