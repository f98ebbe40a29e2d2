#include "agent/census.h"

#include "agent/failure.h"
#include "agent/hotspot.h"
#include "agent/ids.h"
#include "agent/pause.h"
#include "agent/scribe.h"
#include "agent/standing_roots.h"
#include "agent/vm_hash.h"

typedef struct census {
    paused pause;
    uint64_t *survivors;
    uint32_t count;
    inq_object_id listed[EMITTED_VALUES_LIMIT];
} census;

static void flush(census *taking) {
    lane_emit(taking->pause.lane,
              &(inq_event){.kind = INQ_SURVIVORS, .values = {taking->listed, taking->count}});
    taking->count = 0;
}

static void add_survivor(void *data, uint32_t id) {
    census *taking = data;
    if (id == 0)
        return;
    if (id >= FIRST_OWN_ID)
        mark_survivor(taking->survivors, id);
    taking->listed[taking->count++] = id;
    if (taking->count == COUNT_OF(taking->listed))
        flush(taking);
}

static jint JNICALL on_object(jlong class_tag, jlong size, jlong *tag, jint length, void *data) {
    census *taking = data;
    pause_take_hold(&taking->pause);
    int32_t hash = peek_hash(tag);
    if (hash == HASH_UNSEEN || hash == 0) /* From JDK 21 this walk is about to give it one. */
        *tag = 1;
    else
        add_survivor(taking, id_of_hash((uint32_t)hash));
    return 0;
}

static void add_the_rest(census *taking) {
    JNIEnv *env = taking->pause.env;
    tagged found = pause_tagged(&taking->pause, 1);
    /* Even those that the trace lacks: a thread may introduce one before the census ends. */
    for (jint i = 0; i < found.count; i++)
        add_survivor(taking, id_of_hash((uint32_t)vm_hash(env, found.objects[i])));
    tagged_free(&found);
    standing_roots_each(add_survivor, taking);
    /* A thread may have stamped an object just after we passed it. */
    for (const lane *each = lanes + 1; each < lanes + lanes_count(); each++) {
        if (each->next_id)
            add_survivor(taking, each->next_id - 1);
    }
    flush(taking);
}

/* Returns the share of ids that it freed. */
static double count(JNIEnv *env, lane *own, uint64_t collecting_since, uint64_t *took) {
    static census taking;
    taking.survivors = ids_new_survivors();
    if (!taking.survivors || !pause_begin(&taking.pause, env, own))
        return 1;
    taking.pause.started = collecting_since;
    pause_iterate_heap(&taking.pause, on_object, &taking);
    add_the_rest(&taking);
    gate_admit_stragglers(own);
    scribe_restart_ids();
    double freed = ids_restart(taking.survivors);
    *took = pause_end(&taking.pause, INQ_CENSUS);
    return freed;
}

uint64_t census_take(JNIEnv *env, lane *own) {
    uint64_t took = 0;
    /* Garbage counts as surviving, but there is seldom enough of it to be worth a collection. */
    if (count(env, own, now(), &took) >= 0.5)
        return took;
    uint64_t started = now();
    pause_collect_garbage();
    if (count(env, own, started, &took) < 0.25)
        fail("too many objects are alive to reuse their ids");
    return took;
}
