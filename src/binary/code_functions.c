/* Where functions start and end: by symbols, else by the unwind table, else by what is called. */
#include "binary/code_reader.h"
#include "binary/code_unwound.h"
#include "binary/riscv_encoding.h"

static bool holds_functions(const code_section *section) {
    return section->flags & SHF_EXECINSTR && section->bytes &&
           !g_str_has_prefix(section->name, ".plt") && strcmp(section->name, ".iplt") != 0;
}

static uint64_t end_of(const code_section *section) {
    return section->address + section->size;
}

static size_t aarch64_padding_at(const uint8_t *bytes, size_t size) {
    static const uint32_t nop = 0xd503201f;
    uint64_t word = size >= 4 ? code_number(bytes, 4) : nop;
    /* GNU ld puts its stubs for erratum 843419 in pages of their own, behind a jump over them. */
    size_t jump = word >> 14 == 5 << 12 ? 4 * (word & 0x3fff) : 0;
    if (size >= 8 && jump >= 4096 && jump % 4096 <= 8 && code_number(bytes + 4, 4) == nop)
        return MIN(jump, size);
    return !word || word == nop ? MIN(4, size) : 0;
}

static size_t padding_at(isa set, const uint8_t *bytes, size_t size) {
    if (set == ISA_AARCH64)
        return aarch64_padding_at(bytes, size);
    if (set == ISA_RISCV64)
        return size >= 2 && code_number(bytes, 2) <= 1           ? 2
               : size >= 4 && code_number(bytes, 4) == RISCV_NOP ? 4
                                                                 : 0;
    size_t at = 0;
    while (at + 1 < size && (bytes[at] == 0x66 || bytes[at] == 0x2e))
        at++;
    if (bytes[at] == 0x90 || bytes[at] == 0xcc || !bytes[at])
        return at + 1;
    if (size - at < 3 || bytes[at] != 0x0f || bytes[at + 1] != 0x1f)
        return 0;
    unsigned mode = bytes[at + 2] >> 6, has_index = (bytes[at + 2] & 7) == 4;
    return MIN(size, at + 3 + has_index + (mode == 1 ? 1 : mode == 2 ? 4 : 0));
}

static void add_function(code_member *self, const code_section *section, code_function added) {
    added.member = self;
    added.name = added.symbol_count ? added.symbols[0]->name : NULL;
    added.bytes = section->bytes + (added.address - section->address);
    g_array_append_val(self->functions, added);
}

/* How far the call or jump in these bytes goes; 0 if they are neither. On x86 that is a guess. */
static int64_t offset_of_transfer(isa set, const uint8_t *bytes, size_t size, bool *is_call) {
    uint64_t both = code_number(bytes, MIN(size, 8));
    uint32_t word = (uint32_t)both, next = (uint32_t)(both >> 32);
    if (set == ISA_X86_64) {
        *is_call = bytes[0] == 0xe8;
        return (bytes[0] & 0xfe) == 0xe8 ? 5 + code_signed(both >> 8, 32) : 0;
    }
    if (set == ISA_AARCH64) {
        *is_call = word >> 31;
        return code_bits(word, 26, 5) == 5 ? code_signed(word, 26) * 4 : 0;
    }
    word = riscv_word(word);
    *is_call = code_bits(word, 7, 5) == 1; /* it writes ra */
    if (riscv_opcode_of(word) == RISCV_AUIPC && riscv_opcode_of(next) == RISCV_JALR)
        return riscv_upper(word) + riscv_lower(next);
    return riscv_opcode_of(word) == RISCV_JAL ? riscv_jal_offset(word) : 0;
}

/* `jumps` gets code_range, from the jump to its target. */
static void add_transfers(isa set, const code_section *section, GArray *callees, GArray *jumps) {
    for (size_t at = 0; at < section->size;) {
        bool is_call;
        int64_t offset = offset_of_transfer(set, section->bytes + at, section->size - at, &is_call);
        code_range way = {section->address + at, section->address + at + (uint64_t)offset};
        if (offset && is_call)
            g_array_append_val(callees, way.end);
        else if (offset)
            g_array_append_val(jumps, way);
        at += set == ISA_AARCH64 ? 4 : set == ISA_RISCV64 ? riscv_length(section->bytes + at) : 1;
    }
}

/* A jump past the start of a function is a tail call. */
static void add_tail_callees(GArray *starts, const GArray *jumps) {
    g_array_sort(starts, code_compare_addresses);
    g_autoptr(GArray) known = g_array_copy(starts);
    for (guint i = 0; i < jumps->len; i++) {
        code_range way = g_array_index(jumps, code_range, i);
        if (code_count_below(known, way.start + 1) != code_count_below(known, way.end + 1))
            g_array_append_val(starts, way.end);
    }
}

/* Of uint64_t, in order: the addresses that are called, or that data points to. */
static GArray *likely_starts(const code_member *self) {
    GArray *starts = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    if (!self->is_stripped || self->is_object)
        return starts;
    g_autoptr(GArray) jumps = g_array_new(FALSE, FALSE, sizeof(code_range));
    for (guint i = 0; i < self->sections->len; i++) {
        const code_section *section = &g_array_index(self->sections, code_section, i);
        if (holds_functions(section))
            add_transfers(self->set, section, starts, jumps);
    }
    for (guint i = 0; i < self->relocations->len; i++) {
        const code_relocation *each = &g_array_index(self->relocations, code_relocation, i);
        if (!each->symbol)
            g_array_append_val(starts, each->addend);
    }
    add_tail_callees(starts, jumps);
    g_array_sort(starts, code_compare_addresses);
    return starts;
}

/* What is needed only for code that no symbol covers, and so is read on demand. */
typedef struct finder {
    code_member *member;
    GArray *unwound, *starts;
} finder;

static uint64_t next_likely_start(finder *self, uint64_t after) {
    if (!self->starts)
        self->starts = likely_starts(self->member);
    return code_address_after(self->starts, after);
}

static code_range next_unwound(finder *self, uint64_t from) {
    if (!self->unwound)
        self->unwound = code_unwound_ranges(self->member);
    size_t next = code_count_below(self->unwound, from);
    return next < self->unwound->len ? g_array_index(self->unwound, code_range, next)
                                     : (code_range){UINT64_MAX, UINT64_MAX};
}

static void add_nameless(finder *self, const code_section *section, uint64_t at, uint64_t end) {
    for (uint64_t unskipped = at; at < end;) {
        size_t padding =
            padding_at(self->member->set, section->bytes + (at - section->address), end - at);
        if (padding) {
            at += padding;
            continue;
        }
        code_range next = next_unwound(self, unskipped);
        code_function found = {.address = MIN(at, next.start), .is_guessed = next.start > at};
        uint64_t stop = found.is_guessed ? MIN(next.start, next_likely_start(self, at)) : next.end;
        unskipped = at = MIN(stop, end);
        found.size = at - found.address;
        add_function(self->member, section, found);
    }
}

/* Where a linker for aarch64 has moved one instruction of a function. */
static bool is_erratum_stub(const code_symbol *symbol) {
    return g_str_has_prefix(symbol->name, "e843419@") ||
           g_str_has_prefix(symbol->name, "__CortexA53843419_");
}

static void add_section(finder *self, const code_section *section) {
    code_member *member = self->member;
    const code_symbol *const *all = (const code_symbol *const *)member->symbols->pdata;
    size_t end = code_symbols_before(member, end_of(section));
    uint64_t covered = section->address;
    for (size_t first = code_symbols_before(member, covered), next; first < end; first = next) {
        const code_symbol *symbol = all[first];
        uint64_t size = 0;
        for (next = first; next < end && all[next]->address == symbol->address; next++)
            size = MAX(size, all[next]->size);
        if (!size && symbol->address < covered)
            continue; /* a label within a function */
        add_nameless(self, section, covered, symbol->address);
        if (!size) {
            uint64_t stop = next < end ? all[next]->address : end_of(section);
            code_range unwound = member->is_stripped ? next_unwound(self, symbol->address)
                                                     : (code_range){stop, stop};
            size = MIN(stop, unwound.start == symbol->address ? unwound.end : unwound.start) -
                   symbol->address;
        }
        size = MIN(size, end_of(section) - symbol->address);
        covered = MAX(covered, symbol->address + size);
        if (symbol->type != STT_OBJECT && !is_erratum_stub(symbol))
            add_function(member, section,
                         (code_function){.symbols = all + first,
                                         .symbol_count = next - first,
                                         .address = symbol->address,
                                         .size = size});
    }
    add_nameless(self, section, covered, end_of(section));
}

void code_find_functions(code_member *member) {
    finder self = {.member = member};
    for (guint i = 0; i < member->sections->len; i++) {
        const code_section *section = &g_array_index(member->sections, code_section, i);
        if (holds_functions(section))
            add_section(&self, section);
    }
    g_clear_pointer(&self.unwound, g_array_unref);
    g_clear_pointer(&self.starts, g_array_unref);
    const code_relocation *all = (const code_relocation *)member->relocations->data;
    for (size_t i = 0, first = 0; all && i < member->functions->len; i++) {
        code_function *each = &g_array_index(member->functions, code_function, i);
        while (first < member->relocations->len && all[first].address < each->address)
            first++;
        each->relocations = all + first;
        while (first + each->relocation_count < member->relocations->len &&
               each->relocations[each->relocation_count].address < each->address + each->size)
            each->relocation_count++;
    }
}

/* The address of the slot that a stub loads; 0 if it is no stub. */
static uint64_t slot_of_stub(isa set, const uint8_t *bytes, size_t size, uint64_t address) {
    static const uint32_t endbr64 = 0xfa1e0ff3, bti_c = 0xd503245f;
    size_t at =
        size >= 4 && (code_number(bytes, 4) == endbr64 || code_number(bytes, 4) == bti_c) ? 4 : 0;
    if (set == ISA_X86_64) {
        at += at < size && bytes[at] == 0xf2; /* bnd */
        return size >= at + 6 && code_number(bytes + at, 2) == 0x25ff
                   ? address + at + 6 + (uint64_t)code_signed(code_number(bytes + at + 2, 4), 32)
                   : 0;
    }
    if (size < at + 8)
        return 0;
    uint32_t high = (uint32_t)code_number(bytes + at, 4);
    uint32_t load = (uint32_t)code_number(bytes + at + 4, 4);
    if (set == ISA_AARCH64)
        return aarch64_page(high, address + at) + UINT64_C(8) * code_bits(load, 10, 12);
    return address + (uint64_t)(riscv_upper(high) + riscv_lower(load));
}

const code_relocation *code_stub_at(const code_member *member, uint64_t address) {
    const code_section *section = code_section_at(member, address);
    if (!section || !section->bytes || !(section->flags & SHF_EXECINSTR) ||
        holds_functions(section))
        return NULL;
    uint64_t slot = slot_of_stub(member->set, section->bytes + (address - section->address),
                                 end_of(section) - address, address);
    return code_relocation_at(member, slot);
}
