/* Reads one ELF file's sections, symbols and relocations. */
#include "binary/code_fields.h"
#include "binary/code_reader.h"

#include <gelf.h>

enum {
    /* In an object, so that one section's end is not the next one's start. */
    SECTION_GAP = 64,
    /* Sections or functions that share their bytes could make any amount of work. */
    MOST_OVERLAP = 4,
};

#define MAX_SECTION_SIZE (UINT64_C(1) << 40)

bool code_refuse(GError **error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error,
                      g_error_new_valist(G_FILE_ERROR, G_FILE_ERROR_INVAL, format, arguments));
    va_end(arguments);
    return false;
}

static bool refuse_other_kind(GBytes *contents, GError **error) {
    static const struct {
        const char *magic, *kind;
    } kinds[] = {
        {"BC\xc0\xde", "LLVM bitcode, which has no machine code yet: compile without -flto"},
        {"\xca\xfe\xba\xbe", "a Java class file, not an ELF file"},
        {"\xcf\xfa\xed\xfe", "a Mach-O file, not an ELF file"},
        {"MZ", "a Windows program or library, not an ELF file"},
        {"PK\3\4", "a zip file: unpack it first"},
        {"\x1f\x8b", "compressed: unpack it first"},
        {"\x28\xb5\x2f\xfd", "compressed: unpack it first"},
        {"\xfd"
         "7zXZ",
         "compressed: unpack it first"},
        {"#!", "a script, not an ELF file"},
        {"/* GNU ld script", "a linker script: give the library that it names"},
        {ELFMAG, "an ELF file whose header is damaged or cut short"},
    };
    size_t size;
    const char *bytes = g_bytes_get_data(contents, &size);
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        size_t length = strlen(kinds[i].magic);
        if (size >= length && memcmp(bytes, kinds[i].magic, length) == 0)
            return code_refuse(error, "this is %s", kinds[i].kind);
    }
    return code_refuse(error, size ? "this is not an ELF file or an archive" : "the file is empty");
}

static bool read_header(code_member *self, GError **error) {
    code_reader *reader = self->reader;
    GElf_Ehdr header;
    if (!gelf_getehdr(reader->elf, &header))
        return refuse_other_kind(reader->contents, error);
    if (header.e_type == ET_CORE)
        return code_refuse(error, "this is a core file: try `inquest crash`");
    self->set = header.e_machine == EM_X86_64    ? ISA_X86_64
                : header.e_machine == EM_AARCH64 ? ISA_AARCH64
                : header.e_machine == EM_RISCV   ? ISA_RISCV64
                                                 : ISA_UNKNOWN;
    if (self->set == ISA_UNKNOWN || header.e_ident[EI_CLASS] != ELFCLASS64 ||
        header.e_ident[EI_DATA] != ELFDATA2LSB)
        return code_refuse(error,
                           "its CPU (ELF machine %u, %d-bit) is not x86-64, aarch64 or riscv64",
                           header.e_machine, header.e_ident[EI_CLASS] == ELFCLASS64 ? 64 : 32);
    self->is_object = header.e_type == ET_REL;
    self->is_fixed = header.e_type == ET_EXEC;
    if (!header.e_shoff)
        return code_refuse(error,
                           "its table of sections has been removed, so its code cannot be found");
    if (elf_getshdrnum(reader->elf, &reader->section_count) != 0 || !reader->section_count)
        return code_refuse(error,
                           "cut short: it has %zu bytes, and its table of sections starts at %zu",
                           g_bytes_get_size(reader->contents), (size_t)header.e_shoff);
    return true;
}

static bool read_sections(code_member *self, GError **error) {
    code_reader *reader = self->reader;
    size_t size, names = 0;
    const uint8_t *bytes = g_bytes_get_data(reader->contents, &size);
    elf_getshdrstrndx(reader->elf, &names);
    g_autofree uint64_t *addresses = g_new0(uint64_t, reader->section_count);
    uint64_t next = SECTION_GAP, stored = 0;
    for (size_t i = 1; i < reader->section_count; i++) {
        GElf_Shdr header;
        const char *name = gelf_getshdr(elf_getscn(reader->elf, i), &header)
                               ? elf_strptr(reader->elf, names, header.sh_name)
                               : NULL;
        if (!name)
            return code_refuse(error, "damaged: section %zu has no name", i);
        bool is_stored = header.sh_type != SHT_NOBITS;
        if (header.sh_size > MAX_SECTION_SIZE || header.sh_addr > UINT64_MAX - MAX_SECTION_SIZE ||
            (is_stored && (header.sh_offset > size || header.sh_size > size - header.sh_offset)))
            return code_refuse(error, "damaged or cut short: section %s ends past the file's end",
                               name);
        stored += is_stored ? header.sh_size : 0;
        if (stored > MOST_OVERLAP * size)
            return code_refuse(error, "damaged: its sections overlap");
        if (!is_stored && header.sh_size && header.sh_flags & SHF_EXECINSTR)
            return code_refuse(error,
                               "this is a debug file, without code: give the file that it is for");
        /* .tbss takes no room, and shares its addresses with what follows. */
        if (!(header.sh_flags & SHF_ALLOC) ||
            (!self->is_object && (!header.sh_size || (!is_stored && header.sh_flags & SHF_TLS))))
            continue;
        code_section section = {
            self->is_object ? next : header.sh_addr,     header.sh_size,  name,
            is_stored ? bytes + header.sh_offset : NULL, header.sh_flags, header.sh_entsize};
        g_array_append_val(self->sections, section);
        addresses[i] = section.address;
        next += (header.sh_size / SECTION_GAP + 2) * SECTION_GAP;
    }
    g_array_sort(self->sections, code_compare_addresses);
    reader->numbered = g_new0(const code_section *, reader->section_count);
    for (size_t i = 1; i < reader->section_count; i++) {
        size_t place = code_count_below(self->sections, addresses[i]);
        if (addresses[i])
            reader->numbered[i] = &g_array_index(self->sections, code_section, place);
    }
    return true;
}

static Elf_Scn *section_of_type(Elf *elf, unsigned type, GElf_Shdr *header) {
    for (Elf_Scn *each = NULL; (each = elf_nextscn(elf, each));) {
        if (gelf_getshdr(each, header) && header->sh_type == type)
            return each;
    }
    return NULL;
}

/* The name of a symbol's version, unless it is the default one. */
static const char *old_version(Elf *elf, Elf_Data *versions, size_t symbol) {
    enum {
        HIDDEN = 0x8000
    };
    GElf_Versym version;
    if (!gelf_getversym(versions, (int)symbol, &version) || !(version & HIDDEN))
        return NULL;
    GElf_Shdr header = {0};
    Elf_Data *data = elf_getdata(section_of_type(elf, SHT_GNU_verdef, &header), NULL);
    GElf_Verdef each;
    GElf_Verdaux name;
    for (size_t at = 0; at < INT_MAX && gelf_getverdef(data, (int)at, &each); at += each.vd_next) {
        if (each.vd_ndx == (version & ~HIDDEN) &&
            gelf_getverdaux(data, (int)(at + each.vd_aux), &name))
            return elf_strptr(elf, header.sh_link, name.vda_name);
        if (!each.vd_next)
            break;
    }
    return NULL;
}

/* Not a compiler's label, nor a mark such as $x, which says that instructions follow. */
static bool names_something(const code_symbol *symbol) {
    const char *name = symbol->name;
    return symbol->section && *name && symbol->type != STT_SECTION &&
           !(symbol->binding == STB_LOCAL &&
             (name[0] == '$' || (name[0] == '.' && name[1] == 'L')));
}

static void place_symbol(const code_member *self, code_symbol *symbol, size_t section) {
    if (self->is_object) {
        symbol->section =
            section < self->reader->section_count ? self->reader->numbered[section] : NULL;
        symbol->address += symbol->section ? symbol->section->address : 0;
        if (symbol->section && symbol->type == STT_SECTION)
            symbol->name = symbol->section->name;
    } else if (section != SHN_UNDEF && symbol->type != STT_TLS) {
        symbol->section = code_section_at(self, symbol->address);
        if (!symbol->section) /* it may mark a section's end */
            symbol->section = code_section_at(self, symbol->address - 1);
    }
}

typedef struct symbol_table {
    code_symbol *symbols;
    size_t count;
    size_t section; /* its own index */
} symbol_table;

/* Leaves `table` empty if the file has none of this type. */
static bool read_symbols(code_member *self, Elf *elf, unsigned type, symbol_table *table,
                         GError **error) {
    GElf_Shdr header, other;
    Elf_Scn *section = section_of_type(elf, type, &header);
    if (!section)
        return true;
    Elf_Data *data = elf_getdata(section, NULL);
    if (!data)
        return code_refuse(error, "damaged: its table of symbols cannot be read (%s)",
                           elf_errmsg(-1));
    Elf_Data *far_sections = elf_getdata(section_of_type(elf, SHT_SYMTAB_SHNDX, &other), NULL);
    Elf_Data *versions =
        type == SHT_DYNSYM ? elf_getdata(section_of_type(elf, SHT_GNU_versym, &other), NULL) : NULL;
    size_t count = data->d_size / sizeof(Elf64_Sym);
    *table = (symbol_table){g_new(code_symbol, count), count, elf_ndxscn(section)};
    g_ptr_array_add(self->reader->tables, table->symbols);
    const char *file = NULL;
    for (size_t i = 0; i < count; i++) {
        GElf_Sym raw;
        Elf32_Word far = 0;
        const char *name = gelf_getsymshndx(data, far_sections, (int)i, &raw, &far)
                               ? elf_strptr(elf, header.sh_link, raw.st_name)
                               : NULL;
        if (!name)
            return code_refuse(error, "damaged: symbol %zu has no name", i);
        if (self->is_object && strcmp(name, "__gnu_lto_slim") == 0)
            return code_refuse(error, "it has no machine code yet: compile without -flto");
        code_symbol *symbol = &table->symbols[i];
        *symbol = (code_symbol){name,
                                NULL,
                                NULL,
                                raw.st_value,
                                raw.st_size,
                                GELF_ST_TYPE(raw.st_info),
                                GELF_ST_BIND(raw.st_info)};
        if (symbol->type == STT_FILE)
            file = *name ? name : NULL;
        symbol->source = symbol->binding == STB_LOCAL ? file : old_version(elf, versions, i);
        place_symbol(self, symbol,
                     raw.st_shndx == SHN_XINDEX      ? far
                     : raw.st_shndx >= SHN_LORESERVE ? SHN_UNDEF
                                                     : raw.st_shndx);
    }
    return true;
}

static void list_symbols(code_member *self, const symbol_table *table) {
    for (size_t i = 0; i < table->count; i++) {
        if (names_something(&table->symbols[i]))
            g_ptr_array_add(self->symbols, &table->symbols[i]);
        else if (table->symbols[i].type == STT_TLS)
            g_ptr_array_add(self->reader->thread_locals, &table->symbols[i]);
    }
}

/* Among aliases, the name that a programmer would know comes first. */
static int compare_symbols(const void *a, const void *b) {
    const code_symbol *first = *(code_symbol *const *)a, *second = *(code_symbol *const *)b;
    if (first->address != second->address)
        return CODE_ORDER(first->address, second->address);
    int order = CODE_ORDER(!first->size, !second->size);
    order = order ? order : CODE_ORDER(first->binding == STB_LOCAL, second->binding == STB_LOCAL);
    order = order ? order : CODE_ORDER(strspn(first->name, "_"), strspn(second->name, "_"));
    return order ? order : strcmp(first->name, second->name);
}

/* An even word is an address. An odd one has a bit for each of the 63 words that come next. What
 * stands at each such address is its addend. */
static void read_packed_relocations(code_member *self, const Elf_Data *data) {
    code_relocation next = {.type = self->set == ISA_X86_64    ? R_X86_64_RELATIVE
                                    : self->set == ISA_AARCH64 ? R_AARCH64_RELATIVE
                                                               : R_RISCV_RELATIVE};
    size_t most = g_bytes_get_size(self->reader->contents) / 8;
    for (size_t at = 0; data && at + 8 <= data->d_size && self->relocations->len < most; at += 8) {
        uint64_t word = code_number((const uint8_t *)data->d_buf + at, 8);
        bool is_bitmap = word & 1;
        uint64_t start = is_bitmap ? next.address : word, bits = is_bitmap ? word >> 1 : 1;
        for (next.address = start; bits; bits >>= 1, next.address += 8) {
            const uint8_t *bytes = bits & 1 ? code_bytes_at(self, next.address, 8) : NULL;
            if (!bytes)
                continue;
            next.addend = (int64_t)code_number(bytes, 8);
            g_array_append_val(self->relocations, next);
        }
        next.address = start + UINT64_C(8) * (is_bitmap ? 63 : 1);
    }
}

static bool read_listed_relocations(code_member *self, Elf_Scn *section, const GElf_Shdr *header,
                                    const symbol_table *table, GError **error) {
    code_reader *reader = self->reader;
    const code_section *patched = self->is_object && header->sh_info < reader->section_count
                                      ? reader->numbered[header->sh_info]
                                      : NULL;
    if (self->is_object ? !patched : !(header->sh_flags & SHF_ALLOC))
        return true;
    Elf_Data *data = elf_getdata(section, NULL);
    for (size_t i = 0; i < header->sh_size / sizeof(Elf64_Rela); i++) {
        GElf_Rela raw;
        if (!gelf_getrela(data, (int)i, &raw) ||
            (GELF_R_SYM(raw.r_info) && GELF_R_SYM(raw.r_info) >= table->count))
            return code_refuse(error, "damaged: relocation %zu of section %zu names no symbol", i,
                               elf_ndxscn(section));
        size_t symbol = GELF_R_SYM(raw.r_info);
        code_relocation read = {raw.r_offset + (patched ? patched->address : 0),
                                GELF_R_TYPE(raw.r_info), symbol ? &table->symbols[symbol] : NULL,
                                raw.r_addend};
        g_array_append_val(self->relocations, read);
    }
    return true;
}

static bool is_in_order(const GArray *relocations) {
    const code_relocation *all = (const code_relocation *)relocations->data;
    for (guint i = 1; i < relocations->len; i++) {
        if (all[i].address < all[i - 1].address)
            return false;
    }
    return true;
}

static bool read_relocations(code_member *self, const symbol_table *table, GError **error) {
    GElf_Shdr header;
    for (Elf_Scn *each = NULL;
         (each = elf_nextscn(self->reader->elf, each)) && gelf_getshdr(each, &header);) {
        if (header.sh_type == SHT_RELR && !self->is_object)
            read_packed_relocations(self, elf_rawdata(each, NULL));
        else if (header.sh_type == SHT_RELA &&
                 !read_listed_relocations(self, each, &header, table, error))
            return false;
    }
    if (!is_in_order(self->relocations))
        g_array_sort(self->relocations, code_compare_addresses);
    return true;
}

static bool read_tables(code_member *self, const char *path, const char *debug_directory,
                        GError **error) {
    code_reader *reader = self->reader;
    symbol_table full = {0}, dynamic = {0}, mini = {0};
    if (!read_symbols(self, reader->elf, SHT_SYMTAB, &full, error) ||
        !read_symbols(self, reader->elf, SHT_DYNSYM, &dynamic, error))
        return false;
    if (!code_find_debug_files(self, path, debug_directory, error))
        return false;
    if (!full.count && (!read_symbols(self, reader->debug_elf, SHT_SYMTAB, &full, error) ||
                        !read_symbols(self, reader->mini_elf, SHT_SYMTAB, &mini, error))) {
        g_prefix_error(error, "%s: ", self->debug_file ? self->debug_file : ".gnu_debugdata");
        return false;
    }
    self->is_stripped = !full.count && !mini.count;
    list_symbols(self, full.count ? &full : &dynamic);
    if (!full.count)
        list_symbols(self, &mini);
    g_ptr_array_sort(self->symbols, compare_symbols);
    return read_relocations(self, self->is_object ? &full : &dynamic, error);
}

static bool find_functions(code_member *self, GError **error) {
    code_find_functions(self);
    uint64_t total = 0;
    for (guint i = 0; i < self->functions->len; i++)
        total += g_array_index(self->functions, code_function, i).size;
    return total <= MOST_OVERLAP * g_bytes_get_size(self->reader->contents) ||
           code_refuse(error, "damaged: its functions overlap");
}

code_member *code_member_read(GBytes *contents, const char *path, const char *name,
                              const char *debug_directory, GError **error) {
    code_reader *reader = g_new(code_reader, 1);
    *reader = (code_reader){.name = g_strdup(name),
                            .contents = g_bytes_ref(contents),
                            .elf = code_elf_of(contents),
                            .thread_locals = g_ptr_array_new(),
                            .tables = g_ptr_array_new_with_free_func(g_free)};
    code_member *self = g_new(code_member, 1);
    *self = (code_member){.name = reader->name,
                          .sections = g_array_new(FALSE, FALSE, sizeof(code_section)),
                          .symbols = g_ptr_array_new(),
                          .relocations = g_array_new(FALSE, FALSE, sizeof(code_relocation)),
                          .functions = g_array_new(FALSE, FALSE, sizeof(code_function)),
                          .reader = reader};
    if (!read_header(self, error) || !read_sections(self, error) ||
        !read_tables(self, path, debug_directory, error) || !find_functions(self, error)) {
        code_member_free(self);
        return NULL;
    }
    return self;
}

void code_member_free(code_member *self) {
    code_reader *reader = self->reader;
    code_free_dwarf(self);
    elf_end(reader->elf);
    elf_end(reader->debug_elf);
    elf_end(reader->mini_elf);
    g_bytes_unref(reader->contents);
    g_bytes_unref(reader->debug_contents);
    g_bytes_unref(reader->mini_contents);
    g_ptr_array_unref(reader->tables);
    g_ptr_array_unref(reader->thread_locals);
    g_free(reader->numbered);
    g_free(reader->name);
    g_free(reader);
    g_array_unref(self->sections);
    g_ptr_array_unref(self->symbols);
    g_array_unref(self->relocations);
    g_array_unref(self->functions);
    g_free(self->debug_file);
    g_free(self);
}
