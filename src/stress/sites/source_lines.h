/* Sites' source lines, from DWARF. */
#ifndef INQUEST_STRESS_SITES_SOURCE_LINES_H
#define INQUEST_STRESS_SITES_SOURCE_LINES_H

#include "binary/code_file.h"
#include "stress/sites/modules.h"

/* Whether the path is `end`, or ends with a slash and `end`. */
bool source_ends_with(const char *path, const char *end);
bool source_is_system_header(const char *path);
/* Whether the unit may have code from a source file whose path ends so. */
bool source_is_in_unit(Dwarf_Die *unit, const char *end);

/* Sets the function, file and line of all the unit's sites, which are sorted by address. */
void source_describe_sites(Dwarf_Die *unit, const GPtrArray *sites);

#endif
