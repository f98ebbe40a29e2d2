/* Finds what was stripped from a file: in a separate debug file, or in .gnu_debugdata. */
#include "binary/code_reader.h"

#include <archive.h>
#include <elfutils/libdwelf.h>
#include <zlib.h>

enum {
    MAX_MINI_SIZE = 256 << 20
};

static const char system_directory[] = "/usr/lib/debug";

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

/* In hex, or NULL. */
static char *build_id_of(Elf *elf) {
    const void *bytes;
    ssize_t size = elf ? dwelf_elf_gnu_build_id(elf, &bytes) : 0;
    if (size < 2)
        return NULL;
    GString *hex = g_string_new(NULL);
    for (ssize_t i = 0; i < size; i++)
        g_string_append_printf(hex, "%02x", ((const uint8_t *)bytes)[i]);
    return g_string_free(hex, FALSE);
}

static GPtrArray *places_to_look(const char *path, const char *extra, const char *id,
                                 const char *link) {
    GPtrArray *places = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *real = realpath(path, NULL);
    g_autofree char *directory = g_path_get_dirname(real ? real : path);
    const char *roots[] = {extra, system_directory};
    for (size_t i = !extra; i < G_N_ELEMENTS(roots); i++) {
        if (id)
            g_ptr_array_add(places,
                            g_strdup_printf("%s/.build-id/%.2s/%s.debug", roots[i], id, id + 2));
        if (link) {
            g_ptr_array_add(places, g_build_filename(roots[i], link, NULL));
            g_ptr_array_add(places, g_build_filename(roots[i], directory, link, NULL));
        }
    }
    if (link) {
        g_ptr_array_add(places, g_build_filename(directory, link, NULL));
        g_ptr_array_add(places, g_build_filename(directory, ".debug", link, NULL));
    }
    return places;
}

static void find_separate_file(code_member *member, const char *path, const char *directory) {
    code_reader *reader = member->reader;
    GElf_Word checksum = 0;
    const char *link = dwelf_elf_gnu_debuglink(reader->elf, &checksum);
    g_autofree char *id = build_id_of(reader->elf);
    g_autoptr(GPtrArray) places = places_to_look(path, directory, id, link);
    for (guint i = 0; i < places->len; i++) {
        g_autoptr(GBytes) contents = code_map_file(places->pdata[i], NULL);
        if (!contents || g_bytes_equal(contents, reader->contents))
            continue;
        Elf *elf = code_elf_of(contents);
        g_autofree char *its_id = build_id_of(elf);
        if (id && its_id ? strcmp(id, its_id) == 0
                         : crc32_z(0, g_bytes_get_data(contents, NULL),
                                   g_bytes_get_size(contents)) == checksum) {
            member->debug_file = g_strdup(places->pdata[i]);
            reader->debug_contents = g_steal_pointer(&contents);
            reader->debug_elf = elf;
            return;
        }
        elf_end(elf);
    }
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
        find_separate_file(member, path, debug_directory);
    if (!member->debug_file)
        unpack_mini_file(member->reader);
}
