#include "jit/class_path.h"

#include "classfile/lines.h"
#include "jit/names.h"
#include "jit/tag.h"

#include <archive.h>
#include <archive_entry.h>

enum {
    BLOCK_SIZE = 1 << 14,
    MEMBER_SIZE_LIMIT = 256 << 20,
    FIRST_MULTI_RELEASE = 9,
    LAST_RELEASE = 99
};

typedef struct entry {
    char *path;
    size_t nested;        /* for a jar within the one at `path`: its number there, from 1 */
    GHashTable *members;  /* of a jar: their names */
    GHashTable *unpacked; /* the members that the log may ask for, by name, once it asks for one */
    bool is_multi_release;
} entry;

struct class_path {
    GArray *entries;
    GHashTable *seen;   /* paths, as manifests may name each other */
    GHashTable *files;  /* by a class's path; empty if there is none */
    GHashTable *wanted; /* the file names of the log's classes, without their packages */
    const char *first_unmatched;
    bool has_matched;
};

typedef struct jar {
    struct archive *archive;
    GBytes *bytes; /* if it is nested */
    struct archive_entry *member;
} jar;

static void jar_close(jar *self) {
    archive_read_free(self->archive);
    g_bytes_unref(self->bytes);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(jar, jar_close)

static bool jar_next(jar *self) {
    int status = archive_read_next_header(self->archive, &self->member);
    return status == ARCHIVE_OK || status == ARCHIVE_WARN;
}

/* Empty if the current member cannot be read. */
static GBytes *jar_read_current(jar *self) {
    size_t size = (size_t)CLAMP(archive_entry_size(self->member), 0, MEMBER_SIZE_LIMIT);
    void *bytes = g_malloc(size);
    la_ssize_t got = size ? archive_read_data(self->archive, bytes, size) : 0;
    return g_bytes_new_take(bytes, (size_t)MAX(got, 0));
}

/* Goes on by `steps` members, and reads that one. */
static GBytes *jar_read(jar *self, size_t steps) {
    while (steps && jar_next(self))
        steps--;
    return steps ? g_bytes_new(NULL, 0) : jar_read_current(self);
}

static bool jar_open(jar *self, const char *path, size_t nested) {
    self->archive = archive_read_new();
    archive_read_support_format_zip_seekable(self->archive);
    if (!nested)
        return archive_read_open_filename(self->archive, path, BLOCK_SIZE) == ARCHIVE_OK;
    g_auto(jar) outer = {0};
    if (!jar_open(&outer, path, 0))
        return false;
    self->bytes = jar_read(&outer, nested);
    size_t size;
    const void *bytes = g_bytes_get_data(self->bytes, &size);
    return archive_read_open_memory(self->archive, bytes, size) == ARCHIVE_OK;
}

static GHashTable *new_file_table(void) {
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_bytes_unref);
}

static const char *without_package(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

/* A jar can only be gone through from its start, so all that may be needed is read in one pass. */
static void unpack(const class_path *self, entry *from) {
    from->unpacked = new_file_table();
    g_auto(jar) opened = {0};
    for (bool is_open = jar_open(&opened, from->path, from->nested);
         is_open && jar_next(&opened);) {
        const char *name = archive_entry_pathname(opened.member);
        if (name && g_hash_table_contains(self->wanted, without_package(name)))
            g_hash_table_insert(from->unpacked, g_strdup(name), jar_read_current(&opened));
    }
}

/* NULL if the jar or directory has no such class. */
static GBytes *read_file(const class_path *self, entry *from, const char *name) {
    if (from->members) {
        if (!from->unpacked && g_hash_table_contains(from->members, name))
            unpack(self, from);
        GBytes *file = from->unpacked ? g_hash_table_lookup(from->unpacked, name) : NULL;
        return file ? g_bytes_ref(file) : NULL;
    }
    g_autofree char *path = g_build_filename(from->path, name, NULL);
    char *bytes;
    size_t size;
    return g_file_get_contents(path, &bytes, &size, NULL) ? g_bytes_new_take(bytes, size) : NULL;
}

/* Appends the current member, with its continued lines joined. */
static void read_manifest(jar *opened, GString *text) {
    g_autoptr(GBytes) file = jar_read_current(opened);
    g_string_append_len(text, g_bytes_get_data(file, NULL), (gssize)g_bytes_get_size(file));
    g_autoptr(GRegex) joint = g_regex_new("\\r?\\n |\\r", G_REGEX_RAW, 0, NULL);
    g_autofree char *joined = g_regex_replace_literal(joint, text->str, -1, 0, "", 0, NULL);
    g_string_assign(text, joined);
}

static bool add_path(class_path *self, const char *path);

/* They are URLs, relative to the jar. As in the JVM, one that is not there is no error. */
static void add_manifest_paths(class_path *self, const char *jar_path, slice manifest) {
    slice line;
    if (!slice_cut(&manifest, "\nClass-Path: ", NULL) || !slice_cut(&manifest, "\n", &line))
        return;
    g_autofree char *directory = g_path_get_dirname(jar_path);
    g_autofree char *base = g_canonicalize_filename(directory, NULL);
    g_autofree char *list = slice_dup(line);
    g_auto(GStrv) urls = g_strsplit(list, " ", -1);
    for (char **url = urls; *url; url++) {
        slice rest = slice_of(*url);
        slice_skip(&rest, "file:");
        g_autofree char *name = rest.length ? g_uri_unescape_string(rest.start, NULL) : NULL;
        g_autofree char *path = name ? g_canonicalize_filename(name, base) : NULL;
        if (path)
            add_path(self, path);
    }
}

static bool is_jar_name(const char *name) {
    return g_str_has_suffix(name, ".jar") || g_str_has_suffix(name, ".JAR");
}

/* The libraries of a Spring Boot jar or a war, and those that its manifest names, come after it. */
static bool add_jar(class_path *self, const char *path, size_t nested) {
    g_auto(jar) opened = {0};
    if (!jar_open(&opened, path, nested))
        return false;
    entry added = {.path = g_strdup(path),
                   .nested = nested,
                   .members = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    g_autoptr(GPtrArray) libraries = g_ptr_array_new();
    g_autoptr(GString) manifest = g_string_new("\n");
    for (size_t number = 1; jar_next(&opened); number++) {
        const char *name = archive_entry_pathname(opened.member);
        if (!name)
            continue;
        if (g_hash_table_add(added.members, g_strdup(name)) &&
            g_str_equal(name, "META-INF/MANIFEST.MF"))
            read_manifest(&opened, manifest);
        if (!nested && is_jar_name(name) && strstr(name, "-INF/lib"))
            g_ptr_array_add(libraries, GSIZE_TO_POINTER(number));
    }
    added.is_multi_release = strcasestr(manifest->str, "\nMulti-Release: true");
    g_array_append_val(self->entries, added);
    for (guint i = 0; i < libraries->len; i++)
        add_jar(self, path, GPOINTER_TO_SIZE(libraries->pdata[i]));
    if (!nested)
        add_manifest_paths(self, path, slice_of(manifest->str));
    return true;
}

static bool add_path(class_path *self, const char *path) {
    if (!g_hash_table_add(self->seen, g_canonicalize_filename(path, NULL)))
        return g_file_test(path, G_FILE_TEST_EXISTS);
    if (!g_file_test(path, G_FILE_TEST_IS_DIR))
        return g_file_test(path, G_FILE_TEST_IS_REGULAR) && add_jar(self, path, 0);
    g_array_append_vals(self->entries, &(entry){.path = g_strdup(path)}, 1);
    return true;
}

static bool require_path(class_path *self, const char *path, GError **error) {
    if (add_path(self, path))
        return true;
    g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_FAILED, "--classpath: %s %s", path,
                g_file_test(path, G_FILE_TEST_EXISTS) ? "is not a readable jar or directory"
                                                      : "does not exist");
    return false;
}

static bool add_entry(class_path *self, const char *text, GError **error) {
    if (!g_str_has_suffix(text, "*"))
        return require_path(self, *text ? text : ".", error);
    g_autofree char *directory = g_path_get_dirname(text);
    g_autoptr(GDir) listing = g_dir_open(directory, 0, error);
    if (!listing)
        return false;
    for (const char *name; (name = g_dir_read_name(listing));) {
        g_autofree char *path = g_build_filename(directory, name, NULL);
        if (is_jar_name(name) && !require_path(self, path, error))
            return false;
    }
    return true;
}

static void clear_entry(void *data) {
    entry *self = data;
    g_free(self->path);
    g_clear_pointer(&self->members, g_hash_table_unref);
    g_clear_pointer(&self->unpacked, g_hash_table_unref);
}

class_path *class_path_open(const char *entries, GError **error) {
    g_autoptr(class_path) self = g_new0(class_path, 1);
    self->entries = g_array_new(FALSE, FALSE, sizeof(entry));
    g_array_set_clear_func(self->entries, clear_entry);
    self->seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    self->files = new_file_table();
    g_auto(GStrv) paths = g_strsplit(entries, ":", -1);
    for (char **path = paths; *path; path++) {
        if (!add_entry(self, *path, error))
            return NULL;
    }
    return g_steal_pointer(&self);
}

void class_path_free(class_path *self) {
    g_array_unref(self->entries);
    g_hash_table_unref(self->seen);
    g_hash_table_unref(self->files);
    g_clear_pointer(&self->wanted, g_hash_table_unref);
    g_free(self);
}

/* Spring Boot's jars, wars and jmods keep their classes in a directory. */
static GBytes *read_class(const class_path *self, entry *from, const char *name, int release) {
    static const char *const roots[] = {"", "BOOT-INF/classes/", "WEB-INF/classes/", "classes/"};
    GBytes *file = NULL;
    for (; !file && from->is_multi_release && release >= FIRST_MULTI_RELEASE; release--) {
        g_autofree char *path = g_strdup_printf("META-INF/versions/%d/%s", release, name);
        file = read_file(self, from, path);
    }
    for (size_t i = 0; !file && i < G_N_ELEMENTS(roots); i++) {
        g_autofree char *path = g_strconcat(roots[i], name, NULL);
        file = read_file(self, from, path);
    }
    return file;
}

static char *file_name_of(const jit_method *method) {
    g_autofree char *stem = g_strdelimit(g_strndup(method->name, method->class_length), ".", '/');
    return g_strconcat(stem, ".class", NULL);
}

static GHashTable *classes_named_in(const jit_log *log) {
    GHashTable *names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < log->methods->len; i++) {
        g_autofree char *name = file_name_of(log->methods->pdata[i]);
        g_hash_table_add(names, g_strdup(without_package(name)));
    }
    return names;
}

static span class_of(class_path *self, const jit_method *method, const char *jdk) {
    g_autofree char *name = file_name_of(method);
    GBytes *file = g_hash_table_lookup(self->files, name);
    if (!file) {
        int release = jdk ? (int)MIN(text_integer(slice_of(jdk), 0), LAST_RELEASE) : 0;
        for (guint i = 0; !file && i < self->entries->len; i++)
            file = read_class(self, &g_array_index(self->entries, entry, i), name, release);
        file = file ? file : g_bytes_new(NULL, 0);
        g_hash_table_insert(self->files, g_steal_pointer(&name), file);
    }
    return (span){g_bytes_get_data(file, NULL), g_bytes_get_size(file)};
}

uint32_t class_path_line(class_path *self, const jit_log *log, jit_place place) {
    const jit_method *method = place.method;
    if (!*method->signature || !method->name[method->class_length] || strchr(method->name, '/'))
        return 0; /* unknown, or of a hidden class */
    if (!self->wanted)
        self->wanted = classes_named_in(log);
    span file = class_of(self, method, log->version);
    uint32_t line = file.size ? class_file_line(file, method->name + method->class_length + 1,
                                                method->signature, method->bytes, MAX(place.bci, 0))
                              : 0;
    self->has_matched |= line != 0;
    if (!self->first_unmatched && !jit_is_jdk_method(method))
        self->first_unmatched = method->name;
    return line;
}

const char *class_path_unmatched(const class_path *self) {
    return self->has_matched ? NULL : self->first_unmatched;
}
