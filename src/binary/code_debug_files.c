/* Finds what was stripped from a file: in a separate debug file, or in .gnu_debugdata. */
#include "binary/code_reader.h"
#include "binary/debug_file.h"

#include <archive.h>
#include <elfutils/libdwelf.h>
#include <gelf.h>

/* Real debug information shrinks to a fifth or a tenth. */
enum {
    ALWAYS_UNPACKED = 32 << 20, /* bytes */
    MOST_SHRINKING = 100,
};

static bool may_unpack(const char *section, size_t packed, size_t unpacked, GError **error) {
    return unpacked <= ALWAYS_UNPACKED || unpacked / MOST_SHRINKING <= packed ||
           code_refuse(error, "section %s would unpack to over %d times its size", section,
                       MOST_SHRINKING);
}

/* 0 if it is not packed. GNU's older form has no flag, but a z in its name. */
static size_t unpacked_size(Elf_Scn *section, const GElf_Shdr *header, const char *name) {
    GElf_Chdr packing;
    if (header->sh_flags & SHF_COMPRESSED)
        return gelf_getchdr(section, &packing) ? packing.ch_size : 0;
    ssize_t size = g_str_has_prefix(name, ".z") ? dwelf_scn_gnu_compressed_size(section) : 0;
    return (size_t)MAX(size, 0);
}

/* libdw unpacks them all at once. */
static bool check_packed_sections(Elf *elf, GError **error) {
    size_t names = 0;
    elf_getshdrstrndx(elf, &names);
    GElf_Shdr header;
    for (Elf_Scn *each = NULL; (each = elf_nextscn(elf, each)) && gelf_getshdr(each, &header);) {
        const char *name = elf_strptr(elf, names, header.sh_name);
        if (name && !may_unpack(name, header.sh_size, unpacked_size(each, &header, name), error))
            return false;
    }
    return true;
}

static Elf_Data *data_named(Elf *elf, const char *wanted) {
    size_t names = 0;
    elf_getshdrstrndx(elf, &names);
    GElf_Shdr header;
    for (Elf_Scn *each = NULL; (each = elf_nextscn(elf, each));) {
        if (gelf_getshdr(each, &header) && header.sh_type != SHT_NOBITS &&
            g_strcmp0(elf_strptr(elf, names, header.sh_name), wanted) == 0)
            return elf_rawdata(each, NULL);
    }
    return NULL;
}

static void open_separate_file(code_member *member, const char *path, const char *directory) {
    code_reader *reader = member->reader;
    member->debug_file = debug_file_find(reader->elf, path, directory);
    reader->debug_contents = member->debug_file ? code_map_file(member->debug_file, NULL) : NULL;
    reader->debug_elf = reader->debug_contents ? code_elf_of(reader->debug_contents) : NULL;
}

/* Fedora and Red Hat leave the functions' symbols in the file, as an ELF file in xz. */
static bool unpack_mini_file(code_reader *reader, GError **error) {
    static const char name[] = ".gnu_debugdata";
    Elf_Data *packed = data_named(reader->elf, name);
    if (!packed)
        return true;
    struct archive *archive = archive_read_new();
    archive_read_support_filter_xz(archive);
    archive_read_support_format_raw(archive);
    GString *unpacked = g_string_new(NULL);
    struct archive_entry *entry;
    bool fits = true;
    if (archive_read_open_memory(archive, packed->d_buf, packed->d_size) == ARCHIVE_OK &&
        archive_read_next_header(archive, &entry) == ARCHIVE_OK) {
        char block[1 << 14];
        for (la_ssize_t size; fits && (size = archive_read_data(archive, block, sizeof block)) > 0;)
            fits = may_unpack(name, packed->d_size, g_string_append_len(unpacked, block, size)->len,
                              error);
    }
    archive_read_free(archive);
    reader->mini_contents = g_string_free_to_bytes(unpacked);
    reader->mini_elf = code_elf_of(reader->mini_contents);
    return fits;
}

bool code_find_debug_files(code_member *member, const char *path, const char *debug_directory,
                           GError **error) {
    code_reader *reader = member->reader;
    if (!check_packed_sections(reader->elf, error))
        return false;
    if (!path || member->is_object)
        return true;
    if (!data_named(reader->elf, ".debug_info") || !data_named(reader->elf, ".symtab"))
        open_separate_file(member, path, debug_directory);
    if (!member->debug_file)
        return unpack_mini_file(reader, error);
    if (check_packed_sections(reader->debug_elf, error))
        return true;
    g_prefix_error(error, "%s: ", member->debug_file);
    return false;
}
