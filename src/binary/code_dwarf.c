/* A member's DWARF, and its source lines. */
#include "binary/code_reader.h"

#include <elfutils/libdwfl.h>

typedef struct unit_range {
    uint64_t start, end;
    Dwarf_Die unit;
} unit_range;

static int find_copy(Dwfl_Module *module G_GNUC_UNUSED, void **data, const char *name G_GNUC_UNUSED,
                     Dwarf_Addr base G_GNUC_UNUSED, char **file G_GNUC_UNUSED, Elf **elf) {
    code_reader *reader = *data;
    size_t size;
    const void *bytes = g_bytes_get_data(reader->contents, &size);
    reader->relocated = g_memdup2(bytes, size);
    *elf = elf_memory(reader->relocated, size);
    return -1;
}

static int place_section(Dwfl_Module *module G_GNUC_UNUSED, void **data,
                         const char *module_name G_GNUC_UNUSED, Dwarf_Addr base G_GNUC_UNUSED,
                         const char *name G_GNUC_UNUSED, GElf_Word index,
                         const GElf_Shdr *header G_GNUC_UNUSED, Dwarf_Addr *address) {
    const code_reader *reader = *data;
    const code_section *section = index < reader->section_count ? reader->numbered[index] : NULL;
    *address = section ? section->address : (Dwarf_Addr)-1;
    return 0;
}

/* An object's DWARF has relocations of its own, which libdwfl applies. */
static Dwarf *relocated_dwarf(code_reader *reader) {
    static const Dwfl_Callbacks callbacks = {.find_elf = find_copy,
                                             .find_debuginfo = dwfl_build_id_find_debuginfo,
                                             .section_address = place_section};
    reader->relocator = dwfl_begin(&callbacks);
    Dwfl_Module *module = dwfl_report_module(reader->relocator, "object", 0, INT64_MAX);
    void **data;
    if (dwfl_module_info(module, &data, NULL, NULL, NULL, NULL, NULL, NULL))
        *data = reader;
    dwfl_report_end(reader->relocator, NULL, NULL);
    Dwarf_Addr bias;
    return dwfl_module_getdwarf(module, &bias);
}

Dwarf *code_dwarf(code_member *member) {
    code_reader *reader = member->reader;
    if (!reader->has_sought_dwarf)
        reader->dwarf = member->is_object
                            ? relocated_dwarf(reader)
                            : dwarf_begin_elf(reader->debug_elf ? reader->debug_elf : reader->elf,
                                              DWARF_C_READ, NULL);
    reader->has_sought_dwarf = true;
    return reader->dwarf;
}

void code_free_dwarf(code_member *member) {
    code_reader *reader = member->reader;
    if (reader->relocator)
        dwfl_end(reader->relocator);
    else
        dwarf_end(reader->dwarf);
    g_free(reader->relocated);
    g_clear_pointer(&reader->unit_ranges, g_array_unref);
}

/* Clang writes no index of addresses, on which libdw's own search relies. */
static GArray *index_units(Dwarf *dwarf) {
    GArray *ranges = g_array_new(FALSE, FALSE, sizeof(unit_range));
    unit_range range;
    for (Dwarf_CU *unit = NULL;
         dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &range.unit, NULL) == 0;) {
        Dwarf_Addr base;
        for (ptrdiff_t at = 0;
             (at = dwarf_ranges(&range.unit, at, &base, &range.start, &range.end)) > 0;) {
            if (range.start && range.end > range.start) /* the linker moves dropped code to 0 */
                g_array_append_val(ranges, range);
        }
    }
    g_array_sort(ranges, code_compare_addresses);
    return ranges;
}

bool code_unit_at(code_member *member, uint64_t address, Dwarf_Die *unit) {
    code_reader *reader = member->reader;
    if (!reader->unit_ranges)
        reader->unit_ranges = index_units(code_dwarf(member));
    const unit_range *last = code_last_up_to(reader->unit_ranges, address);
    if (!last || address >= last->end)
        return false;
    *unit = last->unit;
    return true;
}

code_line code_line_at(code_member *member, uint64_t address) {
    Dwarf_Die unit;
    Dwarf_Line *line =
        code_unit_at(member, address, &unit) ? dwarf_getsrc_die(&unit, address) : NULL;
    int number;
    if (dwarf_lineno(line, &number) != 0 || number <= 0)
        return (code_line){0};
    return (code_line){dwarf_linesrc(line, NULL, NULL), (unsigned)number};
}
