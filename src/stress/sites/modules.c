#include "stress/sites/modules.h"

#include "stress/sites/machine.h"
#include "stress/sites/source_lines.h"

#include <elf.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

enum {
    LARGEST_SYSTEM_MODULE = 12 << 20 /* decoding more would take many seconds */
};

struct modules {
    GMutex lock;
    GHashTable *by_version; /* a file's path and time to its module, or to NULL */
    GHashTable *by_path;    /* to the latest of those */
    GRegex *runtime, *loader, *system, *runtime_function;
};

typedef struct module_index {
    modules *set;
    code_file *file;
    GHashTable *by_function;       /* to an array that owns the sites */
    GHashTable *by_unit;           /* from its offset; these sites are described */
    GHashTable *functions_by_unit; /* likewise; NULL until it is needed */
    GHashTable *by_place;          /* from the text of a stall's place */
    GHashTable *by_address;
    GPtrArray *all;
} module_index;

#define LOCK(self) G_GNUC_UNUSED g_autoptr(GMutexLocker) held = g_mutex_locker_new(&(self)->lock)

static void free_module(void *data) {
    module *self = data;
    if (!self)
        return;
    g_hash_table_unref(self->index->by_function);
    g_hash_table_unref(self->index->by_unit);
    g_clear_pointer(&self->index->functions_by_unit, g_hash_table_unref);
    g_hash_table_unref(self->index->by_place);
    g_hash_table_unref(self->index->by_address);
    g_clear_pointer(&self->index->all, g_ptr_array_unref);
    code_file_close(self->index->file);
    g_free(self->index);
    g_free(self);
}

modules *modules_new(void) {
    modules *self = g_new0(modules, 1);
    g_mutex_init(&self->lock);
    self->by_version = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_module);
    self->by_path = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    self->runtime = g_regex_new("/lib(c|m|dl|rt|pthread|gcc_s|stdc\\+\\+|c\\+\\+(abi)?|atomic|"
                                "(a|l|t|ub|hwa)san)(-[\\d.]+)?\\.so[^/]*$|/libclang_rt[^/]*$",
                                G_REGEX_RAW, 0, NULL);
    self->loader = g_regex_new("/ld-(linux|musl|\\d)[^/]*$", G_REGEX_RAW, 0, NULL);
    self->system = g_regex_new("^(/usr)?/(s?bin|lib(64|exec)?)/", G_REGEX_RAW, 0, NULL);
    self->runtime_function = g_regex_new(
        "^(_ZNK?\\d+)?_+((a|l|t|m|ub)san|sanitizer|intercept|gcov|llvm_)", G_REGEX_RAW, 0, NULL);
    return self;
}

void modules_free(modules *self) {
    g_hash_table_unref(self->by_version);
    g_hash_table_unref(self->by_path);
    g_regex_unref(self->runtime);
    g_regex_unref(self->loader);
    g_regex_unref(self->system);
    g_regex_unref(self->runtime_function);
    g_mutex_clear(&self->lock);
    g_free(self);
}

const char *modules_problem(void) {
    return machine_isa == ISA_UNKNOWN ? "There are breakpoints only on x86-64."
                                      : disassembler_problem(machine_isa);
}

static bool is_in_jdk(const char *path) {
    static const char *const ways[] = {".", "..", "../lib", "../lib/amd64", "../jre/lib/amd64"};
    g_autofree char *directory = g_path_get_dirname(path);
    for (size_t i = 0; i < G_N_ELEMENTS(ways); i++) {
        g_autofree char *landmark = g_build_filename(directory, ways[i], "libjava.so", NULL);
        if (g_file_test(landmark, G_FILE_TEST_EXISTS))
            return true;
    }
    return false;
}

static GHashTable *new_table_of_arrays(void) {
    return g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
}

static const code_symbol *symbol_named(const module *self, const char *name) {
    for (guint i = 0; i < self->code->symbols->len; i++) {
        const code_symbol *symbol = self->code->symbols->pdata[i];
        if (g_str_equal(symbol->name, name))
            return symbol;
    }
    return NULL;
}

static module *read_module(modules *set, const char *path) {
    if (g_regex_match(set->runtime, path, 0, NULL))
        return NULL;
    g_autoptr(code_file) file = code_file_open(path, NULL, NULL);
    if (!file || file->is_archive || ((code_member *)file->members->pdata[0])->set != machine_isa)
        return NULL;
    module *self = g_new(module, 1);
    *self = (module){.name = g_intern_string(strrchr(path, '/') + 1),
                     .kind = g_regex_match(set->loader, path, 0, NULL)   ? MODULE_LOADER
                             : is_in_jdk(path)                           ? MODULE_JDK
                             : g_regex_match(set->system, path, 0, NULL) ? MODULE_SYSTEM
                                                                         : MODULE_OWN,
                     .code = file->members->pdata[0],
                     .index = g_new(module_index, 1)};
    self->has_leak_check = symbol_named(self, "__lsan_disable");
    *self->index = (module_index){.set = set,
                                  .file = g_steal_pointer(&file),
                                  .by_function = new_table_of_arrays(),
                                  .by_unit = new_table_of_arrays(),
                                  .by_place = new_table_of_arrays(),
                                  .by_address = g_hash_table_new(NULL, NULL)};
    return self;
}

/* A process that forks after its file is gone still hands our traps to the child. */
static module *deleted_module(modules *self, const char *path) {
    static const char mark[] = " (deleted)";
    if (!g_str_has_suffix(path, mark))
        return NULL;
    g_autofree char *former = g_strndup(path, strlen(path) - strlen(mark));
    LOCK(self);
    return g_hash_table_lookup(self->by_path, former);
}

module *modules_open(modules *self, const char *path) {
    struct stat file;
    if (stat(path, &file) != 0)
        return deleted_module(self, path);
    g_autofree char *version = g_strdup_printf("%s %ju %jd.%ld", path, (uintmax_t)file.st_ino,
                                               (intmax_t)file.st_mtim.tv_sec, file.st_mtim.tv_nsec);
    LOCK(self);
    void *found;
    if (!g_hash_table_lookup_extended(self->by_version, version, NULL, &found)) {
        found = read_module(self, path);
        g_hash_table_insert(self->by_version, g_steal_pointer(&version), found);
        g_hash_table_insert(self->by_path, g_strdup(path), found);
    }
    return found;
}

bool module_bias(const module *self, uint64_t start, uint64_t end, uint64_t offset,
                 uint64_t *bias) {
    const uint8_t *contents = g_bytes_get_data(self->index->file->contents, NULL);
    for (guint i = 0; i < self->code->sections->len; i++) {
        const code_section *section = &g_array_index(self->code->sections, code_section, i);
        if (!section->bytes || !(section->flags & SHF_EXECINSTR))
            continue;
        uint64_t within = (uint64_t)(section->bytes - contents) - offset;
        if (within < end - start) {
            *bias = start + within - section->address;
            return true;
        }
    }
    return false;
}

static site *new_site(module *self, const code_function *function, uint64_t offset) {
    site *added = g_new(site, 1);
    *added = (site){self, function->address + offset, .first_byte = function->bytes[offset]};
    return added;
}

/* A trap in the middle of an instruction would corrupt it. So a function has sites only if its
 * bounds are known, and it decodes from end to end. */
static bool decode(module *self, const code_function *function, GPtrArray *sites) {
    if (function->is_guessed || !function->bytes)
        return false;
    if (self->kind == MODULE_LOADER) {
        g_ptr_array_add(sites, new_site(self, function, 0));
        return true;
    }
    const code_section *section = code_section_at(self->code, function->address);
    if (!section || g_str_has_prefix(section->name, ".plt") || modules_problem())
        return false;
    bool has_frame_pointer = false;
    for (uint64_t offset = 0; offset < function->size;) {
        disassembly next = disassemble(machine_isa, function->bytes + offset,
                                       MIN(function->size - offset, DISASSEMBLY_MAX_BYTES));
        if (!next.length)
            return false;
        if (machine_is_site(next.text, &has_frame_pointer))
            g_ptr_array_add(sites, new_site(self, function, offset));
        offset += next.length;
    }
    return true;
}

static GPtrArray *sites_in_function(module *self, const code_function *function) {
    GPtrArray *sites = g_hash_table_lookup(self->index->by_function, function);
    if (sites)
        return sites;
    sites = g_ptr_array_new_with_free_func(g_free);
    g_hash_table_insert(self->index->by_function, (void *)function, sites);
    if (!decode(self, function, sites))
        g_ptr_array_set_size(sites, 0);
    for (guint i = 0; i < sites->len; i++) {
        site *each = sites->pdata[i];
        g_hash_table_insert(self->index->by_address, GSIZE_TO_POINTER(each->address), each);
    }
    return sites;
}

static int compare_addresses(const void *a, const void *b) {
    const site *const *first = a, *const *second = b;
    return ((*first)->address > (*second)->address) - ((*first)->address < (*second)->address);
}

static void *key_of_unit(Dwarf_Die *unit) {
    return GSIZE_TO_POINTER(dwarf_dieoffset(unit));
}

static GHashTable *sort_functions_into_units(module *self) {
    GHashTable *units = new_table_of_arrays();
    for (guint i = 0; i < self->code->functions->len; i++) {
        code_function *function = &g_array_index(self->code->functions, code_function, i);
        Dwarf_Die unit;
        if (!code_unit_at(self->code, function->address, &unit))
            continue;
        if (!g_hash_table_contains(units, key_of_unit(&unit)))
            g_hash_table_insert(units, key_of_unit(&unit), g_ptr_array_new());
        g_ptr_array_add(g_hash_table_lookup(units, key_of_unit(&unit)), function);
    }
    return units;
}

static GPtrArray *sites_in_unit(module *self, Dwarf_Die *unit) {
    void *key = key_of_unit(unit);
    GPtrArray *sites = g_hash_table_lookup(self->index->by_unit, key);
    if (sites)
        return sites;
    sites = g_ptr_array_new();
    g_hash_table_insert(self->index->by_unit, key, sites);
    if (!self->index->functions_by_unit)
        self->index->functions_by_unit = sort_functions_into_units(self);
    const GPtrArray *functions = g_hash_table_lookup(self->index->functions_by_unit, key);
    for (guint i = 0; functions && i < functions->len; i++)
        g_ptr_array_extend(sites, sites_in_function(self, functions->pdata[i]), NULL, NULL);
    source_describe_sites(unit, sites);
    return sites;
}

/* On that line, or on any if it is 0. */
static void add_sites_in_source(module *self, const char *end, unsigned line, GPtrArray *found) {
    Dwarf_Die unit;
    for (Dwarf_CU *at = NULL;
         dwarf_get_units(code_dwarf(self->code), at, &at, NULL, NULL, &unit, NULL) == 0;) {
        const GPtrArray *sites = source_is_in_unit(&unit, end) ? sites_in_unit(self, &unit) : NULL;
        for (guint i = 0; sites && i < sites->len; i++) {
            site *each = sites->pdata[i];
            if ((!line || each->line == line) && source_ends_with(each->file, end))
                g_ptr_array_add(found, each);
        }
    }
    g_ptr_array_sort(found, compare_addresses);
}

/* Where some code has lines, the rest is of a runtime that was linked in. */
static void add_own_sites(module *self, GPtrArray *found) {
    for (guint i = 0; i < self->code->functions->len; i++) {
        const code_function *function = &g_array_index(self->code->functions, code_function, i);
        Dwarf_Die unit;
        if ((self->has_lines && !code_unit_at(self->code, function->address, &unit)) ||
            (function->name &&
             g_regex_match(self->index->set->runtime_function, function->name, 0, NULL)))
            continue;
        g_ptr_array_extend(found, sites_in_function(self, function), NULL, NULL);
    }
}

/* libz.so names libz.so.1.2.13 too. */
static bool is_named(const module *self, const char *const *names) {
    for (; *names; names++) {
        g_autofree char *name = g_path_get_basename(*names);
        if (g_str_has_prefix(self->name, name) && strchr(".", self->name[strlen(name)]))
            return true;
    }
    return false;
}

static bool is_chosen(const module *self, const char *const *only) {
    if (only)
        return self->kind != MODULE_LOADER && is_named(self, only);
    return self->kind == MODULE_OWN ||
           (self->kind == MODULE_SYSTEM &&
            g_bytes_get_size(self->index->file->contents) < LARGEST_SYSTEM_MODULE);
}

const GPtrArray *module_all_sites(module *self, const char *const *only) {
    LOCK(self->index->set);
    if (self->index->all)
        return self->index->all;
    GPtrArray *found = self->index->all = g_ptr_array_new();
    self->has_lines = (only || is_chosen(self, only)) && code_dwarf(self->code);
    if (is_chosen(self, only)) {
        add_own_sites(self, found);
    } else if (self->kind != MODULE_LOADER) {
        for (; only && *only; only++)
            add_sites_in_source(self, *only, 0, found);
    }
    return found;
}

static void add_site_at(module *self, uint64_t address, GPtrArray *found) {
    const code_function *function = code_function_at(self->code, address);
    if (function)
        sites_in_function(self, function);
    site *there = g_hash_table_lookup(self->index->by_address, GSIZE_TO_POINTER(address));
    if (there)
        g_ptr_array_add(found, there);
}

static GPtrArray *sites_of(module *self, const stall *place) {
    g_autofree char *text = place ? stall_format_place(place) : NULL;
    void *key = (void *)g_intern_string(text);
    GPtrArray *found = g_hash_table_lookup(self->index->by_place, key);
    if (found)
        return found;
    found = g_ptr_array_new();
    g_hash_table_insert(self->index->by_place, key, found);
    if (!place) {
        const code_symbol *hook = symbol_named(self, "_dl_debug_state");
        add_site_at(self, hook ? hook->address : 0, found);
    } else if (place->kind == STALL_ADDRESS) {
        add_site_at(self, place->number, found);
    } else if (!place->nth) {
        add_sites_in_source(self, place->name, place->number, found);
    } else {
        /* A rebuilt program may have fewer sites on the line. */
        const GPtrArray *line =
            sites_of(self, &(stall){STALL_LINE, place->name, .number = place->number});
        for (guint i = 0; i < line->len; i++) {
            if (i + 1 == place->nth || place->nth > line->len)
                g_ptr_array_add(found, line->pdata[i]);
        }
    }
    return found;
}

const GPtrArray *module_sites_of(module *self, const stall *place) {
    static const GPtrArray none;
    if (place && place->kind != STALL_LINE &&
        (place->kind != STALL_ADDRESS || place->name != self->name))
        return &none;
    LOCK(self->index->set);
    return sites_of(self, place);
}

site *module_site_at(module *self, uint64_t address) {
    LOCK(self->index->set);
    return g_hash_table_lookup(self->index->by_address, GSIZE_TO_POINTER(address));
}

void modules_describe(site *wanted) {
    module *owner = wanted->owner;
    LOCK(owner->index->set);
    Dwarf_Die unit;
    if (code_unit_at(owner->code, wanted->address, &unit))
        sites_in_unit(owner, &unit);
    const code_function *function = code_function_at(owner->code, wanted->address);
    if (!wanted->function && function->name) {
        g_autofree char *title = code_function_title(function);
        wanted->function = g_intern_string(title);
    }
}

bool site_is_foreign(site *self) {
    modules_describe(self);
    return self->owner->kind == MODULE_OWN && source_is_system_header(self->file);
}

void site_name_by_line(site *self, stall *place) {
    modules_describe(self);
    g_autofree char *name = self->file ? g_path_get_basename(self->file) : NULL;
    if (!name || strchr(name, ','))
        return;
    stall line = {STALL_LINE, g_intern_string(name), .number = self->line};
    const GPtrArray *sites = module_sites_of(self->owner, &line);
    guint index;
    if (!g_ptr_array_find((GPtrArray *)sites, self, &index))
        return;
    place->kind = STALL_LINE;
    place->name = line.name;
    place->number = line.number;
    place->nth = sites->len > 1 ? index + 1 : 0;
}
