#include "bisect/builder/object_cache.h"

#include "process/files.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <inttypes.h>
#include <libelf.h>
#include <string.h>
#include <unistd.h>
#include <xxhash.h>

/* The search that last checked it, the hash of the inputs, and then a `compiled`. */
#define RECIPE_TYPE "(sssaayay)"
#define RECIPE_FORMAT "(sss^aay^ay)"

void compiled_clear(compiled *self) {
    g_free(self->digest);
    g_strfreev(self->inputs);
    g_free(self->diagnostics);
    *self = (compiled){0};
}

bool object_cache_create(const object_cache *self, GError **error) {
    for (const char *const *part = WORD_LIST("objects", "recipes"); *part; part++) {
        g_autofree char *path = g_build_filename(self->directory, *part, NULL);
        if (g_mkdir_with_parents(path, 0700) != 0) {
            g_set_error(error, G_FILE_ERROR, g_file_error_from_errno(errno), "cannot make %s: %s",
                        path, g_strerror(errno));
            return false;
        }
    }
    return true;
}

char *object_cache_path(const object_cache *self, const char *digest) {
    return g_strdup_printf("%s/objects/%s.o", self->directory, digest);
}

static char *in_hex(XXH128_hash_t hash) {
    return g_strdup_printf("%016" PRIx64 "%016" PRIx64, hash.high64, hash.low64);
}

static bool mark_as_used(const char *path) {
    return utimensat(AT_FDCWD, path, NULL, 0) == 0;
}

char *object_cache_add(const object_cache *self, const char *path) {
    g_autofree char *bytes = NULL;
    gsize size = 0;
    if (!g_file_get_contents(path, &bytes, &size, NULL))
        return NULL;
    g_autofree char *digest = in_hex(XXH3_128bits(bytes, size));
    g_autofree char *kept = object_cache_path(self, digest);
    return mark_as_used(kept) || write_file(kept, bytes, (gssize)size, 0666, NULL)
               ? g_steal_pointer(&digest)
               : NULL;
}

static bool holds(const object_cache *self, Elf *member) {
    size_t size = 0;
    const char *bytes = elf_rawfile(member, &size);
    g_autofree char *digest = in_hex(XXH3_128bits(bytes, bytes ? size : 0));
    g_autofree char *kept = object_cache_path(self, digest);
    return g_file_test(kept, G_FILE_TEST_EXISTS);
}

archive_members object_cache_count_members(const object_cache *self, const char *path) {
    archive_members count = {0};
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return count;
    elf_version(EV_CURRENT);
    Elf_Cmd next = ELF_C_READ_MMAP;
    Elf *archive = elf_begin(file, next, NULL);
    for (Elf *member; elf_kind(archive) == ELF_K_AR && (member = elf_begin(file, next, archive));) {
        const Elf_Arhdr *header = elf_getarhdr(member);
        bool is_index = header && header->ar_name[0] == '/';
        if (!is_index)
            *(holds(self, member) ? &count.cached : &count.foreign) += 1;
        next = elf_next(member);
        elf_end(member);
    }
    elf_end(archive);
    close(file);
    return count;
}

bool object_cache_copy_out(const object_cache *self, const char *digest, const char *path,
                           GError **error) {
    g_autofree char *kept = object_cache_path(self, digest), *bytes = NULL;
    gsize size = 0;
    return g_file_get_contents(kept, &bytes, &size, error) &&
           write_file(path, bytes, (gssize)size, 0666, error);
}

/* The prerequisites of the one rule that -M writes. */
static char **read_rule(const char *rule) {
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    const char *at = strchr(rule, ':');
    while (at && *++at) {
        const char *start = at;
        while (*at && !g_ascii_isspace(*at) && !g_str_has_prefix(at, "\\\n"))
            at += g_str_has_prefix(at, "\\ ") ? 2 : 1;
        g_autofree char *name = g_strndup(start, (gsize)(at - start));
        if (*name)
            g_strv_builder_add(names, name);
        if (!*at)
            break;
    }
    return g_strv_builder_end(names);
}

static char *input_path(const compile_job *job, const char *spelling) {
    g_autoptr(GString) name = g_string_new(spelling);
    g_string_replace(name, "\\ ", " ", 0);
    g_string_replace(name, "\\#", "#", 0);
    g_string_replace(name, "$$", "$", 0);
    return g_build_filename(*name->str == '/' ? "/" : job->directory, name->str, NULL);
}

/* NULL if they cannot be read, or make the assembler read files that nobody lists. */
static char *hash_inputs(const compile_job *job, char **inputs) {
    XXH128_hash_t hash = {0};
    for (char **each = inputs; *each; each++) {
        g_autofree char *path = input_path(job, *each), *bytes = NULL;
        gsize size = 0;
        if (!g_file_get_contents(path, &bytes, &size, NULL) || strstr(bytes, ".incbin") ||
            strstr(bytes, ".include "))
            return NULL;
        XXH128_hash_t both[] = {hash, XXH3_128bits(bytes, size)};
        hash = XXH3_128bits(both, sizeof both);
    }
    return *inputs ? in_hex(hash) : NULL;
}

/* With these the compiler reads or writes files that no recipe knows of. */
static bool involves_other_files(char **command) {
    const char *const *flags =
        WORD_LIST("-fprofile", "-fauto-profile", "-fplugin", "-fpass-plugin", "-specs", "--specs",
                  "-B", "@", "--coverage", "-ftest-coverage", "-gsplit-dwarf");
    while (*command && !starts_with_any_word(*command, flags))
        command++;
    return *command;
}

typedef struct request {
    const object_cache *cache;
    const compile_job *job;
    char **command;
    char *recipe; /* its path */
} request;

static void write_recipe(const request *asked, const char *inputs_hash, const compiled *result) {
    g_autoptr(GVariant) recipe =
        g_variant_ref_sink(g_variant_new(RECIPE_FORMAT, asked->cache->search, inputs_hash,
                                         result->digest, result->inputs, result->diagnostics));
    write_file(asked->recipe, g_variant_get_data(recipe), (gssize)g_variant_get_size(recipe), 0666,
               NULL);
}

static bool reads_the_same_files(const request *asked, char **inputs) {
    g_autofree char *rule = NULL;
    if (involves_other_files(asked->command) ||
        !run_tool(asked->job->directory, asked->command, WORD_LIST("-M", "-MT", "x"), &rule, NULL))
        return false;
    g_auto(GStrv) listed = read_rule(rule);
    return g_strv_equal(AS_WORDS(listed), AS_WORDS(inputs));
}

static bool recall(const request *asked, compiled *result) {
    char *bytes = NULL;
    gsize size = 0;
    if (!g_file_get_contents(asked->recipe, &bytes, &size, NULL))
        return false;
    g_autoptr(GVariant) recipe = g_variant_ref_sink(
        g_variant_new_from_data(G_VARIANT_TYPE(RECIPE_TYPE), bytes, size, FALSE, g_free, bytes));
    g_autofree char *search = NULL, *hash_then = NULL;
    g_variant_get(recipe, RECIPE_FORMAT, &search, &hash_then, &result->digest, &result->inputs,
                  &result->diagnostics);
    g_autofree char *hash_now = hash_inputs(asked->job, result->inputs);
    g_autofree char *object = object_cache_path(asked->cache, result->digest);
    bool is_checked = g_str_equal(search, asked->cache->search);
    if (g_strcmp0(hash_now, hash_then) != 0 ||
        !(is_checked || reads_the_same_files(asked, result->inputs)) || !mark_as_used(object)) {
        compiled_clear(result);
        return false;
    }
    if (!is_checked)
        write_recipe(asked, hash_now, result);
    return true;
}

static compiled compile(const request *asked, const char *output) {
    g_autofree char *unique = g_uuid_string_random();
    g_autofree char *rule_path =
        g_strdup_printf("%s/recipes/%s.d", asked->cache->directory, unique);
    g_autofree char *draft = object_cache_path(asked->cache, unique), *rule = NULL;
    compiled result = {0};
    const char *object = output ? output : draft;
    if (run_tool(asked->job->directory, asked->command,
                 WORD_LIST("-c", "-o", object, "-MD", "-MF", rule_path, "-MT", "x"), NULL,
                 &result.diagnostics)) {
        g_autofree char *path =
            g_build_filename(*object == '/' ? "/" : asked->job->directory, object, NULL);
        result.digest = object_cache_add(asked->cache, path);
    }
    g_file_get_contents(rule_path, &rule, NULL, NULL);
    result.inputs = read_rule(rule ? rule : "");
    g_unlink(rule_path);
    g_unlink(draft);
    g_autofree char *inputs_hash = result.digest ? hash_inputs(asked->job, result.inputs) : NULL;
    if (inputs_hash)
        write_recipe(asked, inputs_hash, &result);
    return result;
}

compiled object_cache_compile(const object_cache *self, const toolchain *side,
                              const compile_job *job, const char *const *flags,
                              const char *output) {
    g_auto(GStrv) plain = toolchain_job_command(side, job, flags);
    /* Clang would call our -MD unused for an assembly file. GCC puts a random number in LTO's
     * objects unless it is given one. */
    g_autofree char *seed = g_strconcat("-frandom-seed=", job->directory, "/", job->source, NULL);
    g_auto(GStrv) command =
        joined_words(AS_WORDS(plain), WORD_LIST(side->is_clang ? "-Qunused-arguments"
                                                : asks_for_lto(AS_WORDS(plain)) ? seed
                                                                                : NULL));
    g_auto(GStrv) all = joined_words(WORD_LIST(side->identity, job->directory), AS_WORDS(command));
    g_autofree char *key = digest_words(AS_WORDS(all));
    g_autofree char *recipe = g_build_filename(self->directory, "recipes", key, NULL);
    request asked = {self, job, command, recipe};
    compiled result = {0};
    return recall(&asked, &result) ? result : compile(&asked, output);
}

void object_cache_prune(const object_cache *self, gint64 time) {
    for (const char *const *part = WORD_LIST("objects", "recipes"); *part; part++) {
        g_autofree char *directory = g_build_filename(self->directory, *part, NULL);
        g_autoptr(GDir) entries = g_dir_open(directory, 0, NULL);
        for (const char *name; entries && (name = g_dir_read_name(entries));) {
            g_autofree char *path = g_build_filename(directory, name, NULL);
            GStatBuf status;
            if (g_lstat(path, &status) == 0 && status.st_mtime < time)
                g_unlink(path);
        }
    }
}
