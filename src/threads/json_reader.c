/*
 * A dump of 100,000 threads is 100 MB of JSON, and may be cut short. So this builds no tree: it
 * takes the tokens as they come, and knows each value by its own key and that of its container. No
 * token spans lines.
 */
#include "input/input.h"
#include "input/margin.h"
#include "threads/dialects.h"
#include "threads/fields.h"

#include <jansson.h>

/* clang-format off */
#define KEYS(X)                                                                                    \
    X(stack) X(tid) X(name) X(time) X(state) X(virtual) X(parkBlocker) X(object) X(owner)          \
    X(blockedOn) X(waitingOn) X(monitorsOwned) X(depth) X(locks) X(carrier) X(threads)             \
    X(threadDump) X(processId) X(runtimeVersion)                                                   \
    /* Actuator's */                                                                               \
    X(threadName) X(threadId) X(threadState) X(daemon) X(lockName) X(lockOwnerId) X(stackTrace)    \
    X(lockedMonitors) X(lockedSynchronizers) X(className) X(methodName) X(fileName) X(lineNumber)  \
    X(identityHashCode) X(lockedStackDepth)
/* clang-format on */

#define KEY_CONSTANT(word) KEY_##word,
typedef enum key {
    KEY_OTHER,
    KEYS(KEY_CONSTANT) KEY_COUNT
} key;

enum {
    DEEPEST = 32,
    KEY_REACH = 256 /* how far into a line a dump may start */
};

typedef struct level {
    key under; /* an array's elements are under the array's key */
    bool is_array;
} level;

struct json_reader {
    dump_builder *builder;
    bool is_after_brace; /* the latest line was only an opening one */
    level levels[DEEPEST];
    int depth;        /* 0 outside a dump */
    int thread_depth; /* that of the thread's object, or 0 */
    key key;
    bool expects_key;
    GHashTable *carriers; /* from a carrier's id to its virtual thread */
    struct {
        const char *type, *method, *file;
        uint64_t number, depth;
    } part; /* the frame or lock being read */
};

json_reader *json_reader_new(dump_builder *builder) {
    json_reader *self = g_new0(json_reader, 1);
    self->builder = builder;
    self->carriers = g_hash_table_new(NULL, NULL);
    return self;
}

void json_reader_free(json_reader *self) {
    g_hash_table_unref(self->carriers);
    g_free(self);
}

static key key_named(slice word) {
#define KEY_NAME(word) {#word, sizeof #word - 1},
    static const slice names[] = {{"", 0}, KEYS(KEY_NAME)};
    for (key each = 1; each < KEY_COUNT; each++) {
        if (slice_equal(word, names[each]))
            return each;
    }
    return KEY_OTHER;
}

/* `raw` is what stood between the quotes. */
static const char *text_of(const json_reader *self, slice raw) {
    json_auto_t *decoded =
        slice_contains(raw, "\\")
            ? json_loadb(raw.start - 1, raw.length + 2, JSON_DECODE_ANY | JSON_ALLOW_NUL, NULL)
            : NULL;
    return stack_store_text(self->builder->set->store,
                            json_is_string(decoded) ? slice_of(json_string_value(decoded)) : raw);
}

static uint64_t number_of(slice raw) {
    return fields_take_number(&raw, 10);
}

static void await(json_reader *self, wait_kind kind, slice lock) {
    dump_thread *thread = self->builder->thread;
    if (kind < thread->wait)
        return;
    thread->wait = kind;
    thread->awaited = fields_read_lock(self->builder->set->store, lock, NULL);
}

static void read_thread_member(json_reader *self, slice value) {
    dump_thread *thread = self->builder->thread;
    switch (self->key) {
    case KEY_tid:
    case KEY_threadId:
        thread->id = number_of(value);
        break;
    case KEY_name:
    case KEY_threadName:
        thread->name = text_of(self, value);
        break;
    case KEY_state:
    case KEY_threadState:
        thread->state = thread_state_named(value);
        break;
    case KEY_virtual:
        thread->is_virtual = slice_is(value, "true");
        break;
    case KEY_daemon:
        thread->is_daemon = slice_is(value, "true");
        break;
    case KEY_blockedOn:
        await(self, WAIT_MONITOR, value);
        break;
    case KEY_waitingOn:
    case KEY_lockName:
        await(self, WAIT_NOTIFY, value);
        break;
    case KEY_parkBlocker:
        await(self, WAIT_PARK, value);
        break;
    case KEY_lockOwnerId:
        thread->owner_id = number_of(value);
        break;
    case KEY_carrier:
        g_hash_table_insert(self->carriers, GSIZE_TO_POINTER(number_of(value)), thread);
        break;
    default:
        break;
    }
}

static void read_part_member(json_reader *self, key under, slice value) {
    key member = self->key;
    if (under == KEY_parkBlocker && member == KEY_object)
        await(self, WAIT_PARK, value);
    else if (under == KEY_parkBlocker && member == KEY_owner)
        self->builder->thread->owner_id = number_of(value);
    else if (member == KEY_depth || member == KEY_lockedStackDepth)
        self->part.depth = number_of(value);
    else if (member == KEY_identityHashCode || member == KEY_lineNumber)
        self->part.number = number_of(value);
    else if (member == KEY_className)
        self->part.type = text_of(self, value);
    else if (member == KEY_methodName)
        self->part.method = text_of(self, value);
    else if (member == KEY_fileName)
        self->part.file = text_of(self, value);
    if (member == KEY_lineNumber && slice_is(value, "-2"))
        self->part.file = "Native Method";
}

static int part_depth(const json_reader *self) {
    return (int)MIN(self->part.depth, G_MAXINT);
}

static void read_value(json_reader *self, slice value) {
    dump_builder *builder = self->builder;
    level in = self->levels[self->depth - 1];
    if (!builder->thread) {
        if (in.under == KEY_threadDump && self->key == KEY_processId)
            builder->dump->pid = number_of(value);
        else if (in.under == KEY_threadDump && self->key == KEY_time)
            dump_set_time(builder->set, builder->dump, value);
        else if (in.under == KEY_threadDump && self->key == KEY_runtimeVersion)
            builder->dump->vm = text_of(self, value);
    } else if (in.under == KEY_stack) {
        builder_add_frame(builder, value);
    } else if (in.under == KEY_locks) {
        lock_name lock = fields_read_lock(builder->set->store, value, NULL);
        if (lock_is_named(lock))
            dump_thread_hold(builder->thread, lock, part_depth(self));
    } else if (self->depth == self->thread_depth) {
        read_thread_member(self, value);
    } else if (self->depth <= self->thread_depth + 2) {
        read_part_member(self, in.under, value);
    }
}

static void end_part(json_reader *self, key under) {
    dump_builder *builder = self->builder;
    if (under == KEY_stackTrace && self->part.type && self->part.method) {
        g_autofree char *frame = g_strdup_printf(
            "%s.%s(%s:%" G_GUINT64_FORMAT ")", self->part.type, self->part.method,
            self->part.file ? self->part.file : "Unknown Source", self->part.number);
        builder_add_frame(builder, slice_of(frame));
    } else if (under == KEY_lockedMonitors || under == KEY_lockedSynchronizers) {
        dump_thread_hold(builder->thread, (lock_name){self->part.number, self->part.type},
                         under == KEY_lockedMonitors ? part_depth(self) : HELD_SYNCHRONIZER);
    }
    memset(&self->part, 0, sizeof self->part);
}

static void open_level(json_reader *self, bool is_array) {
    level outer = self->depth ? self->levels[self->depth - 1] : (level){KEY_OTHER, true};
    key under = outer.is_array ? outer.under : self->key;
    self->levels[self->depth++] = (level){under, is_array};
    self->expects_key = !is_array;
    self->builder->dump->lists_synchronizers |= under == KEY_lockedSynchronizers;
    if (under == KEY_threads && !is_array && !self->builder->thread) {
        builder_start_thread(self->builder, dump_thread_new());
        self->builder->thread->is_java = true;
        self->thread_depth = self->depth;
    }
}

static void end_dump(json_reader *self) {
    builder_end_thread(self->builder);
    for (EACH_THREAD(thread, self->builder->dump->threads)) {
        const dump_thread *carried =
            g_hash_table_lookup(self->carriers, GSIZE_TO_POINTER(thread->id));
        thread->carried_id = carried ? carried->id : 0;
    }
    self->builder->dump->is_cut = self->depth > 0;
    self->depth = 0;
}

static void close_level(json_reader *self) {
    if (self->builder->thread && self->depth == self->thread_depth)
        builder_end_thread(self->builder);
    else if (self->builder->thread && self->depth == self->thread_depth + 2 &&
             !self->levels[self->depth - 1].is_array)
        end_part(self, self->levels[self->depth - 1].under);
    if (--self->depth == 0)
        end_dump(self);
}

/* `rest` starts after the opening quote. */
static bool take_string(slice *rest, slice *raw) {
    const char *start = rest->start;
    while (slice_cut(rest, "\"", NULL)) {
        const char *escapes = rest->start - 1;
        while (escapes > start && escapes[-1] == '\\')
            escapes--;
        if ((rest->start - 1 - escapes) % 2 == 0) {
            *raw = slice_between(start, rest->start - 1);
            return true;
        }
    }
    return false;
}

static slice take_literal(slice *rest) {
    size_t length = 1;
    while (length < rest->length &&
           (g_ascii_isalnum(rest->start[length]) || rest->start[length] == '.'))
        length++;
    slice literal = {rest->start, length};
    *rest = slice_from(*rest, length);
    return literal;
}

/* False at what is not JSON. */
static bool take_token(json_reader *self, slice *rest) {
    char first = *rest->start;
    slice token;
    if (first == '-' || g_ascii_isalnum(first)) {
        token = take_literal(rest);
        if (!slice_is(token, "null"))
            read_value(self, token);
        return !self->expects_key && (!g_ascii_isalpha(first) || strchr("tfn", first));
    }
    *rest = slice_from(*rest, 1);
    if (first == '"') {
        if (!take_string(rest, &token))
            return false;
        if (self->expects_key)
            self->key = key_named(token);
        else
            read_value(self, token);
    } else if (first == ',' || first == ':') {
        self->expects_key = first == ',' && !self->levels[self->depth - 1].is_array;
    } else if ((first == '{' || first == '[') && self->depth < DEEPEST) {
        open_level(self, first == '[');
    } else if (first == '}' || first == ']') {
        close_level(self);
    } else {
        return false;
    }
    return true;
}

/* Starts a dump if the line is its first member, perhaps after the brace, which it takes. */
static bool start_dump(json_reader *self, slice *line) {
    slice_skip(line, INPUT_BYTE_ORDER_MARK);
    bool has_brace = slice_skip(line, "{");
    *line = slice_trim(*line);
    bool is_first = has_brace || self->is_after_brace;
    self->is_after_brace = has_brace && line->length == 0;
    bool is_actuators = is_first && slice_starts(*line, "\"threads\"");
    if (!is_actuators && !(is_first && slice_starts(*line, DUMP_JSON_KEY)))
        return false;
    builder_start_dump(self->builder, is_actuators ? DUMP_ACTUATOR : DUMP_FILE_JSON);
    self->builder->dump->is_cut = true;
    g_hash_table_remove_all(self->carriers);
    open_level(self, false);
    return true;
}

/* Thread.dump_to_file's first key starts a dump whatever stands before it, even within another. */
static void look_for_start(json_reader *self, slice *line) {
    slice rest = {line->start, MIN(line->length, KEY_REACH)}, margin;
    if (!slice_cut(&rest, DUMP_JSON_KEY, &margin) || !slice_starts(slice_trim(rest), ":"))
        return;
    if (self->depth)
        end_dump(self); /* it was cut */
    *line = slice_from(*line, margin.length);
    while (slice_ends(margin, " ") || slice_ends(margin, "\t") || slice_ends(margin, "{"))
        margin.length--;
    margin_set(self->builder->margin, margin);
    self->is_after_brace = true;
}

bool json_reader_add_line(json_reader *self, slice line) {
    if (self->depth == 0 && !self->is_after_brace && !slice_contains(line, "{"))
        return false;
    look_for_start(self, &line);
    line = slice_trim(line);
    if (line.length && self->depth == 0 && !start_dump(self, &line))
        return false;
    for (; line.length && (self->depth || start_dump(self, &line)); line = slice_trim(line)) {
        if (!take_token(self, &line)) {
            end_dump(self);
            return false;
        }
        if (self->builder->excess)
            break;
    }
    return true;
}
