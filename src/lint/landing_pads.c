/* The entries are walked here and not by libdw, since in an object their fields are relocations. */
#include "lint/landing_pads.h"

#include "binary/code_fields.h"
#include "lint/routine.h"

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

static void add_entries(GArray *sites, const code_member *member, const code_section *frames) {
    cursor entry = {member, frames->address, false};
    for (uint64_t length; entry.at < frames->address + frames->size && (length = take(&entry, 4));
         entry.at += length) {
        cursor fields = entry;
        uint64_t back = take(&fields, 4);
        encodings used = back ? take_encodings((cursor){member, entry.at - back, false})
                              : (encodings){.table = DW_EH_PE_omit};
        if (used.table == DW_EH_PE_omit)
            continue;
        uint64_t function = take_encoded(&fields, used.addresses);
        take_encoded(&fields, used.addresses & 7);
        take_leb128(&fields);
        uint64_t table = take_encoded(&fields, used.table);
        if (table && !fields.has_failed)
            add_table(sites, (cursor){member, table, false}, function);
    }
}

static int by_start(const void *a, const void *b) {
    uint64_t first = ((const call_site *)a)->start, second = ((const call_site *)b)->start;
    return (first > second) - (first < second);
}

GArray *call_sites_of(const code_member *member) {
    GArray *sites = g_array_new(FALSE, FALSE, sizeof(call_site));
    for (guint i = 0; i < member->sections->len; i++) {
        const code_section *section = &g_array_index(member->sections, code_section, i);
        if (g_str_equal(section->name, ".eh_frame"))
            add_entries(sites, member, section);
    }
    g_array_sort(sites, by_start);
    return sites;
}

static int compare_call(const void *address, const void *each) {
    uint64_t call = *(const uint64_t *)address;
    const call_site *site = each;
    return (call >= site->end) - (call < site->start);
}

uint64_t landing_pad_of(const GArray *call_sites, uint64_t call) {
    const call_site *site = call_sites->len ? bsearch(&call, call_sites->data, call_sites->len,
                                                      sizeof(call_site), compare_call)
                                            : NULL;
    return site ? site->pad : 0;
}
