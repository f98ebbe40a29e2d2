#include "binary/variables.h"

#include "binary/demangle.h"
#include "binary/dies.h"

#include <elfutils/libdwfl.h>
#include <inttypes.h>

enum {
    MAX_DEPTH = 32, /* of types or scopes within each other */
    MAX_DIMENSIONS = 8,
};

static bool is_at(Dwarf_Die *variable, uint64_t address) {
    Dwarf_Attribute location, indexed;
    Dwarf_Op *operations;
    size_t count;
    if (dwarf_getlocation(dwarf_attr(variable, DW_AT_location, &location), &operations, &count) ||
        count != 1)
        return false;
    Dwarf_Addr found = operations->number;
    if (operations->atom == DW_OP_addrx)
        return dwarf_getlocation_attr(&location, operations, &indexed) == 0 &&
               dwarf_formaddr(&indexed, &found) == 0 && found == address;
    return operations->atom == DW_OP_addr && found == address;
}

static bool find_variable(Dwarf_Die *scope, uint64_t address, int depth, Dwarf_Die *found) {
    Dwarf_Die child;
    DIE_EACH_CHILD(&child, scope) {
        int tag = dwarf_tag(&child);
        if (tag == DW_TAG_variable && is_at(&child, address)) {
            *found = child;
            return true;
        }
        bool is_scope =
            tag == DW_TAG_namespace || tag == DW_TAG_subprogram || tag == DW_TAG_lexical_block;
        if (is_scope && depth < MAX_DEPTH && find_variable(&child, address, depth + 1, found))
            return true;
    }
    return false;
}

/* These two turn `type` into that of the part which has the offset, and add the part's name. */

static bool enter_array(Dwarf_Die *type, Dwarf_Word *offset, GString *name) {
    Dwarf_Word lengths[MAX_DIMENSIONS], stride;
    size_t count = 0;
    if (dwarf_aggregate_size(type, &stride) != 0)
        return false;
    Dwarf_Die range;
    DIE_EACH_CHILD(&range, type) {
        if (count == MAX_DIMENSIONS)
            return false;
        if (die_number(&range, DW_AT_upper_bound, &lengths[count]))
            lengths[count++]++;
        else if (die_number(&range, DW_AT_count, &lengths[count]))
            count++;
    }
    for (size_t i = 0; i < count && lengths[i] && (stride /= lengths[i]); i++) {
        g_string_append_printf(name, "[%" PRIu64 "]", *offset / stride);
        *offset %= stride;
    }
    return die_type(type, type);
}

static bool enter_structure(Dwarf_Die *type, Dwarf_Word *offset, GString *name) {
    Dwarf_Die member, member_type;
    DIE_EACH_CHILD(&member, type) {
        Dwarf_Word start, size;
        if (!die_number(&member, DW_AT_data_member_location, &start) ||
            !die_type(&member, &member_type) || dwarf_aggregate_size(&member_type, &size) != 0 ||
            *offset - start >= size)
            continue;
        if (dwarf_diename(&member))
            g_string_append_printf(name, ".%s", dwarf_diename(&member));
        *offset -= start;
        *type = member_type;
        return true;
    }
    return false;
}

static bool is_from_system_header(Dwarf_Die *type) {
    const char *file = dwarf_decl_file(type);
    return file && g_str_has_prefix(file, "/usr/") && strstr(file, "/include/");
}

static void add_path(Dwarf_Die *type, Dwarf_Word offset, GString *name) {
    bool goes_on = true;
    for (int depth = 0; goes_on && depth < MAX_DEPTH; depth++) {
        if (dwarf_peel_type(type, type) != 0 || is_from_system_header(type))
            return;
        int tag = dwarf_tag(type);
        goes_on = tag == DW_TAG_array_type
                      ? enter_array(type, &offset, name)
                      : (tag == DW_TAG_structure_type || tag == DW_TAG_class_type) &&
                            enter_structure(type, &offset, name);
    }
}

static bool find_type(Dwfl_Module *module, uint64_t address, Dwarf_Die *type) {
    Dwarf_Addr bias;
    Dwarf_Die variable;
    for (Dwarf_Die *unit = NULL; (unit = dwfl_module_nextcu(module, unit, &bias));) {
        if (find_variable(unit, address - bias, 0, &variable))
            return die_type(&variable, type);
    }
    return false;
}

/* Zeroed data lies beyond what is mapped of the library's file. */
static Dwfl_Module *module_before(const image *process, symbols *names, uint64_t address) {
    for (guint i = process->libraries->len; i--;) {
        const library *each = process->libraries->pdata[i];
        if (each->start <= address)
            return each->contents ? dwfl_addrmodule(symbols_modules(names), each->start) : NULL;
    }
    return NULL;
}

char *variable_at(const image *process, symbols *names, uint64_t address) {
    Dwfl_Module *module = module_before(process, names, address);
    GElf_Off offset;
    GElf_Sym symbol;
    const char *linked =
        module ? dwfl_module_addrinfo(module, address, &offset, &symbol, NULL, NULL, NULL) : NULL;
    if (!linked || offset >= symbol.st_size)
        return NULL;
    g_autofree char *demangled = demangle_symbol(linked);
    GString *name = demangled ? g_string_new(demangled)
                              : g_string_new_len(linked, (gssize)strcspn(linked, "@"));
    Dwarf_Die type;
    if (find_type(module, address - offset, &type))
        add_path(&type, offset, name);
    else if (offset)
        g_string_append_printf(name, "+%" PRIu64, offset);
    return g_string_free(name, FALSE);
}
