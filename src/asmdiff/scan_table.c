/* The words of a table, each as an instruction that may hold an address. */
#include "asmdiff/scan.h"

void scan_table(scan *self, const code_function *table) {
    const code_member *member = table->member;
    self->function = table;
    self->count = 0;
    for (size_t offset = 0; offset < table->size; offset += 8) {
        instruction *each = scan_add(self, offset, MIN(8, table->size - offset));
        each->traits = TRAIT_DATA;
        const code_relocation *relocation = code_relocation_at(member, table->address + offset);
        uint64_t number = code_number(each->bytes, 8);
        if (relocation && relocation->symbol)
            scan_refer_by(each, USE_ADDRESS, relocation, 0);
        else if (relocation)
            scan_refer(each, USE_ADDRESS, (uint64_t)relocation->addend);
        else if (member->is_fixed && code_section_at(member, number))
            scan_refer(each, USE_ADDRESS, number)->is_unsure = true;
        if (each->reference_count)
            memcpy(each->bytes, &(uint64_t){ADDRESS_BLANK}, 8);
    }
}
