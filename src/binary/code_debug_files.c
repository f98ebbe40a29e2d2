/* Finds what was stripped from a file: in a separate debug file, or in .gnu_debugdata. */
#include "binary/code_reader.h"
#include "binary/debug_file.h"

#include <archive.h>
#include <gelf.h>

enum {
    MAX_MINI_SIZE = 256 << 20
};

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
static void unpack_mini_file(code_reader *reader) {
    Elf_Data *packed = data_named(reader->elf, ".gnu_debugdata");
    if (!packed)
        return;
    struct archive *archive = archive_read_new();
    archive_read_support_filter_xz(archive);
    archive_read_support_format_raw(archive);
    GByteArray *unpacked = g_byte_array_new();
    struct archive_entry *entry;
    if (archive_read_open_memory(archive, packed->d_buf, packed->d_size) == ARCHIVE_OK &&
        archive_read_next_header(archive, &entry) == ARCHIVE_OK) {
        uint8_t block[1 << 14];
        for (la_ssize_t size; unpacked->len < MAX_MINI_SIZE &&
                              (size = archive_read_data(archive, block, sizeof block)) > 0;)
            g_byte_array_append(unpacked, block, (guint)size);
    }
    archive_read_free(archive);
    reader->mini_contents = g_byte_array_free_to_bytes(unpacked);
    reader->mini_elf = code_elf_of(reader->mini_contents);
}

void code_find_debug_files(code_member *member, const char *path, const char *debug_directory) {
    Elf *elf = member->reader->elf;
    if (!data_named(elf, ".debug_info") || !data_named(elf, ".symtab"))
        open_separate_file(member, path, debug_directory);
    if (!member->debug_file)
        unpack_mini_file(member->reader);
}
