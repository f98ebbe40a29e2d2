#include "stress/run/vigil.h"

enum {
    SHORTEST_PATIENCE = 2000,
    LONGEST_PATIENCE = 50000,
    LONGEST_WAIT = 250000,
    MOST_TIMEOUTS = 10, /* for which a run may go on by writing */
};

int64_t vigil_patience(const vigil *self) {
    return CLAMP(self->spent / 4, SHORTEST_PATIENCE, LONGEST_PATIENCE);
}

void vigil_count(vigil *self, int64_t waited) {
    self->spent += CLAMP(waited, 0, LONGEST_WAIT);
    self->trial->own_seconds = (double)self->spent / G_USEC_PER_SEC;
}

void vigil_keep_scene(trial *attempt, watchdog_scene *scene) {
    if (!scene)
        return;
    g_clear_pointer(&attempt->scene, watchdog_scene_free);
    attempt->scene = scene;
    attempt->is_collected = attempt->is_new(attempt->context, watchdog_signature(scene));
    if (attempt->is_collected)
        watchdog_collect(scene);
}

bool vigil_is_late(vigil *self) {
    const trial *attempt = self->trial;
    double limit = attempt->timeout_seconds;
    size_t size = attempt->is_length_unknown ? keeper_output_size(self->keeper) : 0;
    if (size != self->output_size)
        self->last_output_seconds = attempt->own_seconds;
    self->output_size = size;
    return limit > 0 &&
           attempt->own_seconds > MIN(self->last_output_seconds + limit, MOST_TIMEOUTS * limit);
}

bool vigil_is_over(vigil *self, bool is_quiet) {
    trial *attempt = self->trial;
    attempt->is_cancelled = attempt->cancel && *attempt->cancel;
    bool is_late = vigil_is_late(self);
    if (attempt->is_cancelled || !(is_late || (is_quiet && watchdog_is_stuck(&self->tree))))
        return attempt->is_cancelled;

    /* Orphans take longer to find, and one of them may yet wake the rest. */
    g_autoptr(GArray) processes = keeper_processes(self->keeper);
    watchdog_tree whole = self->tree;
    whole.pids = (const pid_t *)processes->data;
    whole.count = processes->len;
    bool is_stuck = watchdog_is_stuck(&whole);
    self->is_hung = processes->len && (is_stuck || is_late);
    attempt->has_timed_out = self->is_hung && !is_stuck;
    /* A process that crashed earlier is the likelier cause. */
    if (self->is_hung && attempt->watchdog && !attempt->scene)
        vigil_keep_scene(attempt, watchdog_at_hang(attempt->watchdog, &whole));
    return self->is_hung;
}
