#include "stress/sites/source_lines.h"

#include <dwarf.h>
#include <string.h>

typedef struct unit_walk {
    Dwarf_Die *unit;
    Dwarf_Files *files;
    const GPtrArray *sites;
} unit_walk;

bool source_ends_with(const char *path, const char *end) {
    return path && g_str_has_suffix(path, end) &&
           (strlen(path) == strlen(end) || path[strlen(path) - strlen(end) - 1] == '/');
}

bool source_is_system_header(const char *path) {
    return path && (g_str_has_prefix(path, "/usr/include/") || strstr(path, "/include/c++/") ||
                    strstr(path, "/lib/gcc/") || strstr(path, "/lib/clang/") ||
                    g_str_has_prefix(path, "/rustc/"));
}

bool source_is_in_unit(Dwarf_Die *unit, const char *end) {
    Dwarf_Files *files;
    size_t count;
    if (dwarf_getsrcfiles(unit, &files, &count) != 0)
        return false;
    g_autofree char *name = g_path_get_basename(end);
    for (size_t i = 0; i < count; i++) {
        if (source_ends_with(dwarf_filesrc(files, i, NULL, NULL), name))
            return true;
    }
    return false;
}

static void set_line(const unit_walk *walk, site *changed, const char *file, unsigned line) {
    Dwarf_Attribute attribute;
    const char *directory = dwarf_formstring(dwarf_attr(walk->unit, DW_AT_comp_dir, &attribute));
    if (!file || !line)
        return;
    g_autofree char *path = directory && g_path_is_absolute(directory)
                                ? g_canonicalize_filename(file, directory)
                                : g_strdup(file);
    changed->file = g_intern_string(path);
    changed->line = line;
}

static void set_innermost_line(const unit_walk *walk, site *changed) {
    Dwarf_Line *row = dwarf_getsrc_die(walk->unit, changed->address);
    int line;
    if (dwarf_lineno(row, &line) == 0)
        set_line(walk, changed, dwarf_linesrc(row, NULL, NULL), line);
}

static guint sites_below(const GPtrArray *sites, uint64_t address) {
    guint low = 0, high = sites->len;
    while (low < high) {
        guint middle = (low + high) / 2;
        if (((site *)sites->pdata[middle])->address < address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static Dwarf_Word number_of(Dwarf_Die *die, unsigned name) {
    Dwarf_Attribute attribute;
    Dwarf_Word number = 0;
    dwarf_formudata(dwarf_attr(die, name, &attribute), &number);
    return number;
}

static void describe_inlined(const unit_walk *walk, Dwarf_Die *call) {
    bool is_foreign = source_is_system_header(dwarf_decl_file(call));
    const char *caller = dwarf_filesrc(walk->files, number_of(call, DW_AT_call_file), NULL, NULL);
    if (is_foreign && source_is_system_header(caller))
        return;
    Dwarf_Addr base, start, end;
    for (ptrdiff_t at = 0; (at = dwarf_ranges(call, at, &base, &start, &end)) > 0;) {
        for (guint i = sites_below(walk->sites, start), last = sites_below(walk->sites, end);
             i < last; i++) {
            site *each = walk->sites->pdata[i];
            if (is_foreign) {
                set_line(walk, each, caller, number_of(call, DW_AT_call_line));
            } else {
                set_innermost_line(walk, each);
                each->function = g_intern_string(dwarf_diename(call));
            }
        }
    }
}

/* Outer calls come first, so the innermost of the program's own has the last word. */
static void describe_within(const unit_walk *walk, Dwarf_Die *scope) {
    Dwarf_Die child;
    for (int end = dwarf_child(scope, &child); !end; end = dwarf_siblingof(&child, &child)) {
        if (dwarf_tag(&child) == DW_TAG_inlined_subroutine)
            describe_inlined(walk, &child);
        describe_within(walk, &child);
    }
}

void source_describe_sites(Dwarf_Die *unit, const GPtrArray *sites) {
    unit_walk walk = {unit, .sites = sites};
    if (dwarf_getsrcfiles(unit, &walk.files, NULL) != 0)
        return;
    for (guint i = 0; i < sites->len; i++)
        set_innermost_line(&walk, sites->pdata[i]);
    describe_within(&walk, unit);
}
