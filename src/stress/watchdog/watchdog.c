/* The life of a scene. Making one does only what its signature needs. */
#include "stress/watchdog/jvm.h"
#include "stress/watchdog/scene.h"

#include <signal.h>

watchdog *watchdog_new(const char *const *shown) {
    watchdog *self = g_new(watchdog, 1);
    bool shows = shown && *shown;
    *self = (watchdog){shows ? g_strdupv((char **)shown) : NULL,
                       shows ? g_find_program_in_path("gdb") : NULL, place_cache_new(),
                       crash_logs_new()};
    return self;
}

void watchdog_free(watchdog *self) {
    g_strfreev(self->shown);
    g_free(self->gdb);
    place_cache_free(self->places);
    crash_logs_free(self->crash_logs);
    g_free(self);
}

const char *watchdog_problem(const watchdog *self) {
    return self->shown && !self->gdb ? "--show needs gdb, which is not on the PATH: install it, as "
                                       "with `apt install gdb`"
                                     : NULL;
}

static watchdog_scene *scene_new(watchdog *owner) {
    watchdog_scene *self = g_new(watchdog_scene, 1);
    *self = (watchdog_scene){owner, .texts = g_string_chunk_new(4096), g_ptr_array_new()};
    return self;
}

watchdog_scene *watchdog_at_hang(watchdog *self, const watchdog_tree *tree) {
    watchdog_scene *scene = scene_new(self);
    scene->is_proved = watchdog_is_stuck(tree);
    g_autoptr(GArray) ids = task_processes(tree->pids, tree->count);
    jvm_dump *dump = jvm_dump_new();
    /* All dumps come first, since serving a JVM would resume the threads that we have stopped. */
    for (guint i = 0; i < ids->len; i++) {
        pid_t id = g_array_index(ids, pid_t, i), witness = task_living_thread(id);
        if (!witness)
            continue;
        g_autoptr(GError) refusal = NULL;
        bool is_dumped = jvm_dump_add(dump, id, tree, &refusal);
        scene_process *added = scene_add_process(scene, id, witness);
        added->is_dumped = is_dumped;
        added->why_no_dump = refusal ? scene_keep(scene, refusal->message) : NULL;
        if (is_dumped)
            scene->jvm_dump = dump;
    }
    if (!scene->jvm_dump)
        jvm_dump_free(dump);
    for (EACH_OF(scene_process, process, scene->processes)) {
        scene_add_threads(scene, process);
        scene_find_locks(process);
    }
    scene_sign_hang(scene);
    return scene;
}

watchdog_scene *watchdog_at_signal(watchdog *self, pid_t thread, int number) {
    watchdog_scene *scene = scene_new(self);
    task about;
    if (!task_read(thread, &about)) {
        scene->signature = signal_name(number);
        return scene;
    }
    scene_add_death(scene, scene_add_process(scene, about.process, thread), &about, number);
    scene->jvm_crash = jvm_crash_of_process(self->crash_logs, about.process);
    scene->signature =
        scene->jvm_crash ? jvm_crash_signature(scene->jvm_crash) : scene_sign_death(&scene->death);
    return scene;
}

watchdog_scene *watchdog_after_exit(watchdog *self, const char *output_path) {
    jvm_crash *crash = jvm_crash_in_output(self->crash_logs, output_path);
    if (!crash)
        return NULL;
    watchdog_scene *scene = scene_new(self);
    scene->jvm_crash = crash;
    scene->signature = jvm_crash_signature(crash);
    return scene;
}

const char *watchdog_signature(const watchdog_scene *scene) {
    return scene->signature;
}

bool watchdog_is_deadlock(const watchdog_scene *scene) {
    return scene->has_cycle;
}

void watchdog_collect(watchdog_scene *scene) {
    if (scene->jvm_crash) {
        jvm_crash_keep(scene->jvm_crash);
    } else if (scene->death.thread) {
        scene_add_threads(scene, scene->death.thread->process);
        scene_find_locks(scene->death.thread->process);
        scene_read_abort_message(scene);
    }
    if (scene->owner->gdb)
        scene_ask_gdb(scene);
    for (EACH_OF(scene_process, process, scene->processes)) {
        scene_name_locks(scene, process);
        scene_process_release(process);
    }
}

bool watchdog_save(watchdog_scene *scene, const char *stem, GError **error) {
    if (scene->jvm_crash) {
        g_autofree char *path = g_strconcat(stem, ".hs_err.log", NULL);
        return jvm_crash_save(scene->jvm_crash, path, error);
    }
    g_autofree char *path = g_strconcat(stem, ".threads.txt", NULL);
    return !scene->jvm_dump || jvm_dump_save(scene->jvm_dump, path, error);
}

static void free_process(scene_process *process) {
    scene_process_release(process);
    for (EACH_OF(scene_thread, thread, process->threads)) {
        g_array_unref(thread->frames);
        g_free(thread);
    }
    g_ptr_array_unref(process->threads);
    g_free(process);
}

void watchdog_scene_free(watchdog_scene *scene) {
    for (EACH_OF(scene_process, process, scene->processes))
        free_process(process);
    g_ptr_array_unref(scene->processes);
    g_clear_pointer(&scene->jvm_dump, jvm_dump_free);
    g_clear_pointer(&scene->jvm_crash, jvm_crash_free);
    g_string_chunk_free(scene->texts);
    g_strfreev(scene->answers);
    g_free(scene->signature);
    g_free(scene);
}
