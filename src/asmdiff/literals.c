#include "asmdiff/literals.h"

enum {
    MAX_GUESSED_SIZE = 1 << 16,
    ENTRIES_TO_TRY = 64,
    SURE_TEXT_LENGTH = 4
};

bool literals_are_among_variables(const code_section *section) {
    return strcmp(section->name, ".sdata") == 0;
}

bool literals_are_in(const code_member *member, const code_section *section) {
    if (!section || !section->bytes || strcmp(section->name, ".eh_frame") == 0)
        return false;
    /* RISC-V keeps constants among small variables. Without symbols, vtables would pass for them.
     */
    return !(section->flags & SHF_WRITE) ||
           (member->set == ISA_RISCV64 && literals_are_among_variables(section)) ||
           (!member->is_stripped && code_section_is_relro(section));
}

bool literals_include(const code_member *member, const code_symbol *symbol) {
    return literals_are_in(member, symbol->section) &&
           (!symbol->size ||
            (symbol_is_numbered(symbol) && !literals_are_among_variables(symbol->section)));
}

bool literals_is_pointer_table(const place *self) {
    const code_section *section = code_section_at(self->unit->member, self->address);
    return !self->is_accessed && section && code_section_is_relro(section);
}

/* A file that is linked for one address has no relocations to show its pointers. */
static void add_strings_behind(unit *owner, const code_section *from) {
    for (uint64_t at = -from->address % 8; at + 8 <= from->size; at += 8) {
        place target = {PLACE_LITERAL, .unit = owner, .address = code_number(from->bytes + at, 8)};
        if (literals_is_whole_string(&target))
            g_array_append_val(owner->starts, target.address);
    }
}

/* Nor does anything show the strings of Clang's tables of offsets. */
static void add_relative_strings(unit *owner) {
    g_autoptr(GArray) found = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    for (guint i = 0; i < owner->starts->len; i++) {
        uint64_t start = g_array_index(owner->starts, uint64_t, i);
        place table = {.unit = owner, .address = start, .table = {start, 4, 0, true}};
        if (i && start == g_array_index(owner->starts, uint64_t, i - 1))
            continue;
        for (size_t j = 0; literals_relative_text(&table, j); j++)
            g_array_append_vals(found, &(uint64_t){literals_entry(&table, j)}, 1);
    }
    if (found->len)
        g_array_sort(g_array_append_vals(owner->starts, found->data, found->len),
                     code_compare_addresses);
}

void literals_find_starts(unit *owner) {
    for (guint i = 0; owner->member->is_fixed && i < owner->member->sections->len; i++) {
        const code_section *each = &g_array_index(owner->member->sections, code_section, i);
        if (each->bytes && !(each->flags & SHF_EXECINSTR))
            add_strings_behind(owner, each);
    }
    const GArray *relocations = owner->member->relocations;
    for (guint i = 0; i < relocations->len; i++) {
        const code_relocation *each = &g_array_index(relocations, code_relocation, i);
        uint64_t target = (each->symbol ? each->symbol->address : 0) + (uint64_t)each->addend;
        const code_section *from = code_section_at(owner->member, each->address);
        const code_section *to = code_section_at(owner->member, target);
        if (from && from->flags & SHF_WRITE && to && code_section_is_constant(to))
            g_array_append_val(owner->starts, target);
    }
    g_array_sort(owner->starts, code_compare_addresses);
    add_relative_strings(owner);
}

uint64_t literals_number(const code_member *member, uint64_t address, size_t size) {
    uint64_t number = 0;
    code_linked_number(member, address, size, &number);
    return number;
}

static uint64_t entry_of(const code_member *member, uint64_t address, table_form form,
                         size_t index) {
    uint64_t number = literals_number(member, address + index * form.entry_size, form.entry_size);
    if (form.is_signed)
        number = (uint64_t)code_signed(number, 8 * form.entry_size);
    return form.base + (number << form.shift);
}

static bool is_code(const code_member *member, uint64_t address) {
    return code_function_at(member, address) || code_function_at(member, address - 1);
}

table_form literals_table_at(const routine *user, uint64_t address) {
    const code_function *function = user->code;
    const code_member *member = function->member;
    if (address % 4 || (member->is_object && !code_relocation_at(member, address)))
        return (table_form){0};
    const table_form forms[] = {{address, 4, 0, true}, {0, 8, 0, false}, {0, 4, 0, false}};
    size_t form_count = member->is_object || member->is_fixed ? G_N_ELEMENTS(forms) : 1;
    for (size_t i = 0; i < form_count; i++) {
        for (size_t j = 0; j < ENTRIES_TO_TRY; j++) {
            uint64_t target = entry_of(member, address, forms[i], j);
            if (target - function->address - 1 < function->size - 1)
                return forms[i];
            if (!is_code(member, target))
                break;
        }
    }
    return (table_form){0};
}

bool literals_is_foreign_table(const place *self) {
    const code_member *member = self->unit->member;
    table_form form = {self->address, 4, 0, true};
    return self->kind == PLACE_LITERAL && !member->is_object && self->address % 4 == 0 &&
           is_code(member, entry_of(member, self->address, form, 0)) &&
           is_code(member, entry_of(member, self->address, form, 1));
}

uint64_t literals_entry(const place *table, size_t index) {
    return entry_of(table->unit->member, table->address, table->table, index);
}

size_t literals_entry_count(const place *table) {
    size_t limit = literals_size(table) / table->table.entry_size, count = 0;
    while (count < limit && is_code(table->unit->member, literals_entry(table, count)))
        count++;
    return count;
}

const uint8_t *literals_bytes(const place *self) {
    const code_section *section = code_section_at(self->unit->member, self->address);
    return literals_are_in(self->unit->member, section)
               ? section->bytes + (self->address - section->address)
               : NULL;
}

static size_t rest_of_section(const place *self) {
    const code_section *section = code_section_at(self->unit->member, self->address);
    return section->address + section->size - self->address;
}

size_t literals_size(const place *self) {
    size_t size = rest_of_section(self);
    if (self->size)
        return MIN(size, self->size);
    const GPtrArray *symbols = self->unit->member->symbols;
    size_t symbol = code_symbols_before(self->unit->member, self->address + 1);
    uint64_t next = code_address_after(self->unit->starts, self->address);
    size = MIN(size, next - self->address);
    if (symbol < symbols->len)
        size = MIN(size, ((code_symbol *)symbols->pdata[symbol])->address - self->address);
    return MIN(size, MAX_GUESSED_SIZE);
}

size_t literals_unpadded_size(const place *self) {
    const uint8_t *bytes = literals_bytes(self);
    size_t size = literals_size(self);
    while (size && !bytes[size - 1])
        size--;
    return size;
}

const char *literals_text(const place *self) {
    const char *text = (const char *)literals_bytes(self);
    const char *end = text && !self->is_accessed ? memchr(text, 0, rest_of_section(self)) : NULL;
    if (!end || code_relocation_at(self->unit->member, self->address))
        return NULL;
    for (const char *at = text; at < end; at++) {
        if (g_ascii_iscntrl(*at) && !g_ascii_isspace(*at) && *at != '\033')
            return NULL;
    }
    return g_utf8_validate(text, end - text, NULL) ? text : NULL;
}

bool literals_is_string(const place *self) {
    const char *text = literals_text(self);
    if (!text || self->size)
        return text && strlen(text) + 1 == self->size;
    return strlen(text) >= SURE_TEXT_LENGTH || literals_is_surely_string(self);
}

bool literals_is_whole_string(const place *self) {
    const char *text = self && self->kind == PLACE_LITERAL ? literals_text(self) : NULL;
    return text && *text && !literals_number(self->unit->member, self->address - 1, 1);
}

bool literals_is_surely_string(const place *self) {
    const code_section *section = code_section_at(self->unit->member, self->address);
    return section->flags & SHF_STRINGS && section->entry_size == 1;
}

bool literals_is_wide_text(const place *self) {
    size_t size = literals_size(self);
    const uint8_t *bytes = literals_bytes(self);
    for (size_t width = 2; width <= 4 && self->address % width == 0; width *= 2) {
        if (size >= 3 * width && code_number(bytes, width) - 1 < 0xff &&
            code_number(bytes + width, width) - 1 < 0xff)
            return true;
    }
    return false;
}

static const char *text_by_offset(const place *table, size_t index, bool must_start_string) {
    const code_member *member = table->unit->member;
    uint64_t entry = table->address + 4 * index;
    if (4 * index + 4 > literals_size(table) ||
        (member->is_object && !code_relocation_at(member, entry)))
        return NULL;
    table_form form = {table->address, 4, 0, true};
    place target = {.unit = table->unit, .address = entry_of(member, table->address, form, index)};
    if (target.address - table->address < literals_size(table))
        return NULL;
    const char *text = literals_text(&target);
    bool is_start = text && *text && !literals_number(member, target.address - 1, 1);
    return is_start || !must_start_string || member->is_object ? text : NULL;
}

const char *literals_relative_text(const place *table, size_t index) {
    return !table->is_accessed && table->address % 4 == 0 && text_by_offset(table, 0, true) &&
                   text_by_offset(table, 1, true) && text_by_offset(table, 2, false)
               ? text_by_offset(table, index, false)
               : NULL;
}
