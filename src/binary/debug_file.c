#include "binary/debug_file.h"

#include "binary/code_reader.h"

#include <elfutils/libdwelf.h>
#include <zlib.h>

static const char system_directory[] = "/usr/lib/debug";

char *debug_build_id(Elf *elf) {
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
    g_autofree char *linked_from = g_path_get_dirname(path);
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
    const char *homes[] = {directory, linked_from};
    for (size_t i = 0; link && i < G_N_ELEMENTS(homes); i++) {
        g_ptr_array_add(places, g_build_filename(homes[i], link, NULL));
        g_ptr_array_add(places, g_build_filename(homes[i], ".debug", link, NULL));
    }
    return places;
}

char *debug_file_find(Elf *elf, const char *path, const char *directory) {
    GElf_Word checksum = 0;
    const char *link = dwelf_elf_gnu_debuglink(elf, &checksum);
    g_autofree char *id = debug_build_id(elf);
    g_autoptr(GBytes) own = code_map_file(path, NULL);
    g_autoptr(GPtrArray) places = places_to_look(path, directory, id, link);
    for (guint i = 0; i < places->len; i++) {
        g_autoptr(GBytes) contents = code_map_file(places->pdata[i], NULL);
        if (!contents || (own && g_bytes_equal(contents, own)))
            continue;
        Elf *candidate = code_elf_of(contents);
        g_autofree char *its_id = debug_build_id(candidate);
        elf_end(candidate);
        if (id && its_id ? strcmp(id, its_id) == 0
                         : crc32_z(0, g_bytes_get_data(contents, NULL),
                                   g_bytes_get_size(contents)) == checksum)
            return g_strdup(places->pdata[i]);
    }
    return NULL;
}
