#include "lint/survey.h"

#include "binary/code_fields.h"
#include "binary/code_unwound.h"
#include "lint/routine.h"

/* A function's own start is no news. */
static void add_entry(survey *self, const code_member *member, uint64_t address) {
    const code_function *function = address % 2 ? NULL : code_function_at(member, address);
    if (function && function->address != address)
        g_array_append_val(self->entries, address);
}

static void add_reference(survey *self, const code_member *member, uint64_t address) {
    g_array_append_val(self->references, address);
    add_entry(self, member, address);
}

static void add_code(survey *self, const code_function *function) {
    const code_member *member = function->member;
    g_autoptr(GArray) steps = routine_decode(function);
    /* The upper part of an address in each register. It may be stale, which is harmless for an
     * entry, but would cut a table short. */
    uint64_t uppers[RV_REGISTERS] = {0};
    for (guint i = 0; i < steps->len; i++) {
        const step *each = &g_array_index(steps, step, i);
        const rv_instruction *code = &each->code;
        bool is_addi = code->operation == RV_ADD && code->has_immediate;
        uint64_t sum = uppers[code->rs1] + (uint64_t)(int64_t)code->immediate;
        if (each->link == LINK_JUMP) {
            if (code->rd || each->target - function->address >= function->size)
                add_entry(self, member, each->target);
            if (code->rd && i + 1 == steps->len && each->target)
                g_array_append_val(self->last_calls, each->target);
        } else if (each->symbol || each->link == LINK_LOWER) {
            if (each->link == LINK_ADDRESS)
                add_reference(self, member, each->target);
        } else if (each->link == LINK_ADDRESS || (is_addi && !code->rs1 && member->is_fixed)) {
            uppers[code->rd] = !code->rd ? 0 : each->link == LINK_ADDRESS ? each->target : sum;
        } else if (is_addi && uppers[code->rs1]) {
            bool is_pair = each[-1].link == LINK_ADDRESS && each[-1].code.rd == code->rs1;
            (is_pair ? add_reference : add_entry)(self, member, sum);
        }
    }
}

static void add_pointers(survey *self, const code_member *member, const code_section *section) {
    bool may_have_some = member->is_fixed || section->flags & SHF_WRITE;
    if (member->is_object || !may_have_some || !section->bytes || section->flags & SHF_EXECINSTR ||
        g_str_equal(section->name, ".eh_frame"))
        return;
    for (uint64_t at = -section->address % 8; at + 8 <= section->size; at += 8)
        add_entry(self, member, code_number(section->bytes + at, 8));
}

static void add_relocation(survey *self, const code_member *member, const code_relocation *each) {
    if (each->type == R_RISCV_64 || each->type == R_RISCV_RELATIVE ||
        each->type == R_RISCV_GOT_HI20)
        add_entry(self, member,
                  (each->symbol ? each->symbol->address : 0) + (uint64_t)each->addend);
}

survey *survey_of(const code_member *member) {
    survey *self = g_new(survey, 1);
    *self = (survey){g_array_new(FALSE, FALSE, sizeof(uint64_t)),
                     g_array_new(FALSE, FALSE, sizeof(uint64_t)),
                     g_array_new(FALSE, FALSE, sizeof(uint64_t)), code_call_sites(member)};
    for (guint i = 0; i < member->functions->len; i++)
        add_code(self, &g_array_index(member->functions, code_function, i));
    for (guint i = 0; i < member->sections->len; i++)
        add_pointers(self, member, &g_array_index(member->sections, code_section, i));
    for (guint i = 0; i < member->relocations->len; i++)
        add_relocation(self, member, &g_array_index(member->relocations, code_relocation, i));
    for (guint i = 0; i < member->symbols->len; i++) {
        const code_symbol *symbol = member->symbols->pdata[i];
        if (symbol->binding != STB_LOCAL || symbol->type == STT_FUNC)
            g_array_append_val(self->entries, symbol->address);
    }
    g_array_sort(self->entries, code_compare_addresses);
    g_array_sort(self->references, code_compare_addresses);
    g_array_sort(self->last_calls, code_compare_addresses);
    return self;
}

void survey_free(survey *self) {
    g_array_unref(self->entries);
    g_array_unref(self->references);
    g_array_unref(self->last_calls);
    g_array_unref(self->call_sites);
    g_free(self);
}
