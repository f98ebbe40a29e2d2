#include "binary/image.h"

#include "binary/debug_file.h"

#include <gelf.h>
#include <string.h>

enum {
    PAGE = 4096
};

static const char deleted[] = " (deleted)";

/* What tells builds apart. A core keeps the first page of each ELF file for this. */
typedef struct identity {
    char *build_id;
    GBytes *layout; /* the program headers; NULL if it is no ELF file */
} identity;

static identity identify(const void *bytes, size_t size) {
    identity result = {0};
    Elf *elf = elf_memory((char *)bytes, size);
    size_t count = 0;
    if (elf_getphdrnum(elf, &count) == 0 && count) {
        GByteArray *layout = g_byte_array_new();
        GElf_Phdr header;
        for (size_t i = 0; i < count && gelf_getphdr(elf, (int)i, &header); i++)
            g_byte_array_append(layout, (const guint8 *)&header, sizeof header);
        result.build_id = debug_build_id(elf);
        result.layout = g_byte_array_free_to_bytes(layout);
    }
    elf_end(elf);
    return result;
}

static void identity_clear(identity *self) {
    g_free(self->build_id);
    g_bytes_unref(self->layout);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(identity, identity_clear)

static bool is_same_build(const identity *in_core, const identity *in_file) {
    if (!in_file->layout)
        return false;
    if (in_core->build_id)
        return g_strcmp0(in_core->build_id, in_file->build_id) == 0;
    return !in_core->layout || g_bytes_equal(in_core->layout, in_file->layout);
}

/* The path comes from the core, and may name a device or a pipe. */
static GBytes *map_plain_file(const char *path) {
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return NULL;
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL);
    return file ? g_mapped_file_get_bytes(file) : NULL;
}

static GStrv places_of(const image *self, const char *path) {
    g_autoptr(GStrvBuilder) places = g_strv_builder_new();
    if (self->root) {
        g_autofree char *name = g_path_get_basename(path);
        g_autofree char *nested = g_build_filename(self->root, path, NULL);
        g_autofree char *flat = g_build_filename(self->root, name, NULL);
        g_strv_builder_add_many(places, nested, flat, NULL);
    }
    g_strv_builder_add(places, path);
    return g_strv_builder_end(places);
}

static void find_file(const image *self, library *wanted, const identity *in_core) {
    g_auto(GStrv) places = places_of(self, wanted->path);
    wanted->state = LIBRARY_MISSING;
    for (char **place = places; *place && !wanted->contents; place++) {
        g_autoptr(GBytes) contents = map_plain_file(*place);
        if (!contents)
            continue;
        g_auto(identity) in_file =
            identify(g_bytes_get_data(contents, NULL), g_bytes_get_size(contents));
        wanted->state = is_same_build(in_core, &in_file) ? LIBRARY_FOUND : LIBRARY_DIFFERS;
        g_free(wanted->file);
        g_free(wanted->file_build_id);
        wanted->file = g_strdup(*place);
        wanted->file_build_id = g_steal_pointer(&in_file.build_id);
        if (wanted->state == LIBRARY_FOUND)
            wanted->contents = g_steal_pointer(&contents);
    }
}

static library *add_library(image *self, const char *path, uint64_t start, uint64_t end) {
    library *added = g_new0(library, 1);
    size_t length = strlen(path) - (g_str_has_suffix(path, deleted) ? strlen(deleted) : 0);
    added->path = g_strndup(path, length);
    const char *slash = strrchr(added->path, '/');
    added->name = slash ? slash + 1 : added->path;
    added->start = start;
    added->end = end;
    g_ptr_array_add(self->libraries, added);
    return added;
}

static void free_library(void *data) {
    library *self = data;
    g_free(self->path);
    g_free(self->build_id);
    g_free(self->file);
    g_free(self->file_build_id);
    g_bytes_unref(self->contents);
    g_free(self);
}

static size_t read_memory(const image *self, uint64_t address, void *buffer, size_t size) {
    return self->live ? live_process_read(self->live, address, buffer, size)
                      : core_file_read(self->core, address, buffer, size);
}

/* Takes the run of one file's mappings that starts at `first`, and returns where the next does. */
static guint add_mapped_file(image *self, guint first) {
    const core_mapping *all = (const core_mapping *)self->core->mappings->data;
    guint last = first;
    bool has_code = false;
    for (guint i = first;
         i < self->core->mappings->len && strcmp(all[i].path, all[first].path) == 0; i++) {
        /* A second copy starts from 0 again, but so may each segment of a tiny library. */
        if (i > first && !all[i].offset && all[i].start != all[last].end)
            break;
        const core_segment *segment = core_file_segment_at(self->core, all[i].start);
        has_code |= segment && segment->is_executable;
        last = i;
    }
    uint64_t page[PAGE / sizeof(uint64_t)];
    /* Reading a living process's data files, or its devices, would disturb it. */
    size_t size =
        has_code || !self->live ? read_memory(self, all[first].start, page, sizeof page) : 0;
    g_auto(identity) in_core = identify(page, size);
    if (!all[first].offset && (in_core.layout || (has_code && !size))) {
        library *added = add_library(self, all[first].path, all[first].start, all[last].end);
        find_file(self, added, &in_core);
        added->build_id = g_steal_pointer(&in_core.build_id);
    }
    return last + 1;
}

static int compare_libraries(const void *a, const void *b) {
    const library *const *first = a, *const *second = b;
    return ((*first)->start > (*second)->start) - ((*first)->start < (*second)->start);
}

static void add_vdso(image *self) {
    const core_segment *vdso = core_file_segment_at(self->core, self->core->vdso);
    size_t size = !vdso ? 0 : self->live ? vdso->end - vdso->start : vdso->stored;
    if (!size)
        return;
    void *bytes = g_malloc(size);
    add_library(self, "[vdso]", vdso->start, vdso->end)->contents =
        g_bytes_new_take(bytes, read_memory(self, vdso->start, bytes, size));
}

static image *image_new(core_file *core, live_process *live, const char *root) {
    elf_version(EV_CURRENT);
    image *self = g_new(image, 1);
    *self = (image){
        core, live, root ? g_canonicalize_filename(root, NULL) : NULL,
        g_ptr_array_new_with_free_func(free_library),
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_bytes_unref)};
    for (guint i = 0; i < core->mappings->len;)
        i = add_mapped_file(self, i);
    add_vdso(self);
    g_ptr_array_sort(self->libraries, compare_libraries);
    return self;
}

image *image_open(const char *path, const char *root, GError **error) {
    if (root && !g_file_test(root, G_FILE_TEST_IS_DIR)) {
        g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_NOTDIR, "%s: no such directory", root);
        return NULL;
    }
    core_file *core = core_file_open(path, error);
    return core ? image_new(core, NULL, root) : NULL;
}

image *image_of_thread(pid_t thread) {
    g_autofree char *root = g_strdup_printf("/proc/%d/root", thread);
    live_process *live = live_process_open(thread);
    return live ? image_new(&live->layout, live, root) : NULL;
}

void image_close(image *self) {
    g_hash_table_unref(self->data_files);
    g_ptr_array_unref(self->libraries);
    if (self->live)
        live_process_close(self->live);
    else
        core_file_close(self->core);
    g_free(self->root);
    g_free(self);
}

void image_use_data_file(image *self, const char *path) {
    g_auto(GStrv) places = places_of(self, path);
    for (char **place = places; *place && !g_hash_table_contains(self->data_files, path); place++) {
        GBytes *contents = map_plain_file(*place);
        if (contents)
            g_hash_table_insert(self->data_files, g_strdup(path), contents);
    }
}

const library *image_library_at(const image *self, uint64_t address) {
    for (guint i = 0; i < self->libraries->len; i++) {
        const library *each = self->libraries->pdata[i];
        if (address >= each->start && address < each->end)
            return each;
    }
    return NULL;
}

const library *image_library_named(const image *self, const char *name) {
    for (guint i = 0; i < self->libraries->len; i++) {
        const library *each = self->libraries->pdata[i];
        if (strcmp(each->name, name) == 0)
            return each;
    }
    return NULL;
}

static size_t read_from_file(const image *self, uint64_t address, void *buffer, size_t size) {
    const core_mapping *mapping = core_file_mapping_at(self->core, address);
    if (!mapping)
        return 0;
    const library *owner = image_library_at(self, address);
    GBytes *contents =
        owner ? owner->contents : g_hash_table_lookup(self->data_files, mapping->path);
    uint64_t offset = mapping->offset + (address - mapping->start);
    if (!contents || offset >= g_bytes_get_size(contents))
        return 0;
    size = MIN(size, MIN(mapping->end - address, g_bytes_get_size(contents) - offset));
    memcpy(buffer, (const uint8_t *)g_bytes_get_data(contents, NULL) + offset, size);
    return size;
}

size_t image_read_some(const image *self, uint64_t address, void *buffer, size_t size) {
    size_t done = 0;
    while (done < size) {
        uint8_t *rest = (uint8_t *)buffer + done;
        /* A living process's code may have breakpoints in it. */
        size_t more = self->live && image_is_code(self, address + done)
                          ? read_from_file(self, address + done, rest, size - done)
                          : 0;
        if (!more)
            more = read_memory(self, address + done, rest, size - done);
        if (!more && !(more = read_from_file(self, address + done, rest, size - done)))
            break;
        done += more;
    }
    return done;
}

bool image_read(const image *self, uint64_t address, void *buffer, size_t size) {
    return image_read_some(self, address, buffer, size) == size;
}

uint64_t image_number(const image *self, uint64_t address, size_t size) {
    uint64_t number = 0;
    return image_read(self, address, &number, MIN(size, sizeof number)) ? number : 0;
}

uint64_t image_word(const image *self, uint64_t address) {
    return image_number(self, address, sizeof(uint64_t));
}

bool image_is_mapped(const image *self, uint64_t address) {
    return core_file_segment_at(self->core, address) || core_file_mapping_at(self->core, address);
}

bool image_is_code(const image *self, uint64_t address) {
    const core_segment *segment = core_file_segment_at(self->core, address);
    /* gdb writes no segment at all for a library's unchanged code. */
    return segment ? segment->is_executable : image_library_at(self, address) != NULL;
}
