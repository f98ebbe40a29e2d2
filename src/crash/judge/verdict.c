#include "crash/judge/verdict.h"

#include "report/report.h"

/* In a function with `...` after `format`: the text, which the verdict keeps. */
#define FORMATTED(self, format)                                                                    \
    ({                                                                                             \
        va_list arguments;                                                                         \
        va_start(arguments, format);                                                               \
        char *formatted = g_strdup_vprintf(format, arguments);                                     \
        va_end(arguments);                                                                         \
        verdict_take(self, formatted);                                                             \
    })

static GPtrArray *new_texts(void) {
    return g_ptr_array_new_null_terminated(1, NULL, TRUE);
}

verdict *verdict_new(void) {
    verdict *self = g_new(verdict, 1);
    *self = (verdict){
        .kind = VERDICT_unknown,
        .evidence = new_texts(),
        .advice = new_texts(),
        .commands = new_texts(),
        .remarks = new_texts(),
        .quotes = g_array_new(FALSE, FALSE, sizeof(crash_line)),
        .texts = g_string_chunk_new(1 << 11),
    };
    return self;
}

void verdict_free(verdict *self) {
    g_ptr_array_unref(self->evidence);
    g_ptr_array_unref(self->advice);
    g_ptr_array_unref(self->commands);
    g_ptr_array_unref(self->remarks);
    g_array_unref(self->quotes);
    g_string_chunk_free(self->texts);
    g_free(self);
}

const char *verdict_keep(verdict *self, const char *text) {
    return text ? g_string_chunk_insert(self->texts, text) : NULL;
}

const char *verdict_take(verdict *self, char *text) {
    const char *kept = verdict_keep(self, text);
    g_free(text);
    return kept;
}

const char *verdict_format(verdict *self, const char *format, ...) {
    return FORMATTED(self, format);
}

const char *verdict_bytes(verdict *self, uint64_t bytes) {
    return verdict_take(self, report_format(report_bytes(bytes)));
}

const char *verdict_count(verdict *self, uint64_t count) {
    return verdict_take(self, report_format(report_count(count)));
}

bool verdict_decide(verdict *self, verdict_kind kind, verdict_blame blame,
                    verdict_confidence confidence, const char *title_format, ...) {
    self->kind = kind;
    self->blame = blame;
    self->confidence = confidence;
    self->title = FORMATTED(self, title_format);
    return true;
}

static void add_sentence(verdict *self, GPtrArray *to, crash_line line, const char *sentence) {
    if (line.number)
        sentence = verdict_format(self, "Line %" G_GUINT64_FORMAT ": %s", line.number, sentence);
    g_ptr_array_add(to, (void *)sentence);
}

void verdict_cite(verdict *self, crash_line line, const char *format, ...) {
    add_sentence(self, self->evidence, line, FORMATTED(self, format));
}

void verdict_quote(verdict *self, crash_line line, const char *format, ...) {
    add_sentence(self, self->evidence, line, FORMATTED(self, format));
    guint place = 0;
    for (EACH_ITEM(crash_line, quote, self->quotes)) {
        if (quote->number == line.number)
            return;
        place += quote->number < line.number;
    }
    line.text = verdict_keep(self, line.text);
    if (line.number)
        g_array_insert_val(self->quotes, place, line);
}

void verdict_advise(verdict *self, const char *format, ...) {
    const char *advice = FORMATTED(self, format);
    if (!g_strv_contains((const char *const *)self->advice->pdata, advice))
        g_ptr_array_add(self->advice, (void *)advice);
}

void verdict_command(verdict *self, const char *command) {
    g_ptr_array_add(self->commands, (void *)verdict_keep(self, command));
}

void verdict_remark(verdict *self, crash_line line, const char *format, ...) {
    add_sentence(self, self->remarks, line, FORMATTED(self, format));
}

const char *verdict_kind_name(verdict_kind kind) {
#define VERDICT_NAME(name) #name,
    static const char *const names[] = {VERDICT_KINDS(VERDICT_NAME)};
    return names[kind];
}

static const struct {
    const char *name, *words;
} blames[] = {
    [BLAME_UNKNOWN] = {"unknown", "unknown"},
    [BLAME_APPLICATION] = {"application", "the application"},
    [BLAME_APPLICATION_NATIVE] = {"application_native", "the application's native code"},
    [BLAME_LIBRARY] = {"library", "a native library"},
    [BLAME_DRIVER] = {"driver", "a driver"},
    [BLAME_JIT] = {"jit", "the JIT compiler"},
    [BLAME_COLLECTOR] = {"collector", "the collector"},
    [BLAME_VM] = {"vm", "the JVM"},
    [BLAME_MEMORY_LIMITS] = {"memory_limits", "memory limits"},
    [BLAME_HOST] = {"host", "the host"},
};

const char *verdict_blame_name(verdict_blame blame) {
    return blames[blame].name;
}

const char *verdict_blame_words(verdict_blame blame) {
    return blames[blame].words;
}

const char *verdict_confidence_name(verdict_confidence confidence) {
    static const char *const names[] = {"low", "medium", "high"};
    return names[confidence];
}
