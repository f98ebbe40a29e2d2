/* One JSON array on each line. The first holds the inputs, and each other one a run. */
#include "bisect/journal.h"

#include <errno.h>
#include <fcntl.h>
#include <jansson.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

enum {
    LARGEST_HASHED_FILE = 1 << 20
};

typedef struct input_file {
    char *path, *content, *stamp;
} input_file;

struct bisect_journal {
    char *path, *changed_input;
    int file;
    GArray *inputs;     /* until they have been written */
    GHashTable *queues; /* key -> a JSON array of the lines that are yet to be replayed */
    unsigned length;
};

static char *stamp_of(const char *path) {
    struct stat file;
    if (stat(path, &file) != 0)
        return g_strdup("none");
    return g_strdup_printf("%jd %jd.%ld", (intmax_t)file.st_size, (intmax_t)file.st_mtim.tv_sec,
                           file.st_mtim.tv_nsec);
}

static char *content_of(const char *path) {
    struct stat file;
    g_autofree char *bytes = NULL;
    gsize size = 0;
    if (stat(path, &file) != 0 || !S_ISREG(file.st_mode) || file.st_size > LARGEST_HASHED_FILE ||
        !g_file_get_contents(path, &bytes, &size, NULL))
        return stamp_of(path);
    return g_strdup_printf("%" G_GINT64_MODIFIER "x", (guint64)XXH3_64bits(bytes, size));
}

static void clear_input(void *element) {
    input_file *input = element;
    g_free(input->path);
    g_free(input->content);
    g_free(input->stamp);
}

/* JSON holds only UTF-8, and these are any bytes. */
static json_t *packed(const char *text) {
    g_autofree char *escaped = g_strescape(text ? text : "", NULL);
    return json_string(escaped);
}

static char *unpacked(const json_t *array, size_t index) {
    const char *escaped = json_string_value(json_array_get(array, index));
    return g_strcompress(escaped ? escaped : "");
}

static bool has_same_inputs(bisect_journal *self, const json_t *recorded) {
    for (size_t i = 0; i < json_array_size(recorded); i += 2) {
        g_autofree char *path = unpacked(recorded, i);
        g_autofree char *then = unpacked(recorded, i + 1);
        g_autofree char *now = content_of(path);
        if (!g_str_equal(then, now)) {
            self->changed_input = g_steal_pointer(&path);
            return false;
        }
    }
    return true;
}

static void enqueue(bisect_journal *self, json_t *line) {
    g_autofree char *key = unpacked(line, 0);
    json_t *queue = g_hash_table_lookup(self->queues, key);
    if (!queue)
        g_hash_table_insert(self->queues, g_strdup(key), queue = json_array());
    json_array_append(queue, line);
    self->length++;
}

/* Returns how many bytes are good: a line that was cut short is not. */
static size_t load(bisect_journal *self) {
    g_autofree char *text = NULL;
    if (!g_file_get_contents(self->path, &text, NULL, NULL))
        return 0;
    const char *start = text;
    for (const char *end; (end = strchr(start, '\n')); start = end + 1) {
        json_auto_t *line = json_loadb(start, end - start, 0, NULL);
        if (!json_is_array(line) || (start == text && !has_same_inputs(self, line)))
            break;
        if (start != text)
            enqueue(self, line);
    }
    return self->length ? start - text : 0;
}

static bool fail(const bisect_journal *self, GError **error) {
    if (errno == EWOULDBLOCK)
        g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_AGAIN, "the same search is running already");
    else
        g_set_error(error, G_FILE_ERROR, g_file_error_from_errno(errno),
                    "cannot write the journal %s: %s. XDG_CACHE_HOME says where it goes",
                    self->path, g_strerror(errno));
    return false;
}

static void release(bisect_journal *self) {
    if (self->file >= 0)
        close(self->file);
    g_clear_pointer(&self->inputs, g_array_unref);
    g_hash_table_unref(self->queues);
    g_free(self->changed_input);
    g_free(self->path);
    g_free(self);
}

static void drop_queue(void *queue) {
    json_decref(queue);
}

bisect_journal *journal_open(const char *path, const char *const *inputs, bool afresh,
                             GError **error) {
    bisect_journal *self = g_new0(bisect_journal, 1);
    g_autofree char *directory = g_path_get_dirname(path);
    self->path = g_strdup(path);
    self->queues = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, drop_queue);
    self->file = g_mkdir_with_parents(directory, 0700) != 0
                     ? -1
                     : open(self->path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    if (self->file < 0 || flock(self->file, LOCK_EX | LOCK_NB) != 0 ||
        ftruncate(self->file, afresh ? 0 : load(self)) != 0) {
        fail(self, error);
        release(self);
        return NULL;
    }
    self->inputs = g_array_new(FALSE, FALSE, sizeof(input_file));
    g_array_set_clear_func(self->inputs, clear_input);
    for (; !self->length && *inputs; inputs++) {
        input_file input = {g_strdup(*inputs), content_of(*inputs), stamp_of(*inputs)};
        g_array_append_val(self->inputs, input);
    }
    return self;
}

void journal_close(bisect_journal *self, bool keep) {
    if (!keep || !self->length)
        unlink(self->path);
    release(self);
}

unsigned journal_length(const bisect_journal *self) {
    return self->length;
}

const char *journal_changed_input(const bisect_journal *self) {
    return self->changed_input;
}

static bisect_verdict verdict_in(const json_t *line) {
    json_int_t verdict = json_integer_value(json_array_get(line, 1));
    return verdict == BISECT_PASSES || verdict == BISECT_FAILS ? verdict : BISECT_SKIPPED;
}

bool journal_replay(bisect_journal *self, const char *key, bisect_run *run, gint64 *setup_micros) {
    json_t *queue = g_hash_table_lookup(self->queues, key);
    const json_t *line = json_array_get(queue, 0);
    if (!line)
        return false;
    *run = (bisect_run){verdict_in(line), unpacked(line, 2), unpacked(line, 3),
                        json_integer_value(json_array_get(line, 4)),
                        json_is_true(json_array_get(line, 6))};
    *setup_micros = json_integer_value(json_array_get(line, 5));
    json_array_remove(queue, 0);
    return true;
}

bool journal_holds_failure(const bisect_journal *self, const char *key) {
    const json_t *queue = g_hash_table_lookup(self->queues, key);
    for (size_t i = 0; i < json_array_size(queue); i++) {
        if (verdict_in(json_array_get(queue, i)) == BISECT_FAILS)
            return true;
    }
    return false;
}

static bool write_line(bisect_journal *self, const json_t *line, GError **error) {
    g_autofree char *text = json_dumps(line, JSON_COMPACT);
    return dprintf(self->file, "%s\n", text) > 0 || fail(self, error);
}

/* What the first build and run have written is their output, and no input. */
static bool write_inputs(bisect_journal *self, GError **error) {
    json_auto_t *line = json_array();
    for (guint i = 0; i < self->inputs->len; i++) {
        const input_file *input = &g_array_index(self->inputs, input_file, i);
        g_autofree char *stamp = stamp_of(input->path);
        if (g_str_equal(stamp, input->stamp)) {
            json_array_append_new(line, packed(input->path));
            json_array_append_new(line, packed(input->content));
        }
    }
    return write_line(self, line, error);
}

bool journal_append(bisect_journal *self, const char *key, const bisect_run *run,
                    gint64 setup_micros, GError **error) {
    if (!self->length && !write_inputs(self, error))
        return false;
    self->length++;
    json_auto_t *line =
        json_pack("[oiooIIb]", packed(key), run->verdict, packed(run->manner), packed(run->detail),
                  (json_int_t)run->micros, (json_int_t)setup_micros, run->is_other);
    return write_line(self, line, error);
}
