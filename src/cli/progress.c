#include "cli/progress.h"

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>
#include <unistd.h>

enum {
    QUIET_MICROS = G_USEC_PER_SEC,
    REDRAW_MICROS = G_USEC_PER_SEC / 5
};

static struct {
    const char *activity;
    double (*fraction_done)(const void *work);
    const void *work;
    gint64 quiet_until;
    GAsyncQueue *stop;
    GThread *thread;
} meter;

static void *draw_until_stopped(G_GNUC_UNUSED void *unused) {
    bool drawn = false;
    bool is_again = false; /* an analysis may need several passes */
    double last = 0;
    gint64 quiet = MAX(meter.quiet_until - g_get_monotonic_time(), 0);
    while (!g_async_queue_timeout_pop(meter.stop, drawn ? REDRAW_MICROS : quiet)) {
        double done = meter.fraction_done(meter.work);
        is_again |= done < last;
        last = done;
        fprintf(stderr, "\r%s%s", meter.activity, is_again ? " again" : "");
        if (done > 0) /* a pipe cannot say */
            fprintf(stderr, ": %.0f%%", 100 * done);
        fputs("\033[K", stderr);
        drawn = true;
    }
    if (drawn)
        fputs("\r\033[K", stderr);
    return NULL;
}

void progress_start(const char *activity, double (*fraction_done)(const void *work),
                    const void *work) {
    if (!meter.thread) /* or many short activities in a row would never show */
        meter.quiet_until = g_get_monotonic_time() + QUIET_MICROS;
    progress_stop();
    if (!isatty(STDERR_FILENO))
        return;
    meter.activity = activity;
    meter.fraction_done = fraction_done;
    meter.work = work;
    meter.stop = g_async_queue_new();
    meter.thread = g_thread_new("progress", draw_until_stopped, NULL);
}

void progress_stop(void) {
    if (!meter.thread)
        return;
    g_async_queue_push(meter.stop, &meter);
    g_thread_join(g_steal_pointer(&meter.thread));
    g_async_queue_unref(meter.stop);
}
