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
static const char forms[] = "mmmmbz..mmmmbz.2mmmmbz..mmmmbz..mmmmbzp.mmmmbzp.mmmmbzp.mmmmbzp."
                            "rrrrrrrrrrrrrrrr..................VmppppzZbB....jjjjjjjjjjjjjjjj"
                            "BZ.BmmmmmmmmmmmV................oooo....bz......bbbbbbbbvvvvvvvv"
                            "BBw.VVBZe.w..b..mmmm....mmmmmmmmjjjjbbbbJJ.j....p.pp..fF......mm"
                            /* after 0F */
                            "mmmm.........m.Bmmmmmmmmmmmmmmmmmmmm....mmmmmmmm........3.A....."
                            "mmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmBBBBmmm.mm..mmmm"
                            "JJJJJJJJJJJJJJJJmmmmmmmmmmmmmmmm...mBmmm...mBmmmmmmmmmmmmmBmmmmm"
                            "mmBmBBBm........mmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmm";
G_STATIC_ASSERT(sizeof forms == 513);

enum {
    LOOKAHEAD = 32,           /* the most that lay_out() reads */
    LOWEST_ADDRESS = 0x10000, /* that Linux maps */
    ESCAPED = 0x100,          /* added to an opcode that follows 0F */
};

enum {
    PREFIX_OPERAND = 1,
    PREFIX_ADDRESS = 2,
    PREFIX_REPEAT = 4,
    PREFIX_LOCK = 8,
};

typedef struct layout {
    unsigned opcode, extension; /* the latter from ModRM */
    unsigned length;
    unsigned displacement; /* where one of 4 bytes starts; else 0 */
    unsigned immediate_size;
    bool is_branch, is_rip_relative, is_plain; /* the last: without REX or REP */
    bool is_locked, is_memory;
} layout;

/* `*at` is past the first byte, and is moved past the opcode. */
static char form_of_vector(const uint8_t *bytes, unsigned *at) {
    uint8_t first = bytes[*at - 1];
    unsigned map = first == 0xc5 ? 1 : bytes[*at] & (first == 0x62 ? 7 : 31);
    if (first == 0x8f && map < 8)
        return 'm'; /* pop */
    *at += first == 0xc5 ? 2 : first == 0x62 ? 4 : 3;
    char form = forms[ESCAPED + bytes[*at - 1]];
    if (map == 1)
        return form == 'B' || bytes[*at - 1] == 0x77 ? form : 'm';
    return map == 3 || map == 8 ? 'B' : map == 10 ? 'Z' : 'm';
}

/* This is the hottest code of a comparison. Its branches could not be predicted, so it has few. */
static layout lay_out(const uint8_t *bytes) {
    static const bool has_modrm[128] = {['m'] = 1, ['B'] = 1, ['Z'] = 1, ['f'] = 1, ['F'] = 1};
    static const uint8_t immediates[128] = {
        ['b'] = 1, ['B'] = 1, ['j'] = 1, ['w'] = 2, ['e'] = 3, ['z'] = 4,
        ['Z'] = 4, ['v'] = 4, ['J'] = 4, ['o'] = 8, ['f'] = 1, ['F'] = 4};
    static const uint8_t displacements[4] = {0, 1, 4, 0};
    layout result = {0};
    unsigned at = 0, prefixes = 0;
    for (; forms[bytes[at]] == 'p' && at < DISASSEMBLY_MAX_BYTES; at++)
        prefixes |= bytes[at] == 0x66   ? PREFIX_OPERAND
                    : bytes[at] == 0x67 ? PREFIX_ADDRESS
                    : bytes[at] == 0xf3 ? PREFIX_REPEAT
                    : bytes[at] == 0xf0 ? PREFIX_LOCK
                                        : 0;
    bool has_rex = (bytes[at] & 0xf0) == 0x40, is_wide = (bytes[at] & 0xf8) == 0x48;
    at += has_rex;
    bool is_escaped = bytes[at] == 0x0f;
    at += is_escaped;
    result.opcode = is_escaped * ESCAPED + bytes[at++];
    result.is_plain = !has_rex & !(prefixes & PREFIX_REPEAT);
    unsigned char form = forms[result.opcode];
    if (G_UNLIKELY(form == 'V')) {
        form = form_of_vector(bytes, &at);
    } else if (G_UNLIKELY(form == '3' || form == 'A')) {
        form = form == 'A' ? 'B' : 'm';
        at++;
    }

    /* As if there were a ModRM byte, so as not to wait for the form. */
    unsigned mode = bytes[at] >> 6, base = bytes[at] & 7;
    bool has_index = (mode != 3) & (base == 4), is_rip_relative = (bytes[at] & 0xc7) == 5;
    bool has_no_base = is_rip_relative | (((bytes[at] & 0xc7) == 4) & ((bytes[at + 1] & 7) == 5));
    unsigned displacement_size = displacements[mode] + 4 * has_no_base;
    result.extension = bytes[at] >> 3 & 7;
    result.is_locked = prefixes & PREFIX_LOCK;
    result.is_memory = has_modrm[form] & (mode != 3);
    result.is_rip_relative = has_modrm[form] & is_rip_relative;
    result.displacement = (at + 1 + has_index) * (has_modrm[form] & (displacement_size == 4));
    at += (1 + has_index + displacement_size) & -(unsigned)has_modrm[form];

    result.is_branch = (form | 0x20) == 'j';
    result.immediate_size = immediates[form] << (is_wide & (form == 'v'));
    if (G_UNLIKELY((form | 0x20) == 'f' && result.extension > 1))
        result.immediate_size = 0;
    else if (G_UNLIKELY(prefixes) &&
             (form == 'o' ? prefixes & PREFIX_ADDRESS
                          : prefixes & PREFIX_OPERAND && result.immediate_size == 4 && !is_wide &&
                                form != 'J'))
        result.immediate_size /= 2;
    result.length = at + result.immediate_size;
    return result;
}

static bool is_atomic(const layout *form) {
    bool is_xchg = (form->opcode | 1) == 0x87;
    bool is_fence = (form->opcode == ESCAPED + 0xae) & (form->extension >= 5) & form->is_plain;
    return form->is_locked | (is_xchg & form->is_memory) | (is_fence & !form->is_memory);
}

static uint16_t traits_of(const layout *form) {
    static const uint8_t traits[2 * ESCAPED] = {[0xc3] = TRAIT_LEAVES,
                                                [0xe9] = TRAIT_LEAVES,
                                                [0xeb] = TRAIT_LEAVES,
                                                [ESCAPED + 0x0b] = TRAIT_LEAVES,
                                                [ESCAPED + 0x1f] = TRAIT_NOP};
    return traits[form->opcode] | TRAIT_NOP * ((form->opcode == 0x90) & form->is_plain) |
           TRAIT_LEAVES * ((form->opcode == 0xff) & (form->extension == 4)) |
           TRAIT_ATOMIC * is_atomic(form);
}

static bool is_pc_relative(const code_relocation *relocation) {
    return relocation->type == R_X86_64_PC32 || relocation->type == R_X86_64_PLT32;
}

/* A displacement or an immediate of `size` bytes, which starts `at` bytes into the instruction. */
static inline void take_field(scan *self, instruction *each, const uint8_t *bytes, unsigned at,
                              unsigned size, bool is_relative, reference_use use) {
    const code_function *function = self->function;
    uint64_t value = (uint64_t)code_signed(code_number(bytes + at, 8), 8 * size);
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
    unsigned __int128 all, mask = (unsigned __int128)(UINT64_MAX >> (64 - 8 * size)) << 8 * at;
    memcpy(&all, each->bytes, sizeof all);
    all = (all & ~mask) | ((unsigned __int128)ADDRESS_BLANK << 8 * at & mask);
    memcpy(each->bytes, &all, sizeof all);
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
        if (form.is_rip_relative | (has_absolutes & (form.displacement > 0)))
            take_field(self, each, bytes, form.displacement, 4, form.is_rip_relative,
                       form.is_rip_relative && form.opcode != 0x8d ? USE_ACCESS : USE_ADDRESS);
        if (form.is_branch | (has_absolutes & (form.immediate_size >= 4)))
            take_field(self, each, bytes, form.length - form.immediate_size, form.immediate_size,
                       form.is_branch, form.is_branch ? USE_BRANCH : USE_ADDRESS);
        offset += form.length;
    }
}
