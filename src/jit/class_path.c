#include "jit/class_path.h"

#include "classfile/lines.h"

#include <archive.h>
#include <archive_entry.h>

enum {
    BLOCK_SIZE = 1 << 14,
    CLASS_SIZE_LIMIT = 64 << 20
};

typedef struct entry {
    char *path;
    GHashTable *members; /* of a jar: a class's path, to its number in the jar plus one */
} entry;

struct class_path {
    GArray *entries;
    GHashTable *files; /* by a class's path; empty if there is none */
};

static void clear_entry(void *data) {
    entry *self = data;
    g_free(self->path);
    g_clear_pointer(&self->members, g_hash_table_unref);
}

static struct archive *open_jar(const char *path) {
    struct archive *jar = archive_read_new();
    archive_read_support_format_zip_seekable(jar);
    if (archive_read_open_filename(jar, path, BLOCK_SIZE) == ARCHIVE_OK)
        return jar;
    archive_read_free(jar);
    return NULL;
}

static bool next_member(struct archive *jar, struct archive_entry **member) {
    int status = archive_read_next_header(jar, member);
    return status == ARCHIVE_OK || status == ARCHIVE_WARN;
}

/* Spring Boot's jars, wars and jmods keep their classes in a directory. */
static const char *within_classes(const char *name) {
    slice rest = slice_of(name);
    if (!slice_skip(&rest, "BOOT-INF/"))
        slice_skip(&rest, "WEB-INF/");
    return slice_skip(&rest, "classes/") ? rest.start : name;
}

static bool add_jar(class_path *self, const char *path, GError **error) {
    struct archive *jar = open_jar(path);
    if (!jar) {
        g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_FAILED, "--classpath: %s %s", path,
                    g_file_test(path, G_FILE_TEST_EXISTS) ? "is not a readable jar or directory"
                                                          : "does not exist");
        return false;
    }
    entry added = {g_strdup(path), g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    struct archive_entry *member;
    for (size_t number = 1; next_member(jar, &member); number++) {
        const char *name = archive_entry_pathname(member);
        if (name)
            g_hash_table_insert(added.members, g_strdup(within_classes(name)),
                                GSIZE_TO_POINTER(number));
    }
    archive_read_free(jar);
    g_array_append_val(self->entries, added);
    return true;
}

static bool add_jars_in(class_path *self, const char *wildcard, GError **error) {
    g_autofree char *directory = g_path_get_dirname(wildcard);
    g_autoptr(GDir) listing = g_dir_open(directory, 0, error);
    if (!listing)
        return false;
    for (const char *name; (name = g_dir_read_name(listing));) {
        g_autofree char *path = g_build_filename(directory, name, NULL);
        if (g_str_has_suffix(name, ".jar") && !add_jar(self, path, error))
            return false;
    }
    return true;
}

static bool add_entry(class_path *self, const char *path, GError **error) {
    if (g_str_has_suffix(path, "*"))
        return add_jars_in(self, path, error);
    if (!g_file_test(path, G_FILE_TEST_IS_DIR))
        return add_jar(self, path, error);
    entry directory = {g_strdup(path), NULL};
    g_array_append_val(self->entries, directory);
    return true;
}

class_path *class_path_open(const char *entries, GError **error) {
    g_autoptr(class_path) self = g_new(class_path, 1);
    self->entries = g_array_new(FALSE, FALSE, sizeof(entry));
    g_array_set_clear_func(self->entries, clear_entry);
    self->files =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_bytes_unref);
    g_auto(GStrv) paths = g_strsplit(entries, ":", -1);
    for (char **path = paths; *path; path++) {
        if (!add_entry(self, **path ? *path : ".", error))
            return NULL;
    }
    return g_steal_pointer(&self);
}

void class_path_free(class_path *self) {
    g_array_unref(self->entries);
    g_hash_table_unref(self->files);
    g_free(self);
}

static GBytes *read_member(const char *path, size_t number) {
    struct archive *jar = open_jar(path);
    if (!jar)
        return NULL;
    struct archive_entry *member = NULL;
    while (number && next_member(jar, &member))
        number--;
    size_t size = number ? 0 : (size_t)MIN(archive_entry_size(member), CLASS_SIZE_LIMIT);
    void *bytes = g_malloc(size);
    la_ssize_t got = size ? archive_read_data(jar, bytes, size) : 0;
    archive_read_free(jar);
    return g_bytes_new_take(bytes, (size_t)MAX(got, 0));
}

static GBytes *read_class(const entry *from, const char *name) {
    if (from->members) {
        size_t number = GPOINTER_TO_SIZE(g_hash_table_lookup(from->members, name));
        return number ? read_member(from->path, number) : NULL;
    }
    g_autofree char *path = g_build_filename(from->path, name, NULL);
    char *bytes;
    size_t size;
    return g_file_get_contents(path, &bytes, &size, NULL) ? g_bytes_new_take(bytes, size) : NULL;
}

uint32_t class_path_line(class_path *self, jit_place place) {
    const jit_method *method = place.method;
    if (!*method->signature || !method->name[method->class_length])
        return 0;
    g_autofree char *stem = g_strdelimit(g_strndup(method->name, method->class_length), ".", '/');
    g_autofree char *name = g_strconcat(stem, ".class", NULL);
    GBytes *file = g_hash_table_lookup(self->files, name);
    if (!file) {
        for (guint i = 0; !file && i < self->entries->len; i++)
            file = read_class(&g_array_index(self->entries, entry, i), name);
        file = file ? file : g_bytes_new(NULL, 0);
        g_hash_table_insert(self->files, g_steal_pointer(&name), file);
    }
    span bytes = {g_bytes_get_data(file, NULL), g_bytes_get_size(file)};
    return bytes.size ? class_file_line(bytes, method->name + method->class_length + 1,
                                        method->signature, method->bytes, MAX(place.bci, 0))
                      : 0;
}
