#include "asmdiff/scan.h"

static bool is_filling(const scan *self, const instruction *each) {
    const code_function *function = self->function;
    uint64_t bytes = code_number(each->bytes, 8);
    return (function->is_guessed || (function->name && !function->symbols[0]->size)) &&
           (each->traits & TRAIT_NOP || !bytes ||
            (function->member->set == ISA_X86_64 && bytes == 0xcc));
}

void scan_function(scan *self, const code_function *function, uint64_t global_pointer) {
    self->function = function;
    self->global_pointer = global_pointer;
    self->count = 0;
    if (function->member->set == ISA_X86_64)
        scan_x86(self);
    else if (function->member->set == ISA_AARCH64)
        scan_aarch64(self);
    else
        scan_riscv(self);
    /* Where nothing gives a function's size, it ends with the linker's filling. */
    for (size_t i = self->count; i-- > 0 && is_filling(self, &self->all[i]);)
        self->all[i].traits |= TRAIT_NOP;
}

void scan_clear(scan *self) {
    g_free(self->all);
}

const code_relocation *scan_relocation(const scan *self, size_t offset) {
    const code_function *function = self->function;
    if (!function->relocation_count)
        return NULL;
    const GArray *all = function->member->relocations;
    uint64_t address = function->address + offset;
    for (size_t i = code_relocations_before(function->member, address); i < all->len; i++) {
        const code_relocation *each = &g_array_index(all, code_relocation, i);
        if (each->address != address)
            break;
        if (each->symbol) /* the others are hints to the linker */
            return each;
    }
    return NULL;
}

reference *scan_refer_by(instruction *from, reference_use use, const code_relocation *relocation,
                         int64_t extra) {
    const code_symbol *symbol = relocation->symbol;
    reference *added = scan_refer(from, use, (uint64_t)relocation->addend + (uint64_t)extra);
    /* A variable's name says more than the address does, which may lie outside it. */
    if (!symbol->section || (symbol->type == STT_OBJECT && symbol->binding != STB_LOCAL))
        added->symbol = symbol;
    else
        added->address += symbol->address;
    return added;
}

bool scan_refer_beyond(const scan *self, instruction *each, const instruction *base,
                       int64_t offset) {
    if (!scan_is_pointer(base) || base->references[0].symbol || each->reference_count ||
        offset <= 0)
        return false;
    uint64_t address = base->references[0].address;
    const code_section *section = code_section_at(self->function->member, address);
    if (!section || address + (uint64_t)offset - section->address >= section->size ||
        !code_section_is_constant(section))
        return false;
    scan_refer(each, USE_ADDRESS, address + (uint64_t)offset);
    return true;
}

/* NULL unless it branches to the start of one of the function's instructions. */
static instruction *target_of(const scan *self, const instruction *branch) {
    const reference *to = &branch->references[0];
    if (!branch->reference_count || to->use != USE_BRANCH || !scan_is_within(self, to))
        return NULL;
    uint64_t offset = to->address - self->function->address;
    instruction *found = self->all;
    for (size_t count = self->count; count > 1; count -= count / 2)
        found += found[count / 2].offset <= offset ? count / 2 : 0;
    return found->offset == offset ? found : NULL;
}

void scan_mark_targets(scan *self) {
    for (size_t i = 0; i < self->count; i++) {
        instruction *target = target_of(self, &self->all[i]);
        if (target)
            target->traits |= TRAIT_TARGET | (target <= &self->all[i] ? TRAIT_LOOP : 0);
    }
}

void scan_spill(origins *known, int64_t slot, unsigned from) {
    g_hash_table_insert(known->spills, GSIZE_TO_POINTER(slot), known->of[from]);
}

void scan_reload(origins *known, int64_t slot, unsigned to) {
    known->of[to] = g_hash_table_lookup(known->spills, GSIZE_TO_POINTER(slot));
}

/*
 * A compiler completes an address only where every path brings the same upper part, so any one real
 * path will do, and no fixpoint is needed. The one false path is from a call that never returns
 * into the block that happens to follow it. So where a branch leads there too, the call goes last.
 * What no branch reaches is taken for a case of the nearest indirect jump before it.
 */
typedef struct path {
    instruction *next;
    origins known;
} path;

typedef struct walk {
    scan *code;
    void (*step)(scan *self, instruction *each, origins *known);
    GArray *branches, *returns; /* of path */
    GHashTable *switches;       /* the origins at each indirect jump */
    origins at_switch;          /* at the nearest one so far, or else the first that was met */
} walk;

static void follow(walk *self, path along) {
    const instruction *end = self->code->all + self->code->count;
    while (along.next < end && !(along.next->traits & TRAIT_VISITED)) {
        instruction *each = along.next++;
        each->traits |= TRAIT_VISITED;
        self->step(self->code, each, &along.known);
        instruction *target = each->traits & TRAIT_CALL ? NULL : target_of(self->code, each);
        if (target && !(target->traits & TRAIT_VISITED))
            g_array_append_vals(self->branches, &(path){target, along.known}, 1);
        if (each->traits & TRAIT_SWITCH) {
            if (!g_hash_table_size(self->switches))
                self->at_switch = along.known;
            g_hash_table_insert(self->switches, each, g_memdup2(&along.known, sizeof along.known));
        }
        if (each->traits & TRAIT_LEAVES)
            return;
        while (along.next < end && each->traits & TRAIT_CALL &&
               (along.next->traits & (TRAIT_NOP | TRAIT_TARGET)) == TRAIT_NOP)
            along.next++;
        if (each->traits & TRAIT_CALL && along.next < end && along.next->traits & TRAIT_TARGET) {
            g_array_append_val(self->returns, along);
            return;
        }
    }
}

void scan_flow(scan *self, void (*step)(scan *self, instruction *each, origins *known)) {
    scan_mark_targets(self);
    g_autoptr(GHashTable) spills = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) branches = g_array_new(FALSE, FALSE, sizeof(path));
    g_autoptr(GArray) returns = g_array_new(FALSE, FALSE, sizeof(path));
    g_autoptr(GHashTable) switches = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    walk paths = {self, step, branches, returns, switches, {.spills = spills}};
    guint returned = 0;
    for (instruction *start = self->all; start < self->all + self->count; start++) {
        if (start > self->all && start[-1].traits & TRAIT_SWITCH)
            paths.at_switch = *(origins *)g_hash_table_lookup(switches, start - 1);
        if (start->traits & (TRAIT_VISITED | TRAIT_NOP))
            continue;
        follow(&paths, (path){start, paths.at_switch});
        while (branches->len || returned < returns->len) {
            path next = branches->len ? g_array_index(branches, path, branches->len - 1)
                                      : g_array_index(returns, path, returned++);
            g_array_set_size(branches, branches->len - (branches->len > 0));
            follow(&paths, next);
        }
    }
}
