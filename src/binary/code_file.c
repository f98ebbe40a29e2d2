/* Opens a file or an archive, and finds things in it by address. */
#include "binary/code_fields.h"
#include "binary/code_reader.h"
#include "binary/demangle.h"

#include <ar.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

GBytes *code_map_file(const char *path, GError **error) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct stat status;
    g_autoptr(GMappedFile) file = NULL;
    if (descriptor < 0 || fstat(descriptor, &status) != 0)
        g_set_error_literal(error, G_FILE_ERROR, g_file_error_from_errno(errno), g_strerror(errno));
    else if (!S_ISREG(status.st_mode))
        g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_INVAL, "this is a %s, not an ELF file",
                    S_ISDIR(status.st_mode) ? "directory" : "pipe or device");
    else
        file = g_mapped_file_new_from_fd(descriptor, TRUE, error);
    if (descriptor >= 0)
        close(descriptor);
    return file ? g_mapped_file_get_bytes(file) : NULL;
}

Elf *code_elf_of(GBytes *contents) {
    elf_version(EV_CURRENT);
    return elf_memory((char *)g_bytes_get_data(contents, NULL), g_bytes_get_size(contents));
}

static bool starts_with(GBytes *contents, const char *magic) {
    return g_bytes_get_size(contents) >= strlen(magic) &&
           memcmp(g_bytes_get_data(contents, NULL), magic, strlen(magic)) == 0;
}

static bool add_member(code_file *self, GBytes *contents, const char *name,
                       const char *debug_directory, GError **error) {
    code_member *member =
        code_member_read(contents, name ? NULL : self->path, name, debug_directory, error);
    if (member) {
        g_ptr_array_add(self->members, member);
        for (guint i = 0; i < member->functions->len; i++)
            g_ptr_array_add(self->functions, &g_array_index(member->functions, code_function, i));
        if (member->set == ((code_member *)self->members->pdata[0])->set)
            return true;
        g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_INVAL,
                    "it is for another CPU than the first member");
    }
    if (name)
        g_prefix_error(error, "member %s: ", name);
    return false;
}

/* `names` is the archive's table of long names. */
static char *name_of_member(const struct ar_hdr *header, const char *names) {
    g_autofree char *field = g_strchomp(g_strndup(header->ar_name, sizeof header->ar_name));
    if (field[0] != '/')
        return g_strndup(field, strcspn(field, "/"));
    size_t offset = g_ascii_strtoull(field + 1, NULL, 10);
    if (!g_ascii_isdigit(field[1]) || !names || offset >= strlen(names))
        return g_steal_pointer(&field);
    size_t length = strcspn(names + offset, "\n");
    return g_strndup(names + offset, length - (length && names[offset + length - 1] == '/'));
}

static bool add_thin_member(code_file *self, const char *name, GError **error) {
    g_autofree char *archive = g_canonicalize_filename(self->path, NULL);
    g_autofree char *directory = g_path_get_dirname(archive);
    g_autofree char *path = g_canonicalize_filename(name, directory);
    g_autoptr(GBytes) contents = code_map_file(path, error);
    if (!contents)
        g_prefix_error(error, "member %s: ", path);
    return contents && add_member(self, contents, name, NULL, error);
}

/* Neither libelf nor libarchive reads a thin archive, whose members stay in their own files. */
static bool read_archive(code_file *self, bool is_thin, GError **error) {
    size_t size;
    const char *bytes = g_bytes_get_data(self->contents, &size);
    g_autofree char *names = NULL;
    for (size_t at = SARMAG; at < size; at += at % 2) {
        const struct ar_hdr *header = (const struct ar_hdr *)(bytes + at);
        bool is_whole = size - at >= sizeof *header && memcmp(header->ar_fmag, ARFMAG, 2) == 0;
        g_autofree char *name = is_whole ? name_of_member(header, names) : NULL;
        bool is_table =
            is_whole && header->ar_name[0] == '/' && !g_ascii_isdigit(header->ar_name[1]);
        size_t length =
            is_whole && (is_table || !is_thin) ? g_ascii_strtoull(header->ar_size, NULL, 10) : 0;
        if (!is_whole || length > size - at - sizeof *header) {
            g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_INVAL,
                        "the archive is damaged or cut short in the member at byte %zu", at);
            return false;
        }
        at += sizeof *header;
        if (strcmp(name, "//") == 0 && !names) {
            names = g_strndup(bytes + at, length);
        } else if (!is_table) {
            /* A copy, since members are not aligned. */
            g_autoptr(GBytes) contents = g_bytes_new(bytes + at, length);
            if (!(is_thin ? add_thin_member(self, name, error)
                          : add_member(self, contents, name, NULL, error)))
                return false;
        }
        at += length;
    }
    return true;
}

code_file *code_file_open(const char *path, const char *debug_directory, GError **error) {
    g_autoptr(code_file) self = g_new(code_file, 1);
    *self = (code_file){.path = g_strdup(path),
                        .members = g_ptr_array_new_with_free_func((GDestroyNotify)code_member_free),
                        .functions = g_ptr_array_new(),
                        .contents = code_map_file(path, error)};
    if (self->contents) {
        bool is_thin = starts_with(self->contents, "!<thin>\n");
        self->is_archive = is_thin || starts_with(self->contents, ARMAG);
        if (self->is_archive ? read_archive(self, is_thin, error)
                             : add_member(self, self->contents, NULL, debug_directory, error))
            return g_steal_pointer(&self);
    }
    g_prefix_error(error, "%s: ", path);
    return NULL;
}

void code_file_close(code_file *self) {
    g_ptr_array_unref(self->functions);
    g_ptr_array_unref(self->members);
    g_bytes_unref(self->contents);
    g_free(self->path);
    g_free(self);
}

const char *code_cpu_name(const code_member *member) {
    return member->set == ISA_X86_64    ? "x86-64"
           : member->set == ISA_AARCH64 ? "aarch64"
                                        : "riscv64";
}

int code_compare_addresses(const void *a, const void *b) {
    return CODE_ORDER(*(const uint64_t *)a, *(const uint64_t *)b);
}

size_t code_count_below(const GArray *sorted, uint64_t address) {
    size_t low = 0, high = sorted->len, stride = g_array_get_element_size((GArray *)sorted);
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (*(const uint64_t *)(sorted->data + middle * stride) < address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const void *code_last_up_to(const GArray *sorted, uint64_t address) {
    size_t count = code_count_below(sorted, address + 1);
    return count ? sorted->data + (count - 1) * g_array_get_element_size((GArray *)sorted) : NULL;
}

uint64_t code_address_after(const GArray *sorted, uint64_t address) {
    size_t next = address == UINT64_MAX ? sorted->len : code_count_below(sorted, address + 1);
    size_t stride = g_array_get_element_size((GArray *)sorted);
    return next < sorted->len ? *(const uint64_t *)(sorted->data + next * stride) : UINT64_MAX;
}

size_t code_relocations_before(const code_member *member, uint64_t address) {
    return code_count_below(member->relocations, address);
}

const code_relocation *code_relocation_at(const code_member *member, uint64_t address) {
    size_t index = code_relocations_before(member, address);
    const code_relocation *found = index < member->relocations->len
                                       ? &g_array_index(member->relocations, code_relocation, index)
                                       : NULL;
    return found && found->address == address ? found : NULL;
}

static uint64_t relocated(isa set, const code_relocation *by, uint64_t number) {
    uint64_t value = (by->symbol ? by->symbol->address : 0) + (uint64_t)by->addend;
    if (set == ISA_RISCV64 && by->type >= R_RISCV_ADD8 && by->type <= R_RISCV_SUB64)
        return by->type >= R_RISCV_SUB8 ? number - value : number + value;
    uint32_t relative = set == ISA_X86_64    ? R_X86_64_PC32
                        : set == ISA_AARCH64 ? R_AARCH64_PREL32
                                             : R_RISCV_32_PCREL;
    return by->type == relative ? value - by->address : value;
}

const uint8_t *code_bytes_at(const code_member *member, uint64_t address, size_t size) {
    const code_section *section = code_section_at(member, address);
    return section && section->bytes && size <= section->size - (address - section->address)
               ? section->bytes + (address - section->address)
               : NULL;
}

bool code_linked_number(const code_member *member, uint64_t address, size_t size,
                        uint64_t *number) {
    const uint8_t *bytes = code_bytes_at(member, address, size);
    if (!bytes)
        return false;
    *number = code_number(bytes, size);
    const code_relocation *all = (const code_relocation *)member->relocations->data;
    for (size_t i = code_relocations_before(member, address);
         i < member->relocations->len && all[i].address == address; i++)
        *number = relocated(member->set, &all[i], *number);
    *number &= UINT64_MAX >> (64 - 8 * size);
    return true;
}

const code_symbol *code_thread_local_at(const code_member *member, uint64_t offset) {
    const GPtrArray *all = member->reader->thread_locals;
    for (guint i = 0; i < all->len; i++) {
        const code_symbol *each = all->pdata[i];
        if (offset - each->address < each->size)
            return each;
    }
    return NULL;
}

size_t code_symbols_before(const code_member *member, uint64_t address) {
    size_t low = 0, high = member->symbols->len;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (((const code_symbol *)member->symbols->pdata[middle])->address < address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const code_section *code_section_at(const code_member *member, uint64_t address) {
    const code_section *last = code_last_up_to(member->sections, address);
    return last && address - last->address < last->size ? last : NULL;
}

const code_function *code_function_at(const code_member *member, uint64_t address) {
    const code_function *last = code_last_up_to(member->functions, address);
    return last && address - last->address < last->size ? last : NULL;
}

const code_symbol *code_symbol_at(const code_member *member, uint64_t address) {
    const code_symbol **all = (const code_symbol **)member->symbols->pdata;
    size_t end = code_symbols_before(member, address + 1);
    for (size_t i = end ? code_symbols_before(member, all[end - 1]->address) : 0; i < end; i++) {
        if (address - all[i]->address < MAX(all[i]->size, 1))
            return all[i];
    }
    return NULL;
}

uint64_t code_listed_address(const code_member *member, uint64_t address) {
    const code_section *section = member->is_object ? code_section_at(member, address) : NULL;
    return address - (section ? section->address : 0);
}

char *code_function_title(const code_function *function) {
    if (!function->name)
        return g_strdup_printf("sub_%" PRIx64,
                               code_listed_address(function->member, function->address));
    char *demangled = demangle_symbol(function->name);
    return demangled ? demangled : g_strdup(function->name);
}
