#include "asmdiff/place.h"

#include "asmdiff/literals.h"
#include "binary/demangle.h"

#include <inttypes.h>

enum {
    BRIEF_WIDTH = 40,
    FULL_WIDTH = 400,
    RISCV_THREAD_BIAS = 0x800,
};

static place *keep(place made) {
    edition *owner = made.unit->edition;
    if (owner->place_count % PLACES_IN_BLOCK == 0)
        g_ptr_array_add(owner->blocks, g_new(place, PLACES_IN_BLOCK));
    place *kept = edition_place(owner, owner->place_count++);
    *kept = made;
    return kept;
}

static place *named(unit *owner, const char *name, uint64_t address, int64_t offset) {
    return keep((place){.kind = PLACE_NAMED,
                        .unit = owner,
                        .address = address,
                        .name = name,
                        .offset = offset,
                        .hint = name_hash(name) + (uint64_t)offset});
}

/* `variant` tells apart the places at one address. */
static uint64_t key_of(const unit *owner, uint64_t address, uint64_t variant) {
    return address + hash_mix(hash_mix(0, (uintptr_t)owner), variant);
}

static place *recall(const unit *owner, uint64_t key) {
    return GSIZE_TO_POINTER(id_map_find(&owner->edition->known_places, key)->value);
}

static place *remember(uint64_t key, place *made) {
    *id_map_place(&made->unit->edition->known_places, key) = (uintptr_t)made;
    return made;
}

static place *whole_variable(unit *owner, const code_symbol *symbol) {
    uint64_t key = key_of(owner, symbol->address, (uintptr_t)symbol);
    place *whole = recall(owner, key);
    return whole ? whole : remember(key, named(owner, symbol->name, symbol->address, 0));
}

/* A vtable is no constant of its users: one more method would change every constructor. */
static place *in_variable(unit *owner, const code_symbol *symbol, int64_t offset) {
    uint64_t address = symbol->address + (uint64_t)offset;
    place *made = named(owner, symbol->name, address, offset);
    const code_section *section = code_section_at(owner->member, symbol->address);
    if (symbol->size - 1 < UINT32_MAX && literals_are_in(owner->member, section) &&
        !literals_are_among_variables(section) && !g_str_has_prefix(symbol->name, "_ZT"))
        made->constant = symbol;
    else if (symbol_is_numbered(symbol))
        made->numbered = whole_variable(owner, symbol);
    return made;
}

static place *place_of_symbol(unit *owner, const code_symbol *symbol, int64_t offset) {
    if (!symbol->section)
        return named(owner, symbol->name, 0, offset);
    return symbol->type == STT_OBJECT ? in_variable(owner, symbol, offset)
                                      : place_at(owner, symbol->address + (uint64_t)offset);
}

static bool is_thread_local(const code_member *member, uint32_t type) {
    if (member->set == ISA_X86_64)
        return (type >= R_X86_64_DTPMOD64 && type <= R_X86_64_TPOFF64) || type == R_X86_64_TLSDESC;
    if (member->set == ISA_AARCH64)
        return type >= R_AARCH64_TLS_DTPMOD && type <= R_AARCH64_TLSDESC;
    return type >= R_RISCV_TLS_DTPMOD32 && type <= R_RISCV_TLS_TPREL64;
}

static place *place_of_relocation(unit *owner, const code_relocation *relocation) {
    if (relocation->symbol)
        return place_of_symbol(owner, relocation->symbol, relocation->addend);
    if (!is_thread_local(owner->member, relocation->type))
        return place_at(owner, (uint64_t)relocation->addend);
    /* The slot after a module's has the offset. On x86 that is 0, and the code adds the rest. */
    bool is_module =
        relocation->type == R_X86_64_DTPMOD64 ||
        (owner->member->set == ISA_RISCV64 && relocation->type == R_RISCV_TLS_DTPMOD64);
    uint64_t offset = is_module ? literals_number(owner->member, relocation->address + 8, 8)
                                : (uint64_t)relocation->addend;
    if (is_module && owner->member->set == ISA_RISCV64)
        offset += RISCV_THREAD_BIAS;
    const code_symbol *variable = code_thread_local_at(owner->member, offset);
    if (variable && (offset || !is_module || owner->member->set == ISA_RISCV64))
        return named(owner, variable->name, 0, (int64_t)(offset - variable->address));
    return keep((place){.kind = PLACE_NAMELESS, .unit = owner, .address = relocation->address});
}

place *place_behind(unit *owner, uint64_t address) {
    const code_relocation *relocation = code_relocation_at(owner->member, address);
    if (relocation)
        return place_of_relocation(owner, relocation);
    uint64_t value = literals_number(owner->member, address, 8);
    return !owner->member->is_object && code_section_at(owner->member, value)
               ? place_at(owner, value)
               : NULL;
}

static place *classify_data(place made, const code_section *section, bool is_from_code) {
    const code_member *member = made.unit->member;
    const code_symbol *symbol = code_symbol_at(member, made.address);
    bool is_constant = literals_are_in(member, section);
    if (symbol && !(is_constant && literals_include(member, symbol))) {
        place *variable = in_variable(made.unit, symbol, (int64_t)(made.address - symbol->address));
        variable->is_unsure = made.is_unsure;
        variable->is_accessed = made.is_accessed;
        return variable;
    }
    if (!is_constant) {
        made.kind = section || !made.is_unsure ? PLACE_NAMELESS : PLACE_NUMBER;
        if (is_from_code && literals_is_pointer_table(&made))
            g_array_append_val(made.unit->starts, made.address);
        return keep(made);
    }
    made.kind = made.table.entry_size ? PLACE_TABLE : PLACE_LITERAL;
    if (symbol && !made.size)
        made.size = (uint32_t)(symbol->address + symbol->size - made.address);
    if (made.kind == PLACE_LITERAL)
        made.hint = text_hash(literals_text(&made));
    if (is_from_code) /* the others come when `starts` is complete */
        g_array_append_val(made.unit->starts, made.address);
    return keep(made);
}

/* Only code goes through stubs and slots. That also keeps a damaged file from leading in circles.
 */
static place *classify(place made, bool is_from_code) {
    unit *owner = made.unit;
    made.routine = unit_routine_at(owner, made.address);
    const code_section *section = code_section_at(owner->member, made.address);
    const code_relocation *slot = made.routine ? NULL : code_stub_at(owner->member, made.address);
    if (slot && is_from_code)
        return place_of_relocation(owner, slot);
    if (is_from_code && section && code_section_is_got(section) && !made.is_unsure) {
        place *behind = place_behind(owner, made.address);
        if (behind)
            return behind;
    }
    /* A branch to what cannot be reached may point just past its function. */
    if (!made.routine && !made.is_accessed && (!section || section->flags & SHF_EXECINSTR))
        made.routine = unit_routine_at(owner, made.address - 1);
    return made.routine ? keep(place_in_code(made.routine, made.address, made.is_unsure))
                        : classify_data(made, section, is_from_code);
}

static place *intern(place wanted, bool is_from_code) {
    uint64_t traits = wanted.size << 4 | (wanted.table.entry_size > 0) << 3 |
                      wanted.is_accessed << 2 | wanted.is_unsure << 1 | is_from_code;
    uint64_t key = key_of(wanted.unit, wanted.address, traits);
    place *found = recall(wanted.unit, key);
    return found ? found : remember(key, classify(wanted, is_from_code));
}

place *place_at(unit *owner, uint64_t address) {
    return intern((place){.unit = owner, .address = address}, false);
}

static uint32_t size_of_x86_access(const instruction *from) {
    static const char *const sizes[] = {" byte ptr",    " word ptr",    " dword ptr",  " qword ptr",
                                        " xmmword ptr", " ymmword ptr", " zmmword ptr"};
    disassembly decoded = disassemble(ISA_X86_64, from->bytes, from->length);
    for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++) {
        if (strstr(decoded.text, sizes[i]))
            return 1u << i;
    }
    return decoded.length ? 10 /* x87's */ : 0;
}

place *place_used_by(const routine *user, const instruction *from, const reference *to) {
    if (to->symbol)
        return place_of_symbol(user->unit, to->symbol, (int64_t)to->address);
    place wanted = {.unit = user->unit,
                    .address = to->address,
                    .size = to->size,
                    .table = to->table,
                    .is_unsure = to->is_unsure,
                    .is_accessed = to->use == USE_ACCESS};
    place *found = intern(wanted, true);
    if (found->kind != PLACE_LITERAL || wanted.size)
        return found;
    if (wanted.is_accessed)
        wanted.size = size_of_x86_access(from);
    else
        wanted.table = literals_table_at(user, wanted.address);
    return wanted.size || wanted.table.entry_size ? intern(wanted, true) : found;
}

static void describe_name(const char *name, bool is_brief, GString *out) {
    g_autofree char *plain = g_strndup(name, strcspn(name, "@"));
    g_autofree char *demangled =
        is_brief ? cplus_demangle(plain, DMGL_AUTO) : demangle_symbol(plain);
    const char *shown = demangled ? demangled : plain;
    bool is_cut = is_brief && strlen(shown) > BRIEF_WIDTH;
    g_string_append_printf(out, "%.*s%s", is_cut ? BRIEF_WIDTH : INT_MAX, shown, is_cut ? "…" : "");
}

static void describe_symbol(const place *self, bool is_brief, GString *out) {
    if (self->name)
        describe_name(self->name, is_brief, out);
    else
        g_string_append_printf(out, "sub_%" PRIx64,
                               code_listed_address(self->unit->member, self->address) -
                                   (uint64_t)self->offset);
    if (self->offset)
        g_string_append_printf(out, "%+" PRId64, self->offset);
}

static void describe_table(const place *self, size_t width, GString *out) {
    size_t start = out->len, count = literals_entry_count(self), i = 0;
    g_string_append(out, "cases{");
    for (; i < count && out->len - start < width; i++)
        g_string_append_printf(out, "%s%" PRIx64, i ? " " : "",
                               code_listed_address(self->unit->member, literals_entry(self, i)));
    g_string_append(out, i < count ? " …}" : "}");
}

static void describe_text(const char *text, size_t width, GString *out) {
    g_autofree char *head = g_strndup(text, width);
    g_autofree char *escaped = g_strescape(head, NULL);
    g_string_append_printf(out, "\"%s%s\"", escaped, strlen(text) > width ? "…" : "");
}

static void describe_literal(const place *self, size_t width, GString *out) {
    const char *text = literals_text(self);
    size_t size = literals_size(self), start = out->len, at = 0;
    const char *first = literals_relative_text(self, 0);
    if (first) {
        for (size_t i = 0; first && out->len - start < width;
             first = literals_relative_text(self, ++i)) {
            g_string_append(out, i ? " " : "{");
            describe_text(first, BRIEF_WIDTH, out);
        }
        g_string_append(out, first ? " …}" : "}");
        return;
    }
    if (text && (literals_is_string(self) ||
                 ((*text || size == 1) && strlen(text) >= literals_unpadded_size(self)))) {
        describe_text(text, width, out);
        return;
    }
    g_string_append_c(out, '{');
    for (; at < size && out->len - start < width; at += 8) {
        const place *target = size - at >= 8 ? place_behind(self->unit, self->address + at) : NULL;
        g_string_append(out, at ? " " : "");
        if (target && target->name)
            describe_symbol(target, true, out);
        else if (target && target->kind == PLACE_LITERAL && literals_text(target))
            describe_text(literals_text(target), BRIEF_WIDTH, out);
        else
            g_string_append_printf(
                out, "%#" PRIx64,
                literals_number(self->unit->member, self->address + at, MIN(8, size - at)));
    }
    g_string_append(out, at < size ? " …}" : "}");
}

static void describe_edit(const place *self, GString *out) {
    place whole = self->constant ? place_of_contents(self) : *self;
    bool is_string = whole.size < FULL_WIDTH && whole.size && literals_is_string(&whole);
    uint32_t start = is_string ? 0 : self->edit_end - 1;
    place rest = {.unit = self->unit,
                  .address = whole.address + start,
                  .size = (uint32_t)literals_size(&whole) - start};
    g_string_append_printf(out, start ? " (from byte %u: " : " (", start);
    describe_literal(&rest,
                     is_string || literals_relative_text(&rest, 0) ? FULL_WIDTH : BRIEF_WIDTH, out);
    g_string_append_c(out, ')');
}

void place_describe(const place *self, const routine *user, bool is_brief, GString *out) {
    const code_member *member = self->unit->member;
    size_t width = is_brief || self->edit_end ? BRIEF_WIDTH : FULL_WIDTH;
    uint64_t listed = code_listed_address(member, self->address);
    if (self->kind == PLACE_TABLE) {
        describe_table(self, width / 2, out);
    } else if (self->kind == PLACE_LITERAL) {
        describe_literal(self, width, out);
    } else if (self->kind == PLACE_NAMELESS) {
        g_string_append_printf(out, "data_%" PRIx64, listed);
    } else if (self->kind == PLACE_NUMBER || (self->is_unsure && self->routine && self->offset)) {
        g_string_append_printf(out, "%#" PRIx64, self->address);
    } else if (self->routine == user && self->offset) {
        g_string_append_printf(out, "%" PRIx64, listed);
    } else {
        describe_symbol(self, is_brief, out);
    }
    if (self->edit_end && !is_brief)
        describe_edit(self, out);
}
