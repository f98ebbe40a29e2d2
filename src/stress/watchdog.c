/* So far scenes are told apart only by how the run ended, and hold no evidence. */
#include "stress/watchdog.h"

#include <signal.h>
#include <string.h>

struct watchdog {
    GStrv shown;
};

struct watchdog_scene {
    char *signature;
};

watchdog *watchdog_new(const char *const *shown) {
    watchdog *self = g_new0(watchdog, 1);
    self->shown = g_strdupv((char **)shown);
    return self;
}

void watchdog_free(watchdog *self) {
    g_strfreev(self->shown);
    g_free(self);
}

const char *watchdog_problem(const watchdog *self) {
    return self->shown && *self->shown ? "expressions cannot be shown yet" : NULL;
}

bool watchdog_is_stuck(const watchdog_tree *tree G_GNUC_UNUSED) {
    return false;
}

bool watchdog_signal_is_fatal(pid_t thread, int number) {
    if (number == SIGCHLD || number == SIGURG || number == SIGWINCH ||
        (number >= SIGCONT && number <= SIGTTOU))
        return false;
    g_autofree char *path = g_strdup_printf("/proc/%d/status", thread), *status = NULL;
    if (!g_file_get_contents(path, &status, NULL, NULL))
        return false;
    guint64 spared = g_ascii_strtoull(strstr(status, "\nSigIgn:") + 8, NULL, 16) |
                     g_ascii_strtoull(strstr(status, "\nSigCgt:") + 8, NULL, 16);
    return !(spared >> (number - 1) & 1);
}

static watchdog_scene *scene_new(char *signature) {
    watchdog_scene *scene = g_new0(watchdog_scene, 1);
    scene->signature = signature;
    return scene;
}

watchdog_scene *watchdog_at_hang(watchdog *self G_GNUC_UNUSED,
                                 const watchdog_tree *tree G_GNUC_UNUSED) {
    return scene_new(g_strdup("hang"));
}

watchdog_scene *watchdog_at_signal(watchdog *self G_GNUC_UNUSED, pid_t thread G_GNUC_UNUSED,
                                   int number) {
    return scene_new(g_strconcat("SIG", sigabbrev_np(number), NULL));
}

watchdog_scene *watchdog_after_exit(watchdog *self G_GNUC_UNUSED,
                                    const char *output_path G_GNUC_UNUSED) {
    return NULL;
}

const char *watchdog_signature(const watchdog_scene *scene) {
    return scene->signature;
}

void watchdog_collect(watchdog_scene *scene G_GNUC_UNUSED) {
}

bool watchdog_save(watchdog_scene *scene G_GNUC_UNUSED, const char *stem G_GNUC_UNUSED,
                   GError **error G_GNUC_UNUSED) {
    return true;
}

void watchdog_report(watchdog_scene *scene G_GNUC_UNUSED, report_finding *finding G_GNUC_UNUSED) {
}

void watchdog_scene_free(watchdog_scene *scene) {
    g_free(scene->signature);
    g_free(scene);
}
