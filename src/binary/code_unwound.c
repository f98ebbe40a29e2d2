/* The entries are walked here and not by libdw, which leaves their addresses encoded, and does not
 * know that in an object they are relocations. */
#include "binary/code_unwound.h"

#include "binary/code_fields.h"

#include <dwarf.h>

typedef struct cursor {
    const code_member *member;
    uint64_t at;
    bool has_failed;
} cursor;

static uint64_t take(cursor *self, size_t size) {
    uint64_t number = 0;
    self->has_failed |= !code_linked_number(self->member, self->at, size, &number);
    self->at += size;
    return self->has_failed ? 0 : number;
}

static uint64_t take_leb128(cursor *self) {
    uint64_t number = 0, byte = 0x80;
    for (unsigned shift = 0; byte & 0x80 && shift < 64; shift += 7) {
        byte = take(self, 1);
        number |= (byte & 0x7f) << shift;
    }
    return number;
}

static uint64_t take_encoded(cursor *self, uint8_t encoding) {
    uint64_t place = self->at;
    unsigned form = encoding & 7, size = form == DW_EH_PE_absptr ? 8 : 1u << (form - 1);
    self->has_failed |= form > DW_EH_PE_udata8;
    if (self->has_failed || form == DW_EH_PE_uleb128)
        return take_leb128(self);
    uint64_t number = take(self, size);
    if (encoding & DW_EH_PE_signed)
        number = (uint64_t)code_signed(number, 8 * size);
    return number && (encoding & 0x70) == DW_EH_PE_pcrel ? number + place : number;
}

typedef struct encodings {
    uint8_t addresses, table;
} encodings;

/* Of the common entry at the cursor. */
static encodings take_encodings(cursor common) {
    encodings found = {DW_EH_PE_absptr, DW_EH_PE_omit};
    common.at += 9; /* length, id and version */
    cursor letters = common;
    while (take(&common, 1))
        ;
    if (take(&letters, 1) != 'z')
        return found;
    for (int i = 0; i < 4; i++) /* two alignments, the return register, and a length */
        take_leb128(&common);
    for (uint64_t letter; (letter = take(&letters, 1));) {
        if (letter == 'P')
            take_encoded(&common, (uint8_t)take(&common, 1));
        else if (letter == 'L' || letter == 'R')
            *(letter == 'L' ? &found.table : &found.addresses) = (uint8_t)take(&common, 1);
    }
    return found;
}

typedef struct entry {
    code_range function;
    uint64_t table; /* of its call sites, or 0 */
} entry;

static void add_entries(GArray *entries, const code_member *member, const code_section *frames) {
    cursor next = {member, frames->address, false};
    uint64_t last_common = 0;
    encodings used = {0};
    for (uint64_t length; next.at < frames->address + frames->size && (length = take(&next, 4));
         next.at += length) {
        cursor fields = next;
        uint64_t common = next.at - take(&fields, 4);
        if (common == next.at)
            continue;
        if (common != last_common)
            used = take_encodings((cursor){member, last_common = common, false});
        entry found = {.function.start = take_encoded(&fields, used.addresses)};
        found.function.end = found.function.start + take_encoded(&fields, used.addresses & 7);
        if (used.table != DW_EH_PE_omit) {
            take_leb128(&fields);
            found.table = take_encoded(&fields, used.table);
        }
        if (!fields.has_failed && found.function.end > found.function.start)
            g_array_append_val(entries, found);
    }
}

static GArray *entries_of(const code_member *member) {
    GArray *entries = g_array_new(FALSE, FALSE, sizeof(entry));
    for (guint i = 0; i < member->sections->len; i++) {
        const code_section *section = &g_array_index(member->sections, code_section, i);
        if (g_str_equal(section->name, ".eh_frame"))
            add_entries(entries, member, section);
    }
    return entries;
}

GArray *code_unwound_ranges(const code_member *member) {
    g_autoptr(GArray) entries = entries_of(member);
    GArray *ranges = g_array_new(FALSE, FALSE, sizeof(code_range));
    for (guint i = 0; i < entries->len; i++)
        g_array_append_val(ranges, g_array_index(entries, entry, i).function);
    g_array_sort(ranges, code_compare_addresses);
    return ranges;
}

/* A call between `start` and `end` may come back at `pad`. */
typedef struct call_site {
    uint64_t start, end, pad;
} call_site;

static void add_table(GArray *sites, cursor table, uint64_t function) {
    uint8_t encoding = (uint8_t)take(&table, 1);
    uint64_t base = encoding == DW_EH_PE_omit ? function : take_encoded(&table, encoding);
    if (take(&table, 1) != DW_EH_PE_omit)
        take_leb128(&table); /* where the types are */
    encoding = (uint8_t)take(&table, 1);
    uint64_t size = take_leb128(&table), end = table.at + size;
    while (table.at < end && !table.has_failed) {
        call_site site = {.start = function + take_encoded(&table, encoding)};
        site.end = site.start + take_encoded(&table, encoding);
        site.pad = base + take_encoded(&table, encoding);
        take_leb128(&table);
        if (site.pad != base && !table.has_failed)
            g_array_append_val(sites, site);
    }
}

GArray *code_call_sites(const code_member *member) {
    g_autoptr(GArray) entries = entries_of(member);
    GArray *sites = g_array_new(FALSE, FALSE, sizeof(call_site));
    for (guint i = 0; i < entries->len; i++) {
        const entry *each = &g_array_index(entries, entry, i);
        if (each->table)
            add_table(sites, (cursor){member, each->table, false}, each->function.start);
    }
    g_array_sort(sites, code_compare_addresses);
    return sites;
}

uint64_t code_landing_pad(const GArray *call_sites, uint64_t call) {
    const call_site *site = code_last_up_to(call_sites, call);
    return site && call < site->end ? site->pad : 0;
}
