/*
 * Finds each object's last mention, in memory that follows the live heap and not the trace.
 *
 * The forward pass cuts the trace into epochs of a fixed number of new objects. Most objects are
 * last named within their own epoch, and soon, so that a 16-bit span says when. Any other mention
 * is *late*, and goes to a map that is emptied into the file whenever it has grown large.
 *
 *     epoch        0           1           2
 *     ids        [ a b c ]   [ d e f ]   [ g h i ]
 *     spans      [ 2 0 5 ]   [ 1 3 0 ]   [ 4 1 0 ]
 *     late                     b@170       b@260 e@275
 *     overrides    b@260       e@275
 *
 * The backward pass reads only ids and late mentions. It carries each object's latest one down to
 * the epoch of its birth, and leaves it there as an override. All that it carries past a point was
 * born before that point and is named after it, and so is alive there.
 */
#include "heap/future.h"

#include "heap/feed.h"
#include "heap/id_map.h"
#include "heap/mentions.h"
#include "heap/spill.h"

enum {
    EPOCH_OBJECTS = 1 << 15,
    WINDOW_SIZE = 1 << 16,
    LATE_LIMIT = 1 << 17,
    AHEAD = 32,
};

typedef struct epoch {
    spilled runs, spans, late, overrides;
} epoch;

typedef struct id_run {
    inq_object_id first;
    uint64_t count;
} id_run;

typedef struct override {
    uint64_t index;
    union {
        inq_object_id id; /* until the other has been looked up */
        uint64_t last_mention;
    };
} override;

struct future {
    spill *file;
    GArray *epochs;
    id_map mirrors;         /* class ids */
    GArray *last_instances; /* event numbers, by class id */
    timeline line;
};

typedef struct newcomer {
    inq_object_id id;
    uint64_t born, last_mention;
} newcomer;

typedef struct scanner {
    future *known;
    uint64_t now, allocated;
    id_map late;
    id_entry pending[AHEAD];
    size_t late_count, count;
    newcomer newcomers[EPOCH_OBJECTS];
    uint16_t window[WINDOW_SIZE]; /* a guess at a newcomer's index, by the low bits of its id */
    id_run runs[EPOCH_OBJECTS];
    uint16_t spans[EPOCH_OBJECTS];
} scanner;

static inline void keep_latest(id_map *mentions, id_entry mention) {
    uint64_t *latest = id_map_place(mentions, mention.id);
    *latest = MAX(*latest, mention.value);
}

/* Each waits in a ring while its place in the map is fetched. */
static inline void add_late(scanner *self, inq_object_id id, uint64_t number) {
    id_map_prefetch(&self->late, id);
    id_entry *oldest = &self->pending[self->late_count++ % AHEAD];
    if (oldest->id)
        keep_latest(&self->late, *oldest);
    *oldest = (id_entry){id, number};
}

static void end_epoch(scanner *self, bool is_last) {
    size_t run_count = 0;
    for (size_t i = 0; i < self->count; i++) {
        newcomer *each = &self->newcomers[i];
        uint64_t span = each->last_mention - each->born;
        self->spans[i] = (uint16_t)span;
        if (span > UINT16_MAX)
            add_late(self, each->id, each->last_mention);
        id_run *run = run_count ? &self->runs[run_count - 1] : NULL;
        if (run && each->id == run->first + run->count)
            run->count++;
        else
            self->runs[run_count++] = (id_run){each->id, 1};
        each->id = 0;
    }
    for (int i = 0; i < AHEAD; i++)
        add_late(self, 0, 0); /* empties the ring */
    spill *file = self->known->file;
    epoch ended = {.runs = spill_write(file, self->runs, run_count * sizeof *self->runs),
                   .spans = spill_write(file, self->spans, self->count * sizeof *self->spans)};
    if (is_last || self->late.count >= LATE_LIMIT) {
        g_autoptr(GArray) late = id_map_drain(&self->late);
        ended.late = spill_write(file, late->data, late->len * sizeof(id_entry));
    }
    g_array_append_val(self->known->epochs, ended);
    self->count = 0;
}

static inline void mention(void *data, inq_object_id id) {
    scanner *self = data;
    newcomer *guess = &self->newcomers[self->window[id % WINDOW_SIZE]];
    if (id == 0)
        return;
    if (guess->id == id)
        guess->last_mention = self->now;
    else
        add_late(self, id, self->now);
}

static inline void introduce(scanner *self, const inq_event *event) {
    if (G_UNLIKELY(self->count == EPOCH_OBJECTS))
        end_epoch(self, false);
    self->window[event->object % WINDOW_SIZE] = (uint16_t)self->count;
    self->newcomers[self->count++] = (newcomer){event->object, self->now, self->now};
    self->allocated += event->kind == INQ_FOUND ? 0 : event->size;
    GArray *last_instances = self->known->last_instances;
    if (G_UNLIKELY(event->class_id >= last_instances->len))
        g_array_set_size(last_instances, event->class_id + 1);
    g_array_index(last_instances, uint64_t, event->class_id) = self->now;
}

static void scan_forward(future *known, inq_trace *trace) {
    g_autofree scanner *self = g_new0(scanner, 1);
    self->known = known;
    id_map_init(&self->late);
    uint64_t nanos = 0, events = 0;
    feed source;
    feed_start(&source, trace, (feed_plan){0});
    for (const inq_event *event; (event = feed_next(&source));) {
        self->now = events++;
        if (G_UNLIKELY(timeline_wants(&known->line, self->now)))
            timeline_add(&known->line, (timeline_tick){nanos, self->allocated});
        nanos = MAX(nanos, event->nanos);
        if (introduces_object(event))
            introduce(self, event);
        else
            each_mention(event, mention, self);
        if (G_UNLIKELY(event->kind == INQ_CLASS_LOAD) && event->object)
            *id_map_place(&known->mirrors, event->object) = event->class_id;
    }
    feed_stop(&source);
    timeline_end(&known->line, events, (timeline_tick){nanos, self->allocated});
    end_epoch(self, true);
    id_map_clear(&self->late);
}

/* Late mentions on their way back to their objects' births. */
typedef struct cargo {
    id_map latest;
    id_map words; /* a bit for each id, 64 to an entry: most objects are not among them */
} cargo;

static inq_object_id word_of(inq_object_id id) {
    return id / 64 + 1;
}

static void load(cargo *carried, const id_entry *late, size_t count) {
    /* First, or entries in the order of their hashes pile up. */
    while (carried->latest.count + count > carried->latest.mask / 2)
        id_map_grow(&carried->latest);
    for (size_t i = 0; i < count; i++) {
        if (i + AHEAD < count) {
            id_map_prefetch(&carried->latest, late[i + AHEAD].id);
            id_map_prefetch(&carried->words, word_of(late[i + AHEAD].id));
        }
        keep_latest(&carried->latest, late[i]);
        *id_map_place(&carried->words, word_of(late[i].id)) |= UINT64_C(1) << late[i].id % 64;
    }
}

/* Takes the bits of `count` ids that share a word, and returns them with the first one's lowest. */
static uint64_t take_bits(id_map *words, inq_object_id first, uint64_t count) {
    id_entry *word = id_map_find(words, word_of(first));
    uint64_t bits = word->value >> first % 64 & UINT64_MAX >> (64 - count);
    word->value ^= bits << first % 64;
    if (bits && !word->value)
        id_map_take(words, word->id);
    return bits;
}

static void unload(cargo *carried, const GArray *runs, GArray *overrides) {
    g_array_set_size(overrides, 0);
    uint64_t index = 0;
    for (guint i = 0; i < runs->len; i++) {
        for (id_run run = g_array_index(runs, id_run, i); run.count;) {
            uint64_t count = MIN(run.count, 64 - run.first % 64);
            for (uint64_t bits = take_bits(&carried->words, run.first, count); bits;
                 bits &= bits - 1) {
                int place = __builtin_ctzll(bits);
                id_map_prefetch(&carried->latest, run.first + place);
                g_array_append_vals(overrides, &(override){index + place, {run.first + place}}, 1);
            }
            index += count;
            run = (id_run){run.first + count, run.count - count};
        }
    }
    for (guint i = 0; i < overrides->len; i++) {
        override *each = &g_array_index(overrides, override, i);
        each->last_mention = id_map_take(&carried->latest, each->id);
    }
}

static void scan_backward(future *known) {
    g_autoptr(GArray) late = g_array_new(FALSE, FALSE, sizeof(id_entry));
    g_autoptr(GArray) runs = g_array_new(FALSE, FALSE, sizeof(id_run));
    g_autoptr(GArray) overrides = g_array_new(FALSE, FALSE, sizeof(override));
    cargo carried;
    id_map_init(&carried.latest);
    id_map_init(&carried.words);
    for (guint e = known->epochs->len; e-- > 0;) {
        epoch *each = &g_array_index(known->epochs, epoch, e);
        spill_read(known->file, each->late, late);
        load(&carried, (const id_entry *)late->data, late->len);
        spill_read(known->file, each->runs, runs);
        unload(&carried, runs, overrides);
        each->overrides =
            spill_write(known->file, overrides->data, overrides->len * sizeof(override));
    }
    id_map_clear(&carried.latest);
    id_map_clear(&carried.words);
}

future *future_scan(inq_trace *trace, GError **error) {
    g_autoptr(future) known = g_new0(future, 1);
    known->file = spill_new();
    known->epochs = g_array_new(FALSE, FALSE, sizeof(epoch));
    known->last_instances = g_array_new(FALSE, TRUE, sizeof(uint64_t));
    id_map_init(&known->mirrors);
    if (!spill_is_sound(known->file, error))
        return NULL;
    scan_forward(known, trace);
    scan_backward(known);
    inq_trace_rewind(trace);
    return spill_is_sound(known->file, error) ? g_steal_pointer(&known) : NULL;
}

void future_free(future *known) {
    spill_free(known->file);
    g_array_unref(known->epochs);
    g_array_unref(known->last_instances);
    id_map_clear(&known->mirrors);
    g_free(known);
}

const timeline *future_timeline(const future *known) {
    return &known->line;
}

inq_class_id future_mirrored_class(const future *known, inq_object_id mirror) {
    return (inq_class_id)id_map_find(&known->mirrors, mirror)->value;
}

uint64_t future_last_instance(const future *known, inq_class_id class_id) {
    const GArray *numbers = known->last_instances;
    return class_id < numbers->len ? g_array_index(numbers, uint64_t, class_id) : 0;
}

void future_cursor_init(future_cursor *cursor, const future *known) {
    *cursor = (future_cursor){known, .spans = g_array_new(FALSE, FALSE, sizeof(uint16_t)),
                              .overrides = g_array_new(FALSE, FALSE, sizeof(override))};
}

future_cursor future_cursor_copy(const future_cursor *cursor) {
    future_cursor copy = *cursor;
    copy.spans = g_array_copy(cursor->spans);
    copy.overrides = g_array_copy(cursor->overrides);
    return copy;
}

void future_cursor_clear(future_cursor *cursor) {
    g_array_unref(cursor->spans);
    g_array_unref(cursor->overrides);
}

uint64_t future_last_mention(future_cursor *cursor, uint64_t born) {
    while (G_UNLIKELY(cursor->index == cursor->spans->len)) {
        const future *known = cursor->known;
        if (cursor->epoch == known->epochs->len)
            return born; /* after a seek, by an index that disagrees with its trace */
        const epoch *next = &g_array_index(known->epochs, epoch, cursor->epoch++);
        spill_read(known->file, next->spans, cursor->spans);
        spill_read(known->file, next->overrides, cursor->overrides);
        cursor->index = cursor->override = 0;
    }
    guint index = cursor->index++;
    uint64_t last = born + g_array_index(cursor->spans, uint16_t, index);
    if (cursor->override == cursor->overrides->len)
        return last;
    const override *late = &g_array_index(cursor->overrides, override, cursor->override);
    if (late->index != index)
        return last;
    cursor->override++;
    return MAX(last, late->last_mention);
}
