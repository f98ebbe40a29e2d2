/* The text dialects differ in their headers and little else, so one reader serves them all. */
#include "input/margin.h"
#include "threads/dialects.h"
#include "threads/fields.h"
#include "threads/reader.h"

enum {
    LONGEST_NAME = 1 << 14, /* of those that run over several lines */
    PREAMBLE_LINES = 3
};

struct text_reader {
    dump_builder *builder;
    thread_dump *dump; /* the latest, unless another reader has begun one since */
    bool has_ended;    /* it has listed all its threads */
    bool has_banner;
    GHashTable *seen;     /* its threads' ids: without a banner, a repeat starts the next dump */
    guint gap;            /* how many threads it had at the latest line that was none of ours */
    thread_dump preamble; /* what the latest lines say of a dump that may follow */
    unsigned preamble_age;
    GString *unended_name;
    GString *unescaped;
    jvm_deadlock deadlock;
    dump_thread *carrier; /* of the thread being read, if that is a mounted one */
    bool is_after_blank, is_in_synchronizers;
};

text_reader *text_reader_new(dump_builder *builder) {
    text_reader *self = g_new(text_reader, 1);
    *self = (text_reader){
        .builder = builder,
        .seen = g_hash_table_new(dump_number_hash, g_int64_equal),
        .unended_name = g_string_new(NULL),
        .unescaped = g_string_new(NULL),
    };
    return self;
}

void text_reader_free(text_reader *self) {
    g_hash_table_unref(self->seen);
    g_string_free(self->unended_name, TRUE);
    g_string_free(self->unescaped, TRUE);
    g_free(self);
}

static void start_dump(text_reader *self, dump_dialect dialect) {
    builder_start_dump(self->builder, dialect);
    thread_dump *dump = self->dump = self->builder->dump;
    dump->pid = self->preamble.pid;
    dump->time = self->preamble.time;
    dump->micros = self->preamble.micros;
    dump->vm = dialect == DUMP_FILE_TEXT ? self->preamble.vm : NULL;
    self->preamble = (thread_dump){0};
    self->has_ended = self->has_banner = false;
    self->gap = 0;
    self->deadlock = (jvm_deadlock){0};
    g_hash_table_remove_all(self->seen);
}

static uint64_t *identity_of(dump_thread *thread) {
    return thread->id ? &thread->id : thread->address ? &thread->address : NULL;
}

/* The threads since the gap are new ones that the next dump listed first. */
static void split_at_gap(text_reader *self) {
    GPtrArray *threads = self->dump->threads;
    guint gap = self->gap ? self->gap : threads->len;
    start_dump(self, self->dump->dialect);
    for (guint i = gap; i < threads->len; i++) {
        dump_thread *moved = g_steal_pointer(&threads->pdata[i]);
        g_ptr_array_add(self->dump->threads, moved);
        if (identity_of(moved))
            g_hash_table_add(self->seen, identity_of(moved));
    }
    g_ptr_array_set_size(threads, (int)gap);
}

static void add_thread(text_reader *self, dump_thread *thread, dump_dialect dialect) {
    thread_dump *dump = self->dump == self->builder->dump ? self->dump : NULL;
    uint64_t *identity = identity_of(thread);
    if (dump && dump->threads->len == 0 && dialect != DUMP_FILE_TEXT) {
        dump->dialect = dialect;
        dump->is_cut &= dialect == DUMP_HOTSPOT; /* the others have no last line to miss */
    } else if (!dump || self->has_ended || dialect != dump->dialect || self->preamble.vm) {
        start_dump(self, dialect);
    } else if (identity && !self->has_banner && g_hash_table_contains(self->seen, identity)) {
        split_at_gap(self);
    }
    if (identity && !self->has_banner)
        g_hash_table_add(self->seen, identity);
    builder_start_thread(self->builder, thread);
    /* Up to JDK 5 the VM's own threads end a dump. */
    if (!thread->is_java && thread->cpu_nanos < 0 && g_str_equal(thread->name, "VM Thread"))
        self->dump->is_cut = false;
    self->carrier = NULL;
    self->is_in_synchronizers = false;
    g_string_truncate(self->unended_name, 0);
}

static bool opens_name(slice line) {
    if (slice_skip(&line, "#") && (!fields_take_number(&line, 10) || !slice_skip(&line, " ")))
        return false;
    return slice_starts(line, "\"");
}

static void start_name(text_reader *self, slice line) {
    g_string_append_len(g_string_truncate(self->unended_name, 0), line.start, (gssize)line.length);
}

/* `begun` is NULL, or the thread that fewer lines of this header were taken for. */
static bool read_header(text_reader *self, slice line, dump_thread *begun) {
    if (!opens_name(line))
        return false;
    dump_thread *thread = begun ? begun : dump_thread_new();
    dump_dialect dialect;
    if (!fields_read_header(self->builder->set->store, line, thread, &dialect)) {
        dump_thread_free(begun ? NULL : thread);
        return false;
    }
    if (!begun)
        add_thread(self, thread, dialect);
    /* #7 "a" is a whole header on JDK 21, but also the first line of a name with a quote. */
    bool may_go_on = dialect == DUMP_FILE_TEXT && slice_ends(line, "\"");
    start_name(self, (slice){line.start, may_go_on ? line.length : 0});
    return true;
}

/* jstack -F has no names, and calls every thread that is not running BLOCKED. */
static bool read_forced_header(text_reader *self, slice line) {
    if (!slice_skip(&line, "Thread ") || !slice_contains(line, ": (state = "))
        return false;
    dump_thread *thread = dump_thread_new();
    thread->address = thread->os_id = fields_take_number(&line, 10);
    thread->is_java = true;
    add_thread(self, thread, DUMP_HOTSPOT);
    return true;
}

/* A header that is only a name, as Surefire writes them, shows itself by the state line after it.
 */
static void adopt_bare_name(text_reader *self) {
    slice name = {self->unended_name->str, self->unended_name->len};
    if (!slice_skip(&name, "\"") || !slice_cut(&name, "\"", &name))
        return;
    dump_thread *thread = dump_thread_new();
    thread->name = stack_store_text(self->builder->set->store, name);
    add_thread(self, thread, DUMP_THREAD_INFO);
}

/* A name may have newlines in it. Whatever its further lines look like, they are not frames.
 * Says whether this line ended the header. */
static bool continue_name(text_reader *self, slice line) {
    GString *name = self->unended_name;
    if (name->len == 0)
        return false;
    g_string_append_len(g_string_append_c(name, '\n'), line.start, (gssize)line.length);
    if (slice_contains(line, "\"") && !(opens_name(line) && *line.start == '#')) {
        g_autofree char *header = g_strdup(name->str);
        if (read_header(self, slice_trim(slice_of(header)), self->builder->thread))
            return true;
    }
    if (name->len > LONGEST_NAME)
        g_string_truncate(name, 0);
    return false;
}

static void mount(text_reader *self, slice id) {
    dump_thread *carrier = self->builder->thread;
    dump_thread *thread = dump_thread_new();
    thread->is_java = thread->is_virtual = thread->is_unlisted = true;
    slice_cut(&id, "#", NULL);
    thread->id = carrier->carried_id = fields_take_number(&id, 10);
    builder_start_thread(self->builder, thread);
    self->carrier = carrier;
}

static bool read_body(text_reader *self, slice line, bool is_indented) {
    dump_builder *builder = self->builder;
    dump_thread *thread = builder->thread;
    stack_store *store = builder->set->store;
    if (slice_skip(&line, "at "))
        return builder_add_frame(builder, line);
    if (slice_skip(&line, "- ")) {
        if (self->is_in_synchronizers)
            return fields_read_lock_line(store, line, HELD_SYNCHRONIZER,
                                         self->carrier ? self->carrier : thread);
        return fields_read_lock_line(store, line, builder_depth(builder), thread) ||
               builder_add_frame(builder, line);
    }
    if (self->dump->dialect == DUMP_FILE_TEXT && thread->state == THREAD_UNSTATED &&
        (is_indented || !self->is_after_blank) && slice_ends(line, ")"))
        return builder_add_frame(builder, line);
    if (slice_skip(&line, "java.lang.Thread.State: ")) {
        fields_read_state(store, line, thread);
    } else if (slice_starts(line, "Locked ownable synchronizers") ||
               slice_starts(line, "Locked synchronizers") ||
               slice_starts(line, "Number of locked synchronizers")) {
        self->is_in_synchronizers = self->dump->lists_synchronizers = true;
    } else if (slice_is(line, DUMP_OWNED_MARK)) {
        self->is_in_synchronizers = true;
    } else if (slice_skip(&line, "Carrying virtual thread #")) {
        thread->carried_id = fields_take_number(&line, 10);
    } else if (slice_skip(&line, "Mounted virtual thread ")) {
        mount(self, line);
    } else if (slice_starts(line, "owned by ")) {
        while (slice_cut(&line, "d=", NULL))
            thread->owner_id = fields_take_number(&line, 10);
    } else if (slice_starts(line, "waiting for ") &&
               slice_cut(&line, " to release lock on ", NULL)) {
        thread->wait = WAIT_MONITOR; /* from IntelliJ */
        thread->awaited = fields_read_lock(store, line, NULL);
    } else {
        return false;
    }
    return true;
}

/* The pid, the time and, for Thread.dump_to_file, the version: each on a line of its own. */
static void read_preamble(text_reader *self, slice line) {
    thread_dump *next = &self->preamble;
    /* The time comes before the banner, from which a margin is learnt. */
    slice end = slice_from(line, line.length - MIN(line.length, strlen("2025-11-12 23:09:05")));
    slice rest = line;
    uint64_t number = fields_take_number(&rest, 10);
    if (number && next->time && g_str_has_suffix(next->time, "Z") && !next->vm &&
        !slice_contains(line, " ") && !slice_contains(line, ":")) {
        next->vm = stack_store_text(self->builder->set->store, line);
    } else if (number && (rest.length == 0 || slice_is(rest, ":"))) {
        *next = (thread_dump){.pid = number};
    } else if (!dump_set_time(self->builder->set, next, line) &&
               !dump_set_time(self->builder->set, next, end)) {
        if (++self->preamble_age >= PREAMBLE_LINES)
            *next = (thread_dump){0};
        return;
    }
    self->preamble_age = 0;
}

/* The lines that open and close a dump. */
static bool read_bounds(text_reader *self, slice line) {
    slice margin;
    if (slice_cut(&line, DUMP_BANNER, &margin)) {
        margin_set(self->builder->margin, margin);
        start_dump(self, DUMP_HOTSPOT);
        line.length -= slice_ends(line, ":");
        if (slice_starts(slice_trim(line), "[")) /* HP-UX puts the time here */
            slice_cut(&line, "]", NULL);
        self->dump->vm = stack_store_text(self->builder->set->store, slice_trim(line));
        self->has_banner = self->dump->is_cut = true;
    } else if (self->dump && slice_starts(line, "JNI global ref")) {
        self->has_ended = true;
        self->dump->is_cut = false;
    } else if (self->dump && slice_is(line, DUMP_CUT_MARK)) {
        self->has_ended = self->dump->is_cut = true;
    } else if (slice_is(line, "Deadlock Detection:")) { /* jhsdb has it before the threads */
        start_dump(self, DUMP_HOTSPOT);
    } else if (self->dump && slice_starts(line, "Found one Java-level deadlock")) {
        self->has_ended = self->dump->threads->len > 0;
        self->dump->reported_deadlocks++;
    } else {
        return false;
    }
    builder_end_thread(self->builder);
    g_string_truncate(self->unended_name, 0);
    return true;
}

/* A dump with no banner shows its margin before a header. */
static bool read_header_after_margin(text_reader *self, slice line) {
    const char *space = slice_find(line, " \"");
    if (!space)
        return false;
    const char *id = memrchr(line.start, '#', (size_t)(space - line.start));
    const char *start = id && opens_name(slice_between(id, slice_end(line))) ? id : space + 1;
    if (!read_header(self, slice_between(start, slice_end(line)), NULL))
        return false;
    if (!self->has_banner)
        margin_set(self->builder->margin, slice_between(line.start, start));
    return true;
}

static void read_other(text_reader *self, slice line, bool is_indented) {
    if (!is_indented && read_header_after_margin(self, line))
        return;
    if (self->is_after_blank && !is_indented && self->builder->thread) {
        builder_end_thread(self->builder);
        g_string_truncate(self->unended_name, 0);
    }
    if (self->dump && !self->builder->thread)
        self->gap = self->dump->threads->len;
    read_preamble(self, line);
}

static void read_line(text_reader *self, slice whole, slice line) {
    bool is_indented = line.start != whole.start;
    if (self->dump == self->builder->dump && self->has_ended)
        jvm_deadlock_add_line(&self->deadlock, self->builder, line);
    if (self->unended_name->len && slice_starts(line, "java.lang.Thread.State: "))
        adopt_bare_name(self);
    if (self->builder->thread && self->dump == self->builder->dump &&
        read_body(self, line, is_indented)) {
        g_string_truncate(self->unended_name, 0);
    } else if (read_header(self, line, NULL) || continue_name(self, whole) ||
               read_bounds(self, line) || read_forced_header(self, line)) {
        return;
    } else if (opens_name(line)) {
        builder_end_thread(self->builder);
        start_name(self, line);
    } else {
        read_other(self, line, is_indented);
    }
}

/* Bug trackers and CI servers hand out dumps with HTML's escapes left in. */
static slice unescape(slice line, GString *plain) {
    g_string_truncate(plain, 0);
    for (slice before; slice_cut(&line, "&", &before);) {
        g_string_append_len(plain, before.start, (gssize)before.length);
        g_string_append_c(plain, slice_skip(&line, "lt;")     ? '<'
                                 : slice_skip(&line, "gt;")   ? '>'
                                 : slice_skip(&line, "quot;") ? '"'
                                                              : '&');
    }
    g_string_append_len(plain, line.start, (gssize)line.length);
    return (slice){plain->str, plain->len};
}

void text_reader_add_line(text_reader *self, slice line) {
    if (slice_contains(line, "&"))
        line = unescape(line, self->unescaped);
    slice trimmed = slice_trim(line);
    if (trimmed.length)
        read_line(self, line, trimmed);
    else
        continue_name(self, line);
    self->is_after_blank = trimmed.length == 0;
}
