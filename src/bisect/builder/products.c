/*
 * What a search has written in the user's tree, and who clears it up.
 *
 * An interrupt, or a kill, ends a search at once, with the sides mixed. So another process, the
 * guardian, hears of each file as it comes, and clears up unless it is dismissed.
 */
#include "bisect/builder/private.h"
#include "bisect/builder/tree.h"

#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

/* The first byte of a message. A time and a path follow, and a null byte. */
typedef enum news {
    NEWS_PRODUCT = 'p',
    NEWS_TOUCHED = 't',
    NEWS_SET_ASIDE = 's',
    NEWS_ALL_PUT_BACK = 'b',
    NEWS_DISMISSAL = 'd',
} news;

static void tell_guardian(const builder *self, news kind, gint64 time, const char *path) {
    g_autofree char *message = g_strdup_printf("%c%" G_GINT64_FORMAT "%s", kind, time, path);
    if (self->guardian >= 0)
        send(self->guardian, message, strlen(message) + 1, MSG_NOSIGNAL);
}

static void remember(builder *self, news kind, const char *path) {
    if (g_hash_table_add(kind == NEWS_PRODUCT ? self->products : self->touched, g_strdup(path)))
        tell_guardian(self, kind, 0, path);
}

/* Its time does not show that the build made it: ranlib dates a vendor's library too, and `ar r`
 * may add to one. */
static void remember_archive(builder *self, const char *path) {
    if (g_hash_table_contains(self->products, path) || !is_written_since(path, self->began))
        return;
    archive_members members = object_cache_count_members(&self->plan.cache, path);
    if (members.cached)
        remember(self, members.foreign ? NEWS_TOUCHED : NEWS_PRODUCT, path);
}

void remember_products(builder *self, const GPtrArray *steps) {
    for (guint i = 0; i < steps->len; i++) {
        const build_step *step = steps->pdata[i];
        if (*step->output && (step->kind != STEP_OTHER || step->succeeded))
            remember(self, step->kind == STEP_OTHER ? NEWS_TOUCHED : NEWS_PRODUCT, step->output);
        for (char **input = step->job.options; step->kind == STEP_LINK && *input; input++) {
            if (g_str_has_suffix(*input, ".a"))
                remember_archive(self, *input);
        }
    }
}

void remove_products(const builder *self) {
    g_autofree char **paths = (char **)g_hash_table_get_keys_as_array(self->products, NULL);
    for (char **path = paths; *path; path++)
        remove_output(*path);
}

static void age_each(GHashTable *files, const char *suffix) {
    g_autofree char **paths = (char **)g_hash_table_get_keys_as_array(files, NULL);
    for (char **path = paths; *path; path++) {
        if (g_str_has_suffix(*path, suffix))
            age_output(*path);
    }
}

void age_products(const builder *self, const char *suffix) {
    age_each(self->products, suffix);
    age_each(self->touched, suffix);
}

GArray *set_aside_binaries(const builder *self) {
    GArray *binaries = find_binaries(self->project, 0, G_MAXINT64);
    for (guint i = 0; i < binaries->len; i++) {
        const dated_file *each = &g_array_index(binaries, dated_file, i);
        tell_guardian(self, NEWS_SET_ASIDE, each->written, each->path);
    }
    age_files(binaries);
    return binaries;
}

void put_back_binaries(const builder *self, GArray *binaries) {
    restore_ages(binaries);
    g_array_unref(binaries);
    tell_guardian(self, NEWS_ALL_PUT_BACK, 0, "");
}

static void guard(builder *self, int connection) {
    setsid();
    FILE *messages = fdopen(connection, "r");
    GArray *set_aside = dated_files_new();
    char *message = NULL;
    for (size_t size = 0; getdelim(&message, &size, '\0', messages) > 0;) {
        char *path = NULL;
        gint64 time = g_ascii_strtoll(message + 1, &path, 10);
        if (*message == NEWS_DISMISSAL)
            _exit(0);
        else if (*message == NEWS_SET_ASIDE)
            g_array_append_val(set_aside, ((dated_file){g_strdup(path), time}));
        else if (*message == NEWS_ALL_PUT_BACK)
            g_array_set_size(set_aside, 0);
        else
            remember(self, (news)*message, path);
    }
    restore_ages(set_aside);
    g_autofree char *steps_path = builder_path(self, "steps");
    remember_products(self, steps_read(steps_path));
    self->needs_force = true; /* a wrapper that was killed has not said what it wrote */
    builder_leave(self);
    _exit(0);
}

void post_guardian(builder *self) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return;
    if (fork() == 0) {
        close(ends[0]);
        guard(self, ends[1]);
    }
    close(ends[1]);
    self->guardian = ends[0];
}

void dismiss_guardian(builder *self) {
    tell_guardian(self, NEWS_DISMISSAL, 0, "");
    if (self->guardian >= 0)
        close(self->guardian);
    self->guardian = -1;
}
