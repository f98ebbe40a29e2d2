#include "asmdiff/comparer.h"

#include "asmdiff/literals.h"

enum {
    MAX_POINTER_DEPTH = 2,
    SHOWN_BYTES = 40,
    MAX_DISTANCE_BEFORE = 64, /* as in array[i - 1] */
};

static bool places_match(comparer *self, place *before, place *after, unsigned depth);

/* A linker that folds equal functions may give one thousands. */
static bool share_a_name(const code_function *first, const code_function *second) {
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < first->symbol_count; i++)
        g_hash_table_add(names, (char *)first->symbols[i]->name);
    for (size_t i = 0; i < second->symbol_count; i++) {
        if (g_hash_table_contains(names, second->symbols[i]->name))
            return true;
    }
    return false;
}

static bool are_counterparts(const routine *before, const routine *after) {
    const code_function *first = before->code, *second = after->code;
    return before->partner == after ||
           ((first->symbol_count > 1 || second->symbol_count > 1) && share_a_name(first, second));
}

static bool have_same_anchor(const GArray *before, int64_t first, const GArray *after,
                             int64_t second) {
    return code_count_below(before, (uint64_t)first) == code_count_below(after, (uint64_t)second);
}

/* Without names, there is no telling which of two such functions is which. */
static bool are_twins(const routine *before, const routine *after) {
    return (!before->name || !after->name) && before->shape == after->shape && !before->place_count;
}

static bool code_matches(comparer *self, const place *before, const place *after) {
    routine *first = before->routine, *second = after->routine;
    const alignment *current = self->current;
    if (current && first == current->before.routine && second == current->after.routine)
        return have_same_anchor(current->before.anchors, before->offset, current->after.anchors,
                                after->offset);
    if (!are_counterparts(first, second) && !are_twins(first, second))
        return false;
    if (before->offset == after->offset)
        return true;
    if (first->partner != second || first->shape == second->shape)
        return false;
    /* Such as a jump between a function and its cold part, which has changed. */
    if (!first->anchors) {
        g_auto(alignment) other = alignment_of(first, second, self->spellings, false);
        first->anchors = g_array_ref(other.before.anchors);
        second->anchors = g_array_ref(other.after.anchors);
    }
    return have_same_anchor(first->anchors, before->offset, second->anchors, after->offset);
}

/* The function that ends at this address, or NULL. */
static const routine *routine_ending_at(const place *at) {
    const routine *last = unit_routine_at(at->unit, at->address - 1);
    return last && last->code->address + last->code->size == at->address ? last : NULL;
}

static bool tables_match(comparer *self, const place *before, const place *after) {
    /* Where the counts really differ, so does the code that checks the index. */
    size_t count = MIN(literals_entry_count(before), literals_entry_count(after));
    for (size_t i = 0; i < count; i++) {
        place *first = place_at(before->unit, literals_entry(before, i));
        place *second = place_at(after->unit, literals_entry(after, i));
        if (places_match(self, first, second, 0))
            continue;
        const routine *ended = routine_ending_at(first); /* a case that cannot happen */
        if (!ended || !ended->partner || ended->partner != routine_ending_at(second))
            return false;
    }
    return true;
}

/* How many bytes at the start of two literals are offsets of the same strings. SIZE_MAX if one of
 * the strings differs. */
static size_t match_relative_texts(const place *before, const place *after) {
    for (size_t i = 0;; i++) {
        const char *first = literals_relative_text(before, i);
        const char *second = first ? literals_relative_text(after, i) : NULL;
        if (!second || strcmp(first, second) != 0)
            return second ? SIZE_MAX : 4 * i;
    }
}

static bool has_relocations(const place *at, size_t size) {
    const code_member *member = at->unit->member;
    return code_relocations_before(member, at->address) !=
           code_relocations_before(member, at->address + size);
}

/* The offset of the first 8 bytes that differ, or `size`. */
static size_t first_difference(comparer *self, const place *before, const place *after, size_t size,
                               unsigned depth) {
    const uint8_t *first = literals_bytes(before), *second = literals_bytes(after);
    size_t start = match_relative_texts(before, after);
    if (start == SIZE_MAX)
        return 0;
    bool may_be_relocated = has_relocations(before, size) || has_relocations(after, size);
    for (size_t at = start; at < size; at += 8) {
        size_t count = MIN(8, size - at);
        bool is_equal = memcmp(first + at, second + at, count) == 0;
        bool is_relocated =
            may_be_relocated && (code_relocation_at(before->unit->member, before->address + at) ||
                                 code_relocation_at(after->unit->member, after->address + at));
        if (is_equal && !is_relocated && !before->unit->member->is_fixed)
            continue;
        place *from = count == 8 ? place_behind(before->unit, before->address + at) : NULL;
        place *to = count == 8 ? place_behind(after->unit, after->address + at) : NULL;
        /* A number that has not changed may yet be the address of a string that has. */
        if (is_equal && !is_relocated &&
            !(literals_is_whole_string(from) && literals_is_whole_string(to)))
            continue;
        if (from && to ? depth < MAX_POINTER_DEPTH && !places_match(self, from, to, depth + 1)
                       : from || to || !is_equal)
            return at;
    }
    return size;
}

/* A listing shows the first `shown` bytes anyway. */
static bool contents_match(comparer *self, place *before, place *after, size_t size, size_t shown,
                           unsigned depth) {
    size_t at = first_difference(self, before, after, size, depth);
    if (at < size && at >= shown && !before->constant && !after->constant)
        before->edit_end = after->edit_end = (uint32_t)at + 1;
    return at == size;
}

/* What starts like a string may be an array, or have a NUL within. If the next known thing is as
 * far away in both, what lies between counts. */
static bool tails_match(comparer *self, place *before, place *after, unsigned depth) {
    size_t size = literals_size(before);
    return size != literals_size(after) || literals_is_surely_string(before) ||
           memcmp(literals_bytes(before), literals_bytes(after), size) == 0 ||
           contents_match(self, before, after, size, 0, depth);
}

static bool literals_match(comparer *self, place *before, place *after, unsigned depth) {
    const char *first = literals_text(before), *second = literals_text(after);
    if (literals_is_string(before) || literals_is_string(after))
        return g_strcmp0(first, second) == 0 && tails_match(self, before, after, depth);
    size_t first_size = literals_size(before), second_size = literals_size(after);
    if (before->size && after->size && first_size != second_size)
        return false;
    if (first && second && !literals_relative_text(before, 0) && !literals_is_wide_text(before)) {
        if (strcmp(first, second) != 0)
            return false;
        /* What follows a short string is another string, and differs by chance. */
        if (first_size != second_size &&
            literals_unpadded_size(before) != literals_unpadded_size(after))
            return true;
    }
    return contents_match(self, before, after, MIN(first_size, second_size), SHOWN_BYTES, depth);
}

/* Of two places with one name. */
static bool constants_match(comparer *self, place *before, place *after, unsigned depth) {
    if (!before->constant || !after->constant || depth)
        return true;
    place first = place_of_contents(before), second = place_of_contents(after);
    size_t size = MIN(literals_size(&first), literals_size(&second));
    size_t at = first_difference(self, &first, &second, size, depth);
    if (at == size && first.size == second.size)
        return true;
    before->edit_end = after->edit_end = (uint32_t)MIN(at, (size - 1) / 8 * 8) + 1;
    return false;
}

/* A table of pointers in a stripped file. Only those to strings and labels count: those to
 * functions are for tables.h. */
static bool nameless_tables_match(comparer *self, const place *before, const place *after) {
    if (!literals_is_pointer_table(before) || !literals_is_pointer_table(after))
        return true;
    size_t size = literals_size(before);
    if (size != literals_size(after))
        return true;
    for (size_t at = 0; at + 8 <= size; at += 8) {
        place *from = place_behind(before->unit, before->address + at);
        place *to = place_behind(after->unit, after->address + at);
        if (!from || !to)
            break;
        bool counts = from->kind == PLACE_LITERAL ? literals_text(from) != NULL
                                                  : from->routine == self->user && from->offset;
        if (counts && !places_match(self, from, to, 1))
            return false;
    }
    return true;
}

/* The symbols that an address may have been meant to be relative to. */
typedef struct neighbours {
    const code_symbol *const *all;
    size_t count;
} neighbours;

static neighbours neighbours_of(const place *at) {
    const code_member *member = at->unit->member;
    const code_symbol *const *all = (const code_symbol *const *)member->symbols->pdata;
    size_t first = code_symbols_before(member, at->address);
    size_t end = code_symbols_before(member, at->address + MAX_DISTANCE_BEFORE + 1);
    if (first)
        first = code_symbols_before(member, all[first - 1]->address);
    return at->address && end > first ? (neighbours){all + first, end - first} : (neighbours){0};
}

static bool starts_symbol(const place *at) {
    return at->kind == PLACE_NAMED && !at->offset;
}

static bool uses_symbol(const routine *user, const code_symbol *symbol) {
    for (uint32_t i = 0; i < user->place_count; i++) {
        if (routine_places(user)[i]->address - symbol->address < symbol->size)
            return true;
    }
    return false;
}

/* Whether the two addresses may be meant as this far from the symbol, whatever else lies there. */
static bool may_be_relative(const comparer *self, const place *before, const place *after,
                            const code_symbol *symbol, int64_t offset) {
    if (offset >= 0 && (uint64_t)offset < MAX(symbol->size, 1))
        return before->name && after->name; /* an alias */
    if (before->is_accessed || symbol->type != STT_OBJECT)
        return false;
    if (offset < 0)
        return !starts_symbol(before) || !starts_symbol(after);
    /* The bound of a loop over it. */
    return (uint64_t)offset == symbol->size &&
           (uses_symbol(self->user, symbol) || literals_is_foreign_table(before) ||
            literals_is_foreign_table(after));
}

/* Two such are one literal that was edited, and not two that happen to lie there. */
static bool are_alike_literals(const place *before, const place *after) {
    if (before->kind != after->kind ||
        (before->kind != PLACE_LITERAL && before->kind != PLACE_TABLE) ||
        literals_is_foreign_table(before))
        return false;
    bool first = literals_text(before), second = literals_text(after);
    return (first && second) || literals_size(before) == literals_size(after);
}

static bool are_beside_same_symbol(const comparer *self, const place *before, const place *after) {
    if (before->kind == PLACE_CODE || are_alike_literals(before, after))
        return false;
    neighbours first = neighbours_of(before), second = neighbours_of(after);
    for (size_t i = 0; i < first.count; i++) {
        const code_symbol *symbol = first.all[i];
        uint64_t offset = before->address - symbol->address;
        for (size_t j = 0; j < second.count; j++) {
            const code_symbol *other = second.all[j];
            if (other->address == after->address - offset && other->size == symbol->size &&
                strcmp(other->name, symbol->name) == 0 &&
                may_be_relative(self, before, after, symbol, (int64_t)offset))
                return true;
        }
    }
    return false;
}

static bool is_surely_address(const place *at) {
    if (at->kind != PLACE_LITERAL)
        return at->kind == PLACE_TABLE || (at->kind <= PLACE_NAMED && !at->offset);
    return literals_is_whole_string(at) || at->address % 8 == 0;
}

static bool is_data(const place *at) {
    return at->kind != PLACE_CODE && at->kind != PLACE_NUMBER;
}

/* Two that no unchanged code uses may be anything. */
static bool may_be_partners(const place *before, const place *after) {
    return before->partner ? before->partner->address == after->address : !after->partner;
}

static bool are_same_variable(const place *before, const place *after) {
    return before->numbered && after->numbered ? may_be_partners(before->numbered, after->numbered)
                                               : before->numbered == after->numbered;
}

static bool are_same(comparer *self, place *before, place *after, unsigned depth) {
    if ((before->is_unsure || before->kind == PLACE_NUMBER) && before->address == after->address &&
        !(is_surely_address(before) && is_surely_address(after)))
        return true;
    if (before->kind == PLACE_CODE && after->kind == PLACE_CODE)
        return code_matches(self, before, after);
    if (before->kind == PLACE_TABLE && after->kind == PLACE_TABLE)
        return tables_match(self, before, after);
    if (before->name && after->name)
        return before->hint && before->hint == after->hint && are_same_variable(before, after) &&
               constants_match(self, before, after, depth);
    if (!is_data(before) || !is_data(after))
        return false;
    if (before->kind != PLACE_NAMELESS && after->kind != PLACE_NAMELESS)
        return literals_bytes(before) && literals_bytes(after) &&
               literals_match(self, before, after, depth);
    return may_be_partners(before, after) && (depth || nameless_tables_match(self, before, after));
}

static bool places_match(comparer *self, place *before, place *after, unsigned depth) {
    if (!before || !after)
        return before == after;
    if (before->known_match == after)
        return true;
    if (!are_same(self, before, after, depth))
        return !(before->name && before->hint == after->hint) &&
               are_beside_same_symbol(self, before, after);
    if (!depth && !self->current)
        before->known_match = after;
    return true;
}

bool comparer_is_plainly_same(comparer *self, const routine *before, const routine *after) {
    self->user = before;
    bool is_same = before->shape == after->shape && before->place_count == after->place_count;
    for (uint32_t i = 0; is_same && !self->opcodes_only && i < before->place_count; i++)
        is_same = places_match(self, routine_places(before)[i], routine_places(after)[i], 0);
    return is_same;
}

alignment comparer_align(comparer *self, routine *before, routine *after) {
    alignment result = alignment_of(before, after, self->spellings, self->opcodes_only);
    self->user = before;
    self->current = &result;
    g_mutex_lock(&self->before->lock);
    for (uint32_t i = 0; !self->opcodes_only && i < result.before.count; i++) {
        for (size_t j = 0; j < MAX_REFERENCES && result.matches[i] != UNMATCHED; j++) {
            if (!places_match(self, result.before.lines[i].places[j],
                              result.after.lines[result.matches[i]].places[j], 0))
                result.matches[i] = UNMATCHED;
        }
    }
    g_mutex_unlock(&self->before->lock);
    self->current = NULL;
    return result;
}
