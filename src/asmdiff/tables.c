#include "asmdiff/tables.h"

#include "asmdiff/literals.h"

enum {
    WORD = 8
};

/* What another file defines may be one too. */
static bool points_to_function(const code_member *member, uint64_t address) {
    const code_relocation *relocation = code_relocation_at(member, address);
    const code_symbol *symbol = relocation ? relocation->symbol : NULL;
    if (symbol && !symbol->section)
        return symbol->type != STT_OBJECT && !relocation->addend;
    uint64_t target = relocation || member->is_fixed ? literals_number(member, address, WORD) : 0;
    const code_function *function = code_function_at(member, target);
    return function && function->address == target;
}

/* The offset of the first word from `offset` on that does, or does not; or else the size. */
static uint64_t next_word(const code_function *table, uint64_t offset, bool is_function) {
    while (offset < table->size &&
           points_to_function(table->member, table->address + offset) != is_function)
        offset += WORD;
    return MIN(offset, table->size);
}

/* As far as the file holds it as data of its own. */
static code_function bounds_of(const unit *owner, uint64_t address, uint64_t size) {
    code_function table = {.address = address, .member = owner->member};
    const code_section *section = code_section_at(owner->member, address);
    if (section && section->bytes && !(section->flags & SHF_EXECINSTR) &&
        !code_section_is_got(section)) {
        table.size = MIN(size, section->address + section->size - address);
        table.bytes = section->bytes + (address - section->address);
    }
    return table;
}

static bool holds_function(const code_function *table) {
    const code_member *member = table->member;
    bool may_hold_address =
        member->is_fixed || code_relocations_before(member, table->address) <
                                code_relocations_before(member, table->address + table->size);
    return may_hold_address && next_word(table, 0, true) < table->size;
}

static void add_named(unit *owner) {
    const GPtrArray *symbols = owner->member->symbols;
    const code_symbol *const *all = (const code_symbol *const *)symbols->pdata;
    uint64_t covered = 0;
    for (guint i = 0; i < symbols->len; i++) {
        /* A compiler's own constant is a literal, and is compared where it is used. */
        if (all[i]->type != STT_OBJECT || all[i]->address < covered ||
            literals_include(owner->member, all[i]))
            continue;
        code_function table = bounds_of(owner, all[i]->address, all[i]->size);
        covered = table.address + table.size;
        table.name = all[i]->name;
        table.symbols = all + i;
        table.symbol_count = 1;
        if (holds_function(&table))
            g_array_append_val(owner->table_bounds, table);
    }
}

void tables_find_named(edition *self) {
    for (guint i = 0; i < self->file->members->len; i++)
        add_named(&self->units[i]);
}

/* Of uint64_t, in order: the data that has a name, or that code refers to. */
static GArray *starts_of_data(const unit *owner) {
    GArray *starts = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    for (size_t i = 0; i < owner->edition->place_count; i++) {
        const place *each = edition_place(owner->edition, i);
        if (!each->routine)
            g_array_append_val(starts, each->address);
    }
    for (guint i = 0; i < owner->member->symbols->len; i++)
        g_array_append_val(starts, ((code_symbol *)owner->member->symbols->pdata[i])->address);
    g_array_sort(starts, code_compare_addresses);
    return starts;
}

static code_function up_to_next(const place *start, const GArray *starts) {
    return bounds_of(start->unit, start->address,
                     code_address_after(starts, start->address) - start->address);
}

static uint64_t end_of_first_run(const code_function *table) {
    uint64_t first = next_word(table, 0, true);
    return first < table->size ? next_word(table, first, false) : 0;
}

static uint64_t end_of_last_run(const code_function *table) {
    uint64_t end = 0;
    for (uint64_t at; (at = next_word(table, end, true)) < table->size;)
        end = next_word(table, at, false);
    return end;
}

/* Nothing says where such a table ends. Unless the next known thing is as far away in both, only
 * its first run of functions is surely its own. */
static void add_pair(const place *before, const GArray *first_starts, const GArray *second_starts) {
    const place *after = before->partner;
    code_function first = up_to_next(before, first_starts),
                  second = up_to_next(after, second_starts);
    if (!holds_function(&first) || !holds_function(&second))
        return;
    uint64_t (*end_of)(const code_function *) =
        first.size == second.size ? end_of_last_run : end_of_first_run;
    first.size = end_of(&first);
    second.size = end_of(&second);
    g_array_append_val(before->unit->table_bounds, first);
    g_array_append_val(after->unit->table_bounds, second);
}

void tables_find_nameless(edition *before, edition *after) {
    if (before->file->is_archive || after->file->is_archive ||
        !(before->units->member->is_stripped || after->units->member->is_stripped))
        return;
    g_autoptr(GArray) first_starts = starts_of_data(before->units);
    g_autoptr(GArray) second_starts = starts_of_data(after->units);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < before->place_count; i++) {
        const place *each = edition_place(before, i);
        if (each->partner && (!each->name || !each->partner->name) &&
            g_hash_table_add(seen, GSIZE_TO_POINTER(each->address)))
            add_pair(each, first_starts, second_starts);
    }
}
