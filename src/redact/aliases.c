#include "redact/aliases.h"

#include "threads/groups.h"

enum {
    LONGEST_SERIAL = 3, /* digits. A longer number may be an account's, or a PIN */
    FIRST_STAND_IN = 10000
};

/* A # is a number, unless it follows a backslash. */
static const char known_threads[] =
    "|main|DestroyJavaVM|Reference Handler|Finalizer|Signal Dispatcher|Attach Listener"
    "|Service Thread|Notification Thread|Monitor Deflation Thread|Common-Cleaner|Cleaner-#"
    "|(C1 |C2 |JVMCI(-native)? )?CompilerThread#|Sweeper thread|Low Memory Detector|process reaper"
    "|Surrogate Locker Thread \\(Concurrent GC\\)|VM Thread|VM Periodic Task Thread"
    "|GC Thread\\##|GC task thread\\## \\(ParallelGC\\)|Concurrent Mark-Sweep GC Thread"
    "|Gang worker\\## \\((G1 )?Parallel (GC|CMS|Marking) Threads\\)|StringDedupThread|StrDedup"
    "|G1 (Main Marker|Service|Young RemSet Sampling|Main Concurrent Mark GC Thread)"
    "|G1 (Conc|Refine|Concurrent Refinement Thread)\\##|RuntimeWorker\\##"
    "|[ZX](Worker(Young|Old)?\\##|Driver(Major|Minor)?|Director|Stat|Uncommitter(\\##)?|Unmapper)"
    "|Shenandoah (GC Threads\\##|Control Thread)|Thread-#|Timer-#|pool-#-thread-#"
    "|ForkJoinPool(-#|\\.commonPool)-(worker-#|delayScheduler)|VirtualThread-un(parker|blocker)"
    "|(Read|Write)-(Poller|Updater)|MasterPoller|AWT-(EventQueue-#|Windows|XAWT|Shutdown)"
    "|Java2D Disposer|JavaFX Application Thread|SIG(TERM|INT|HUP) handler|Keep-Alive-Timer"
    "|JFR (Recorder Thread|Periodic Tasks)|RMI (Scheduler\\(#\\)|TCP Accept-#)"
    "|(https?|ajp)-(jsse-|openssl-)?(nio2?|apr|bio)-#-(exec-#|Acceptor|Poller)|Catalina-utility-#"
    "|(nio|epoll)EventLoopGroup-#-#|reactor-http-(nio|epoll)-#|boundedElastic-#|parallel-#"
    "|default task-#|HikariPool-# housekeeper|DefaultDispatcher-worker-#";

static const char *const usual_ports[] = {"8009", "8080", "8443", NULL};

redactor *redactor_new(FILE *out) {
    g_autoptr(GString) pattern = g_string_new(known_threads);
    g_string_replace(pattern, "\\#", "\\x23", 0);
    g_string_replace(pattern, "#", "[0-9]+", 0);
    g_string_append(g_string_prepend(pattern, "\\A("), ")\\z");
    redactor *self = g_new(redactor, 1);
    *self = (redactor){
        .out = out,
        .shapes = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_regex_unref),
        .texts = g_string_chunk_new(1 << 12),
        .known_threads = g_regex_new(pattern->str, G_REGEX_RAW, 0, NULL),
        .ordinals = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .counts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
    };
    return self;
}

void redactor_free(redactor *self) {
    g_regex_unref(self->known_threads);
    g_hash_table_unref(self->shapes);
    g_string_chunk_free(self->texts);
    g_hash_table_unref(self->ordinals);
    g_hash_table_unref(self->counts);
    g_free(self);
}

/* Counts from 1 the different names that come with this stem. */
static guint ordinal(redactor *self, const char *stem, const char *name) {
    g_autofree char *key = g_strconcat(stem, "\n", name, NULL);
    guint number = GPOINTER_TO_UINT(g_hash_table_lookup(self->ordinals, key));
    if (number)
        return number;
    number = GPOINTER_TO_UINT(g_hash_table_lookup(self->counts, stem)) + 1;
    g_hash_table_insert(self->counts, g_strdup(stem), GUINT_TO_POINTER(number));
    g_hash_table_insert(self->ordinals, g_steal_pointer(&key), GUINT_TO_POINTER(number));
    return number;
}

const char *alias_numbered(redactor *self, const char *stem, const char *name) {
    g_autofree char *made = g_strdup_printf("%s%u", stem, ordinal(self, stem, name));
    return g_string_chunk_insert_const(self->texts, made);
}

static const char *alias_lettered(redactor *self, const char *stem, const char *name) {
    g_autoptr(GString) made = g_string_new(NULL);
    for (guint number = ordinal(self, stem, name); number; number = (number - 1) / 26)
        g_string_prepend_c(made, (char)('A' + (number - 1) % 26));
    return g_string_chunk_insert_const(self->texts, g_string_prepend(made, stem)->str);
}

/* Anybody can call a thread Thread-4711. */
static const char *with_public_numbers(redactor *self, const char *name) {
    g_autoptr(GString) made = g_string_new(NULL);
    while (*name) {
        size_t length = MAX(strspn(name, "0123456789"), 1);
        g_autofree char *piece = g_strndup(name, length);
        if (length <= LONGEST_SERIAL || g_strv_contains(usual_ports, piece))
            g_string_append(made, piece);
        else
            g_string_append_printf(made, "%u", FIRST_STAND_IN + ordinal(self, "#", piece));
        name += length;
    }
    return g_string_chunk_insert_const(self->texts, made->str);
}

const char *alias_of_thread(redactor *self, const char *name) {
    if (g_regex_match(self->known_threads, name, 0, NULL))
        return with_public_numbers(self, name);
    g_autoptr(GString) pool = g_string_new(NULL);
    g_autoptr(GString) family = g_string_new(NULL);
    groups_mask_name(name, pool, family);
    const char *made = alias_lettered(self, "thread-", family->str);
    if (!g_string_equal(pool, family)) {
        g_autofree char *stem = g_strconcat(made, "-", NULL);
        made = alias_numbered(self, stem, pool->str);
    }
    g_autofree char *stem = g_strconcat(made, "-", NULL);
    return g_str_equal(pool->str, name) ? made : alias_numbered(self, stem, name);
}
