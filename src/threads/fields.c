#include "threads/fields.h"

uint64_t fields_take_number(slice *rest, unsigned base) {
    base = slice_skip(rest, "0x") ? 16 : base;
    uint64_t number = 0;
    for (; rest->length; *rest = slice_from(*rest, 1)) {
        unsigned digit = (unsigned)g_ascii_xdigit_value(*rest->start);
        if (digit >= base)
            break;
        number = number * base + digit;
    }
    return number;
}

static slice take_word(slice *rest) {
    while (slice_skip(rest, " "))
        continue;
    slice word = *rest;
    if (!slice_cut(rest, " ", &word))
        *rest = slice_from(*rest, rest->length);
    return word;
}

/* 12.34ms, or 12,34ms in some locales. */
static int64_t read_nanos(slice text) {
    double value = (double)fields_take_number(&text, 10);
    if (slice_skip(&text, ".") || slice_skip(&text, ",")) {
        for (double unit = 1; text.length && g_ascii_isdigit(*text.start);
             text = slice_from(text, 1))
            value += (*text.start - '0') * (unit /= 10);
    }
    value *= slice_is(text, "ms") ? 1e6 : slice_is(text, "s") ? 1e9 : -1;
    return value >= 0 && value < 1e18 && text.length ? (int64_t)(value + 0.5) : -1;
}

static uint64_t read_owner(slice text) {
    static const char *const marks[] = {" Id=", " id=", " t@", "owner #"};
    uint64_t id = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(marks) && !id && text.length; i++) {
        for (slice rest = text; slice_cut(&rest, marks[i], NULL);)
            id = fields_take_number(&rest, 10);
    }
    return id;
}

lock_name fields_read_lock(stack_store *store, slice text, uint64_t *owner_id) {
    text = slice_trim(text);
    slice name;
    if (!slice_skip(&text, "<"))
        name = take_word(&text);
    else if (!slice_cut(&text, ">", &name))
        return (lock_name){0};
    slice type = {name.start, 0};
    if (!slice_cut(&name, "@", &type) && (slice_skip(&text, " (a ") || slice_skip(&text, ", (a ")))
        slice_cut(&text, ")", &type);
    lock_name lock = {fields_take_number(&name, 16), NULL};
    if (!lock.number || (name.length && *name.start != ','))
        return (lock_name){0};
    lock.type = type.length ? stack_store_text(store, type) : NULL;
    uint64_t owner = owner_id ? read_owner(text) : 0;
    if (owner)
        *owner_id = owner;
    return lock;
}

static void await(stack_store *store, slice text, wait_kind kind, dump_thread *thread) {
    if (kind < thread->wait)
        return; /* a thread that needs a monitor may still have its park blocker */
    lock_name lock = fields_read_lock(store, text, &thread->owner_id);
    if (lock_is_named(lock) || kind > thread->wait)
        thread->awaited = lock;
    thread->wait = kind;
}

bool fields_read_lock_line(stack_store *store, slice text, int depth, dump_thread *thread) {
    static const struct {
        const char *words;
        wait_kind kind;
    } verbs[] = {
        {"parking to wait for ", WAIT_PARK}, {"waiting to lock ", WAIT_MONITOR},
        {"blocked on ", WAIT_MONITOR},       {"waiting to re-lock in wait() ", WAIT_MONITOR},
        {"waiting on ", WAIT_NOTIFY},
    };
    text = slice_trim(text);
    if (slice_skip(&text, "waiting on the Class initialization monitor for ")) {
        thread->wait = WAIT_CLASS;
        thread->awaited = (lock_name){0, stack_store_text(store, text)};
        return true;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(verbs); i++) {
        if (slice_skip(&text, verbs[i].words)) {
            await(store, text, verbs[i].kind, thread);
            return true;
        }
    }
    if (!slice_skip(&text, "locked ") && depth != HELD_SYNCHRONIZER)
        return slice_starts(text, "eliminated ") || slice_starts(text, "lock is eliminated");
    lock_name lock = fields_read_lock(store, text, NULL);
    if (lock_is_named(lock))
        dump_thread_hold(thread, lock, depth);
    return true;
}

void fields_read_state(stack_store *store, slice text, dump_thread *thread) {
    thread->state = thread_state_named(take_word(&text));
    thread->is_java = true;
    if (thread->wait == WAIT_CLASS && thread->state != THREAD_RUNNABLE)
        thread->wait = WAIT_NONE; /* see read_status() */
    if (slice_skip(&text, "on ")) {
        slice_skip(&text, "lock=");
        await(store, text, thread->state == THREAD_BLOCKED ? WAIT_MONITOR : WAIT_NOTIFY, thread);
    }
}

/* The system's view, which is all that 1.4 has. A thread that is in Object.wait() by this account,
 * yet RUNNABLE, waits for a class: older JDKs say no more of that. */
static void read_status(slice text, dump_thread *thread) {
    text = slice_trim(text);
    if (slice_starts(text, "in Object.wait()"))
        thread->wait = WAIT_CLASS;
    thread->state = thread->wait == WAIT_CLASS                        ? THREAD_WAITING
                    : slice_starts(text, "waiting for monitor entry") ? THREAD_BLOCKED
                                                                      : THREAD_UNSTATED;
}

/* What follows the name. `dialect` is set only by what is proof of a header. */
static bool read_attributes(stack_store *store, slice rest, dump_thread *thread,
                            dump_dialect *dialect) {
    bool is_header = false;
    dump_dialect by_id = DUMP_HOTSPOT;
    while (rest.length) {
        slice from_word = rest;
        slice word = take_word(&rest);
        if (slice_skip(&word, "#")) {
            thread->id = fields_take_number(&word, 10);
            thread->is_java = true;
        } else if (slice_is(word, "daemon")) {
            thread->is_daemon = true;
        } else if (slice_is(word, "virtual")) {
            thread->is_virtual = true;
        } else if (slice_skip(&word, "cpu=")) {
            thread->cpu_nanos = read_nanos(word);
        } else if (slice_skip(&word, "elapsed=")) {
            thread->age_nanos = read_nanos(word);
        } else if (slice_skip(&word, "tid=")) {
            thread->address = fields_take_number(&word, 10);
            is_header = true;
        } else if (slice_skip(&word, "nid=")) {
            thread->os_id = fields_take_number(&word, 10);
            read_status(rest, thread);
            is_header = true;
            break;
        } else if (slice_starts(word, "Id=") || slice_starts(word, "id=") ||
                   slice_starts(word, "t@")) {
            by_id = *word.start == 'I'   ? DUMP_THREAD_INFO
                    : *word.start == 'i' ? DUMP_JCONSOLE
                                         : DUMP_VISUALVM;
            word = slice_from(word, by_id == DUMP_VISUALVM ? 2 : 3);
            thread->id = fields_take_number(&word, 10);
            thread->is_java = true;
            is_header |= by_id == DUMP_VISUALVM;
        } else if (by_id != DUMP_HOTSPOT &&
                   (slice_skip(&word, "state="), thread_state_named(word))) {
            fields_read_state(store, slice_between(word.start, slice_end(from_word)), thread);
            is_header = true;
            break;
        }
    }
    *dialect = by_id;
    return is_header;
}

/* A name may hold anything, quotes too, but what follows it has none until it names an owner. */
static const char *find_end_of_name(slice text) {
    const char *owner = slice_find(text, " owned by \"");
    const char *quote = owner ? memrchr(text.start, '"', (size_t)(owner - text.start)) : NULL;
    return quote && slice_contains(slice_between(quote, owner), "d=")
               ? quote
               : memrchr(text.start, '"', text.length);
}

bool fields_read_header(stack_store *store, slice line, dump_thread *thread,
                        dump_dialect *dialect) {
    dump_thread read = *thread;
    bool id_is_first = slice_skip(&line, "#");
    if (id_is_first && (!(read.id = fields_take_number(&line, 10)) || !slice_skip(&line, " ")))
        return false;
    const char *end = slice_skip(&line, "\"") ? find_end_of_name(line) : NULL;
    if (!end)
        return false;
    slice rest = slice_between(end + 1, slice_end(line));
    if (id_is_first) {
        read.is_java = true;
        read.is_virtual = slice_skip(&rest, " virtual");
        slice state = take_word(&rest);
        read.state = thread_state_named(state);
        if (state.length && !read.state)
            return false;
        *dialect = DUMP_FILE_TEXT;
    } else if (!slice_starts(rest, " ") || !read_attributes(store, rest, &read, dialect)) {
        return false;
    }
    read.name = stack_store_text(store, slice_between(line.start, end));
    *thread = read;
    return true;
}
