#include "redact/aliases.h"

#include "threads/groups.h"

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

redactor *redactor_new(FILE *out) {
    g_autoptr(GString) pattern = g_string_new(known_threads);
    g_string_replace(pattern, "\\#", "\\x23", 0);
    g_string_replace(pattern, "#", "[0-9]{1,9}", 0);
    g_string_append(g_string_prepend(pattern, "\\A("), ")\\z");
    redactor *self = g_new(redactor, 1);
    *self = (redactor){
        .out = out,
        .shapes = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_regex_unref),
        .texts = g_string_chunk_new(1 << 12),
        .known_threads = g_regex_new(pattern->str, G_REGEX_RAW, 0, NULL),
        .aliases = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
        .counts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
    };
    return self;
}

void redactor_free(redactor *self) {
    g_regex_unref(self->known_threads);
    g_hash_table_unref(self->shapes);
    g_string_chunk_free(self->texts);
    g_hash_table_unref(self->aliases);
    g_hash_table_unref(self->counts);
    g_free(self);
}

static const char *alias(redactor *self, const char *stem, const char *name, bool in_letters) {
    g_autofree char *key = g_strconcat(stem, "\n", name, NULL);
    const char *known = g_hash_table_lookup(self->aliases, key);
    if (known)
        return known;
    guint number = GPOINTER_TO_UINT(g_hash_table_lookup(self->counts, stem)) + 1;
    g_hash_table_insert(self->counts, g_strdup(stem), GUINT_TO_POINTER(number));
    GString *made = g_string_new(stem);
    if (!in_letters)
        g_string_append_printf(made, "%u", number);
    for (; in_letters && number; number = (number - 1) / 26)
        g_string_insert_c(made, (gssize)strlen(stem), (char)('A' + (number - 1) % 26));
    char *text = g_string_free(made, FALSE);
    g_hash_table_insert(self->aliases, g_steal_pointer(&key), text);
    return text;
}

const char *alias_numbered(redactor *self, const char *stem, const char *name) {
    return alias(self, stem, name, false);
}

const char *alias_of_thread(redactor *self, const char *name) {
    if (g_regex_match(self->known_threads, name, 0, NULL))
        return name;
    g_autoptr(GString) pool = g_string_new(NULL);
    g_autoptr(GString) family = g_string_new(NULL);
    groups_mask_name(name, pool, family);
    const char *made = alias(self, "thread-", family->str, true);
    if (!g_string_equal(pool, family)) {
        g_autofree char *stem = g_strconcat(made, "-", NULL);
        made = alias_numbered(self, stem, pool->str);
    }
    g_autofree char *stem = g_strconcat(made, "-", NULL);
    return g_str_equal(pool->str, name) ? made : alias_numbered(self, stem, name);
}
