/* The functions that .eh_frame describes. libdw splits it into entries, but leaves their addresses
 * encoded. */
#include "binary/code_fields.h"
#include "binary/code_reader.h"

#include <dwarf.h>

/* 0 for the encodings of varying size, which no linker uses here. */
static size_t size_of_pointer(uint8_t encoding) {
    static const uint8_t sizes[8] = {
        [DW_EH_PE_absptr] = 8, [DW_EH_PE_udata2] = 2, [DW_EH_PE_udata4] = 4, [DW_EH_PE_udata8] = 8};
    return sizes[encoding & 7];
}

static uint8_t encoding_of_addresses(const Dwarf_CIE *common) {
    size_t at = 0;
    for (const char *letter = common->augmentation; *letter && at < common->augmentation_data_size;
         letter++) {
        if (*letter == 'R')
            return common->augmentation_data[at];
        at += *letter == 'P' ? 1 + size_of_pointer(common->augmentation_data[at]) : *letter == 'L';
    }
    return DW_EH_PE_absptr;
}

GArray *code_unwound_ranges(const code_member *member) {
    GArray *ranges = g_array_new(FALSE, FALSE, sizeof(code_range));
    const code_section *section = code_section_named(member, ".eh_frame");
    if (!section || !section->bytes || member->is_object)
        return ranges;
    const unsigned char *identity = (unsigned char *)elf_getident(member->reader->elf, NULL);
    Elf_Data data = {.d_buf = (void *)section->bytes, .d_size = section->size};
    Dwarf_CFI_Entry entry, common;
    for (Dwarf_Off at = 0, unused; dwarf_next_cfi(identity, &data, true, at, &at, &entry) == 0;) {
        if (dwarf_cfi_cie_p(&entry) ||
            dwarf_next_cfi(identity, &data, true, entry.fde.CIE_pointer, &unused, &common) != 0 ||
            !dwarf_cfi_cie_p(&common))
            continue;
        uint8_t encoding = encoding_of_addresses(&common.cie);
        size_t size = size_of_pointer(encoding);
        if (!size || entry.fde.end - entry.fde.start < (ptrdiff_t)(2 * size))
            continue;
        uint64_t start = code_number(entry.fde.start, size);
        if (encoding & DW_EH_PE_signed)
            start = (uint64_t)code_signed(start, 8 * (unsigned)size);
        if ((encoding & 0x70) == DW_EH_PE_pcrel)
            start += section->address + (uint64_t)(entry.fde.start - section->bytes);
        code_range range = {start, start + code_number(entry.fde.start + size, size)};
        if (range.end > range.start)
            g_array_append_val(ranges, range);
    }
    return ranges;
}
