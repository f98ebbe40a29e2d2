#include "agent/conductor.h"

#include "agent/chores.h"
#include "agent/control.h"
#include "agent/failure.h"
#include "agent/options.h"
#include "agent/pause.h"
#include "agent/scribe.h"

#include <semaphore.h>

static const uint64_t tick_in_window = 10 * MILLISECOND;
static const uint64_t tick_between_windows = 100 * MILLISECOND;

static sem_t has_started, has_finished;
static atomic_bool is_running, must_finish;

static struct {
    uint32_t number;
    bool is_open;
    const char *path; /* the last one's, once it is closed */
    uint64_t closes_at, next_opens_at;
} window = {.path = ""};

static uint64_t after(uint64_t time, uint64_t nanos) {
    return nanos == NEVER ? NEVER : time + nanos;
}

static void open_window(bool is_at_start) {
    const char *path = chores_open_window(++window.number, is_at_start);
    window.is_open = path != NULL;
    window.path = path ? path : window.path;
    if (window.is_open && options.max_size != NEVER)
        scribe_note_snapshot_end();
}

static void open_window_for(uint64_t duration, bool is_at_start) {
    open_window(is_at_start);
    window.closes_at = after(now(), duration);
}

static void open_scheduled_window(bool is_at_start) {
    window.next_opens_at = after(now(), options.every);
    open_window_for(options.duration, is_at_start);
}

static void close_window(void) {
    chores_close_window();
    window.is_open = false;
}

static void follow_schedule(void) {
    if (window.is_open && now() >= window.closes_at) {
        close_window();
    } else if (window.is_open && scribe_is_full()) {
        close_window();
        open_window(false);
    } else if (!window.is_open && now() >= window.next_opens_at) {
        open_scheduled_window(false);
    }
}

static void answer(const control_request *request) {
    if (request->verb == CONTROL_OPEN && !window.is_open && !failure())
        open_window_for(request->duration, false);
    else if (request->verb == CONTROL_OPEN && request->duration != NEVER)
        window.closes_at = after(now(), request->duration);
    else if (request->verb == CONTROL_CLOSE && window.is_open)
        close_window();

    if (failure())
        control_reply(request, "error the recording has stopped:", failure());
    else if (request->verb == CONTROL_OPEN && !window.is_open)
        control_reply(request, "error", "the snapshot would take longer than max-pause");
    else
        control_reply(request, window.is_open ? "ok open" : "ok closed", window.path);
}

static void JNICALL run(jvmtiEnv *unused_jvmti, JNIEnv *env, void *unused) {
    lane *own = (lane *)(uintptr_t)java_call(env, JAVA_ACT_AS_AGENT).j;
    if (own && own != lanes)
        own->is_agent = true;
    else
        fail("the agent's thread could not start");
    chores_start(env, own);
    window.next_opens_at = after(now(), options.delay);
    if (options.delay == 0 && !failure())
        open_scheduled_window(true);
    sem_post(&has_started);

    while (!must_finish) {
        control_request request =
            control_wait(window.is_open ? tick_in_window : tick_between_windows);
        window.is_open &= !failure();
        if (request.verb != CONTROL_NOTHING)
            answer(&request);
        if (failure() || must_finish)
            continue;
        chores_keep_ids();
        follow_schedule();
        if (window.is_open)
            chores_in_window();
    }
    if (window.is_open && !failure())
        close_window();
    scribe_catch_up();
    sem_post(&has_finished);
}

/* In the system's group, so that the program's own counts of threads stay as they were. */
static jthread new_thread(JNIEnv *env) {
    jint count = 0;
    jthreadGroup *groups = NULL;
    if ((*jvmti)->GetTopThreadGroups(jvmti, &count, &groups) != JVMTI_ERROR_NONE)
        return NULL;
    jclass class = (*env)->FindClass(env, "java/lang/Thread");
    jmethodID constructor =
        (*env)->GetMethodID(env, class, "<init>", "(Ljava/lang/ThreadGroup;Ljava/lang/String;)V");
    jthread thread =
        (*env)->NewObject(env, class, constructor, groups[0], (*env)->NewStringUTF(env, "Inquest"));
    jvmti_free(groups);
    return java_threw(env) ? NULL : thread;
}

static void await(sem_t *signal) {
    while (sem_wait(signal) != 0) {
    }
}

void conductor_start(JNIEnv *env) {
    sem_init(&has_started, 0, 0);
    sem_init(&has_finished, 0, 0);
    is_running = succeeds(
        (*jvmti)->RunAgentThread(jvmti, new_thread(env), run, NULL, JVMTI_THREAD_NORM_PRIORITY),
        "start the agent's thread");
    if (is_running)
        await(&has_started);
}

void conductor_finish(void) {
    if (!atomic_exchange(&is_running, false))
        return;
    must_finish = true;
    control_wake();
    while (sem_trywait(&has_finished) != 0) {
        if (pause_abandon_collection()) {
            scribe_close(NULL);
            return;
        }
        sleep_for(MILLISECOND);
    }
}
