/* Shorthands for DWARF's entries. */
#ifndef INQUEST_BINARY_DIES_H
#define INQUEST_BINARY_DIES_H

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <stdbool.h>

#define DIE_EACH_CHILD(child, parent)                                                              \
    for (int more = dwarf_child(parent, child); more == 0; more = dwarf_siblingof(child, child))

static inline bool die_type(Dwarf_Die *die, Dwarf_Die *type) {
    Dwarf_Attribute attribute;
    return dwarf_formref_die(dwarf_attr_integrate(die, DW_AT_type, &attribute), type);
}

static inline bool die_number(Dwarf_Die *die, unsigned name, Dwarf_Word *number) {
    Dwarf_Attribute attribute;
    return dwarf_formudata(dwarf_attr(die, name, &attribute), number) == 0;
}

/* NULL if it has none. */
static inline const char *die_text(Dwarf_Die *die, unsigned name) {
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

#endif
