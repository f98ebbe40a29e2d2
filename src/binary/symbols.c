#include "binary/symbols.h"

#include "binary/debug_file.h"
#include "binary/demangle.h"
#include "binary/dies.h"

#include <elfutils/libdwfl.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>

struct place_cache {
    GMutex lock;
    GHashTable *known; /* a file's identity with an offset, to its places */
    GStringChunk *names;
};

struct symbols {
    const image *process;
    place_cache *cache; /* or NULL */
    Dwfl *modules;
    Dwfl_Callbacks callbacks;
    struct module_owner *owners;
    char *debug_directory; /* the process's own */
    char *debug_path;
    GHashTable *known; /* addresses to their places: libdw searches a symbol table from its start */
    GStringChunk *names;
};

/* What libdw hands back to its callbacks. */
typedef struct module_owner {
    const library *library;
    const char *debug_directory;
} module_owner;

static int find_elf(Dwfl_Module *module G_GNUC_UNUSED, void **data, const char *name G_GNUC_UNUSED,
                    Dwarf_Addr base G_GNUC_UNUSED, char **file, Elf **elf) {
    const library *owner = ((const module_owner *)*data)->library;
    if (!owner->file) {
        *elf = elf_memory((char *)g_bytes_get_data(owner->contents, NULL),
                          g_bytes_get_size(owner->contents));
        return -1;
    }
    *file = strdup(owner->file);
    return open(owner->file, O_RDONLY | O_CLOEXEC);
}

/* In place of libdw's standard search, which ends by asking debuginfod servers. */
static int find_debug_file(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
                           const char *file, const char *link, GElf_Word checksum, char **found) {
    const module_owner *owner = *data;
    Dwarf_Addr bias = 0;
    dwfl_module_info(module, NULL, NULL, NULL, &bias, NULL, NULL, NULL);
    /* Once it has the DWARF, it asks for what dwz has moved to a shared file. */
    if (bias != (Dwarf_Addr)-1 || !file)
        return dwfl_build_id_find_debuginfo(module, data, name, base, file, link, checksum, found);
    g_autofree char *path =
        debug_file_find(dwfl_module_getelf(module, &bias), file, owner->debug_directory);
    *found = path ? strdup(path) : NULL;
    return path ? open(path, O_RDONLY | O_CLOEXEC) : -1;
}

symbols *symbols_new(const image *process) {
    symbols *self = g_new0(symbols, 1);
    self->process = process;
    self->owners = g_new(module_owner, process->libraries->len);
    self->debug_directory = g_strconcat(process->root ? process->root : "", "/usr/lib/debug", NULL);
    self->debug_path = g_strconcat(self->debug_directory, ":/usr/lib/debug", NULL);
    self->callbacks = (Dwfl_Callbacks){.find_elf = find_elf,
                                       .find_debuginfo = find_debug_file,
                                       .debuginfo_path = &self->debug_path};
    self->modules = dwfl_begin(&self->callbacks);
    for (guint i = 0; i < process->libraries->len; i++) {
        library *each = process->libraries->pdata[i];
        Dwfl_Module *module =
            each->contents ? dwfl_report_module(self->modules, each->path, each->start, each->end)
                           : NULL;
        self->owners[i] = (module_owner){each, self->debug_directory};
        void **data;
        if (dwfl_module_info(module, &data, NULL, NULL, NULL, NULL, NULL, NULL))
            *data = &self->owners[i];
    }
    dwfl_report_end(self->modules, NULL, NULL);
    self->known = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    self->names = g_string_chunk_new(4096);
    return self;
}

void symbols_free(symbols *self) {
    dwfl_end(self->modules);
    g_hash_table_unref(self->known);
    g_string_chunk_free(self->names);
    g_free(self->owners);
    g_free(self->debug_directory);
    g_free(self->debug_path);
    g_free(self);
}

struct Dwfl *symbols_modules(symbols *self) {
    return self->modules;
}

static const char *readable_name(symbols *self, const char *symbol) {
    if (!symbol)
        return NULL;
    g_autofree char *unversioned = g_strndup(symbol, strcspn(symbol, "@"));
    g_autofree char *demangled = demangle_symbol(unversioned);
    return g_string_chunk_insert_const(self->names, demangled ? demangled : unversioned);
}

static const char *name_of_inlined(symbols *self, Dwarf_Die *call) {
    const char *linked = die_text(call, DW_AT_linkage_name);
    return readable_name(self, linked ? linked : dwarf_diename(call));
}

static source_place place_of_call(Dwarf_Die *unit, Dwarf_Die *call) {
    source_place place = {0};
    Dwarf_Word file, line;
    Dwarf_Files *files;
    if (die_number(call, DW_AT_call_file, &file) && die_number(call, DW_AT_call_line, &line) &&
        dwarf_getsrcfiles(unit, &files, NULL) == 0)
        place = (source_place){NULL, dwarf_filesrc(files, file, NULL, NULL), (unsigned)line};
    return place;
}

/* Clang writes no index of addresses, on which libdw relies. */
static Dwarf_Die *unit_at(Dwfl_Module *module, uint64_t address, Dwarf_Addr *bias) {
    Dwarf_Die *unit = dwfl_module_addrdie(module, address, bias);
    if (unit && dwarf_haspc(unit, address - *bias) > 0)
        return unit;
    for (unit = NULL; (unit = dwfl_module_nextcu(module, unit, bias));) {
        if (dwarf_haspc(unit, address - *bias) > 0)
            break;
    }
    return unit;
}

/* Adds the inlined functions, and returns the place in the function that they are part of. */
static source_place add_inlined(symbols *self, Dwarf_Die *unit, uint64_t pc, GArray *places) {
    source_place place = {0};
    Dwarf_Line *line = dwarf_getsrc_die(unit, pc);
    int number;
    if (dwarf_lineno(line, &number) == 0)
        place = (source_place){NULL, dwarf_linesrc(line, NULL, NULL), (unsigned)number};
    Dwarf_Die *innermost = NULL, *scopes = NULL;
    int count =
        dwarf_getscopes(unit, pc, &innermost) > 0 ? dwarf_getscopes_die(innermost, &scopes) : 0;
    for (int i = 0; i < count && dwarf_tag(&scopes[i]) != DW_TAG_subprogram; i++) {
        if (dwarf_tag(&scopes[i]) != DW_TAG_inlined_subroutine)
            continue;
        place.function = name_of_inlined(self, &scopes[i]);
        g_array_append_val(places, place);
        place = place_of_call(unit, &scopes[i]);
    }
    free(innermost);
    free(scopes);
    return place;
}

static GArray *look_up(symbols *self, uint64_t address) {
    GArray *places = g_array_new(FALSE, FALSE, sizeof(source_place));
    source_place place = {0};
    Dwfl_Module *module = dwfl_addrmodule(self->modules, address);
    if (module) {
        Dwarf_Addr bias;
        Dwarf_Die *unit = unit_at(module, address, &bias);
        if (unit)
            place = add_inlined(self, unit, address - bias, places);
        GElf_Off offset;
        GElf_Sym symbol;
        const char *name =
            dwfl_module_addrinfo(module, address, &offset, &symbol, NULL, NULL, NULL);
        /* In a stripped library, a label without a size is merely the nearest name. */
        if (name && (symbol.st_size || !offset || unit))
            place.function = readable_name(self, name);
    }
    g_array_append_val(places, place);
    return places;
}

place_cache *place_cache_new(void) {
    place_cache *self = g_new0(place_cache, 1);
    g_mutex_init(&self->lock);
    self->known =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref);
    self->names = g_string_chunk_new(4096);
    return self;
}

void place_cache_free(place_cache *self) {
    g_mutex_clear(&self->lock);
    g_hash_table_unref(self->known);
    g_string_chunk_free(self->names);
    g_free(self);
}

void symbols_use_cache(symbols *self, place_cache *cache) {
    self->cache = cache;
}

/* NULL if the address is in no file. */
static char *cache_key(const symbols *self, uint64_t address) {
    const library *owner = image_library_at(self->process, address);
    struct stat file;
    if (!owner || !owner->contents || !owner->file || stat(owner->file, &file) != 0)
        return NULL;
    return g_strdup_printf("%s %ju %jd.%ld %" PRIx64, owner->path, (uintmax_t)file.st_ino,
                           (intmax_t)file.st_mtime, file.st_mtim.tv_nsec, address - owner->start);
}

static const char *keep_name(place_cache *cache, const char *name) {
    return name ? g_string_chunk_insert_const(cache->names, name) : NULL;
}

static GArray *look_up_with_cache(symbols *self, uint64_t address) {
    place_cache *cache = self->cache;
    g_autofree char *key = cache ? cache_key(self, address) : NULL;
    if (!key)
        return look_up(self, address);
    g_mutex_lock(&cache->lock);
    GArray *places = g_hash_table_lookup(cache->known, key);
    if (!places) {
        places = look_up(self, address);
        for (guint i = 0; i < places->len; i++) {
            source_place *place = &g_array_index(places, source_place, i);
            place->function = keep_name(cache, place->function);
            place->file = keep_name(cache, place->file);
        }
        g_hash_table_insert(cache->known, g_steal_pointer(&key), places);
    }
    g_mutex_unlock(&cache->lock);
    return g_array_ref(places);
}

const GArray *symbols_at(symbols *self, uint64_t address) {
    GArray *places = g_hash_table_lookup(self->known, GSIZE_TO_POINTER(address));
    if (!places) {
        places = look_up_with_cache(self, address);
        g_hash_table_insert(self->known, GSIZE_TO_POINTER(address), places);
    }
    return places;
}

void symbols_find(symbols *self, const library *owner, const char *const *names,
                  uint64_t *addresses) {
    for (size_t i = 0; names[i]; i++)
        addresses[i] = 0;
    Dwfl_Module *module = owner->contents ? dwfl_addrmodule(self->modules, owner->start) : NULL;
    int count = dwfl_module_getsymtab(module);
    for (int index = MAX(dwfl_module_getsymtab_first_global(module), 1); index < count; index++) {
        GElf_Sym symbol;
        GElf_Addr address;
        const char *name =
            dwfl_module_getsym_info(module, index, &symbol, &address, NULL, NULL, NULL);
        for (size_t i = 0; name && names[i]; i++) {
            if (strcmp(name, names[i]) == 0)
                addresses[i] = address;
        }
    }
}
