/* Runs the agent's lanes, ids and writer with no JVM, so that ThreadSanitizer can watch them. Its
 * threads do in C what the hooks do in Java, while the main one closes the gate as the agent's
 * does.
 *
 *     busy-lanes AGENT-OPTIONS THREADS OBJECTS-EACH */
#include "agent/classes.h"
#include "agent/control.h"
#include "agent/failure.h"
#include "agent/hotspot.h"
#include "agent/ids.h"
#include "agent/java.h"
#include "agent/options.h"
#include "agent/output.h"
#include "agent/scribe.h"

#include <stdlib.h>

enum {
    THE_CLASS = 1,
    MOST_THREADS = 64,
    SHARED_SLOTS = 16,
    OBJECTS_A_CLAIM = 5000,
};

/* What the agent would have learnt from the VM. */
jvmtiEnv *jvmti;
hotspot_facts hotspot = {.alignment = 8, .collector = "none"};
class_entry *classes =
    (class_entry[]){[THE_CLASS] = {"[Ljava/lang/Object;", .size = 16, .element_size = 4}};
field_entry *fields;

uint32_t classes_count(void) {
    return THE_CLASS;
}

static _Atomic uint32_t shared[SHARED_SLOTS], running, last_thread;
static unsigned long objects_each;

static void append(lane *own, record made) {
    *(record *)own->cursor = made;
    atomic_store_explicit(&own->cursor, own->cursor + sizeof made, memory_order_release);
}

static void reserve(lane *own) {
    while (own->cursor + sizeof(record) > own->limit) {
        if (!lane_refill(own, sizeof(record)))
            exit(EXIT_FAILURE);
    }
}

/* Returns the object's hash. */
static uint32_t allocate(lane *own) {
    for (;;) {
        reserve(own);
        own->is_busy = true;
        bool may_go_on = own->limit != java_lang_InquestLane_ASK;
        if (may_go_on && own->next_id != own->id_limit)
            break;
        own->is_busy = false;
        if (may_go_on)
            ids_take(own);
    }
    uint32_t hash =
        (own->next_id++ * java_lang_InquestIds_SCRAMBLE & (FIRST_OWN_ID - 1)) | FIRST_OWN_ID;
    append(own, (record){THE_CLASS, .kind = RECORD_KIND(ALLOC_ARRAY), .object = hash, .value = 1});
    own->is_busy = false;
    return hash;
}

/* Each object holds one that another thread may only just have made. */
static void *mutate(void *unused) {
    lane *own = lane_bind(++last_thread);
    for (unsigned long i = 0; i < objects_each; i++) {
        uint32_t made = allocate(own);
        uint32_t other = atomic_exchange(&shared[i % SHARED_SLOTS], made);
        reserve(own);
        append(own, (record){.kind = RECORD_KIND(STORE_ELEMENT), .object = made, .value = other});
        if (other && i % OBJECTS_A_CLAIM == 0) {
            ids_share(id_of_hash(other) >> ID_BLOCK_BITS);
            ids_claim(own, id_of_hash(other) >> ID_BLOCK_BITS);
        }
    }
    running--;
    return unused;
}

static void pause_everyone(lane *own) {
    gate_close();
    gate_settle();
    lane_emit(own, &(inq_event){.kind = INQ_ROOTS});
    ids_withdraw();
    gate_admit_stragglers(own);
    lane_emit(own, &(inq_event){.kind = INQ_ROOTS_END});
    gate_open();
    scribe_catch_up();
}

static jvmtiError JNICALL any_property(jvmtiEnv *env, const char *name, char **value) {
    (void)env, (void)name;
    *value = "none";
    return JVMTI_ERROR_NONE;
}

static bool start(const char *option_text) {
    static const struct jvmtiInterface_1_ functions = {.GetSystemProperty = any_property};
    static jvmtiEnv no_vm = &functions;
    jvmti = &no_vm;
    return options_read(option_text) && output_start() && sites_start() && lanes_start() &&
           ids_start(control_wake) && control_start() && scribe_start() && scribe_open(1, 0);
}

int main(int argc, char **argv) {
    unsigned long count = argc == 4 ? strtoul(argv[2], NULL, 10) : 0;
    if (count == 0 || count > MOST_THREADS || !start(argv[1]))
        return EXIT_FAILURE;
    objects_each = strtoul(argv[3], NULL, 10);
    lane *own = lane_bind(0);
    own->is_agent = true;
    lanes_set_recording(true);

    pthread_t threads[MOST_THREADS];
    running = count;
    for (unsigned long i = 0; i < count; i++)
        pthread_create(&threads[i], NULL, mutate, NULL);
    for (; running; sleep_for(MILLISECOND))
        pause_everyone(own);
    for (unsigned long i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
    scribe_close(NULL);
    return failure() ? EXIT_FAILURE : EXIT_SUCCESS;
}
