/* One line for a failure, made only of what stays the same from run to run. */
#include "crash/log.h"
#include "process/words.h"
#include "stress/watchdog/jvm.h"
#include "stress/watchdog/scene.h"

#include <signal.h>

enum {
    MOST_PLACES = 3
};

static const scene_frame *own_frame_from(const scene_thread *thread, const scene_frame *first) {
    for (EACH_ITEM(scene_frame, frame, thread->frames)) {
        if (frame >= first && frame->is_own)
            return frame;
    }
    return NULL;
}

const scene_frame *scene_site(const scene_thread *thread) {
    const scene_frame *first = (const scene_frame *)thread->frames->data;
    const scene_frame *own = own_frame_from(thread, first);
    return own ? own : thread->frames->len && first->library ? first : NULL;
}

char *scene_frame_place(const scene_frame *frame) {
    if (!frame)
        return g_strdup("unknown code");
    return frame->function && frame->file
               ? g_strdup_printf("%s (%s:%u)", frame->function, crash_base_name(frame->file),
                                 frame->line)
               : g_strdup(frame->text);
}

char *scene_list_places(GPtrArray *places) {
    g_ptr_array_sort(places, compare_words);
    for (guint i = places->len; i-- > 1;) {
        if (g_str_equal(places->pdata[i], places->pdata[i - 1]))
            g_ptr_array_remove_index(places, i);
    }
    GString *list = g_string_new(NULL);
    for (guint i = 0; i < MIN(places->len, MOST_PLACES); i++)
        g_string_append_printf(list, "%s%s",
                               !i                     ? ""
                               : i + 1 == places->len ? " and "
                                                      : ", ",
                               (const char *)places->pdata[i]);
    if (places->len > MOST_PLACES)
        g_string_append(list, " and elsewhere");
    return g_string_free(list, FALSE);
}

/* Where a running thread happens to be is chance. Where it started is not. */
static char *place_of_runner(const scene_thread *thread) {
    const scene_frame *outermost = NULL;
    for (EACH_ITEM(scene_frame, frame, thread->frames)) {
        if (frame->is_own)
            outermost = frame;
    }
    return g_strdup_printf("%s (running)", !outermost            ? thread->about.name
                                           : outermost->function ? outermost->function
                                           : outermost->library  ? outermost->library
                                                                 : thread->about.name);
}

static char *place_of_thread(const scene_thread *thread) {
    if (thread->about.wait == TASK_RUNNING)
        return place_of_runner(thread);
    const scene_frame *site = scene_site(thread);
    return site ? scene_frame_place(site) : g_strdup(thread->about.name);
}

int scene_suspicion(const scene_thread *thread) {
    const scene_frame *site = scene_site(thread);
    if (thread->is_in_cycle)
        return thread->lock == LOCK_THREAD ? 4 : 5;
    if (thread->lock == LOCK_THREAD || thread->about.wait == TASK_CHILD)
        return 0;
    if ((site && !site->is_own) || thread->about.wait == TASK_SIGNAL)
        return 1; /* such as a sanitizer's helper, or a shell */
    if (thread->holder && thread->holder->about.wait == TASK_RUNNING)
        return 1; /* that may be for a moment. If not, the holder tells more */
    return thread->lock == LOCK_MUTEX || thread->lock == LOCK_READ_WRITE ? 3 : 2;
}

static int greatest_suspicion(const watchdog_scene *self) {
    int greatest = 0;
    for (EACH_OF(scene_process, process, self->processes)) {
        for (EACH_OF(scene_thread, thread, process->threads))
            greatest = MAX(greatest, scene_suspicion(thread));
    }
    return greatest;
}

void scene_sign_hang(watchdog_scene *self) {
    g_autoptr(GPtrArray) places = g_ptr_array_new_with_free_func(g_free);
    int greatest = greatest_suspicion(self);
    for (EACH_OF(scene_process, process, self->processes)) {
        for (EACH_OF(scene_thread, thread, process->threads)) {
            self->has_cycle |= thread->is_in_cycle;
            if (scene_suspicion(thread) == greatest)
                g_ptr_array_add(places, place_of_thread(thread));
        }
    }
    g_autofree char *list = scene_list_places(places);
    self->signature = self->jvm_dump && !self->has_cycle
                          ? jvm_dump_signature(self->jvm_dump, &self->has_cycle)
                          : g_strconcat(self->has_cycle ? "deadlock" : "hang",
                                        places->len ? " in " : "", list, NULL);
}

/* The very frame that overflows is chance, even among those that call each other in turn. So this
 * is the first by name of those that recur. */
static const char *recurring_function(const scene_thread *thread) {
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    const char *first = NULL;
    for (EACH_ITEM(scene_frame, frame, thread->frames)) {
        if (!frame->is_own || !frame->function)
            continue;
        bool recurs = !g_hash_table_add(seen, (void *)frame->function) || frame->repeats > 1;
        if (recurs && (!first || strcmp(frame->function, first) < 0))
            first = frame->function;
    }
    return first;
}

char *scene_sign_death(const scene_death *death) {
    g_autofree char *name = signal_name(death->number);
    const scene_frame *site = scene_site(death->thread);
    if (death->is_from_outside || !site)
        return g_steal_pointer(&name);
    g_autofree char *place = scene_frame_place(site);
    if (death->has_overflowed) {
        const char *recurring = recurring_function(death->thread);
        return g_strdup_printf("%s from a stack overflow in %s", name,
                               recurring ? recurring : place);
    }
    /* One function often aborts on behalf of many. */
    const scene_frame *caller =
        death->number == SIGABRT ? own_frame_from(death->thread, site + 1) : NULL;
    g_autofree char *calling_place = caller ? scene_frame_place(caller) : NULL;
    return g_strconcat(name, " in ", place, caller ? " from " : NULL, calling_place, NULL);
}
