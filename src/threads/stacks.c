#include "threads/stacks.h"

#include "threads/activity.h"

#include <xxhash.h>

struct stack_store {
    GStringChunk *texts;
    GHashTable *spellings; /* from a frame's text to the frame */
    GHashTable *frames;    /* from a frame's bytes, */
    GHashTable *stacks;    /* and from a stack's frames */
    GString *scratch;
};

static guint hash_slice(const void *key) {
    const slice *bytes = key;
    return (guint)XXH3_64bits(bytes->start, bytes->length);
}

static gboolean equal_slices(const void *a, const void *b) {
    return slice_equal(*(const slice *)a, *(const slice *)b);
}

static void insert(GHashTable *table, slice key, void *value) {
    g_hash_table_insert(table, g_memdup2(&key, sizeof key), value);
}

stack_store *stack_store_new(void) {
    stack_store *self = g_new(stack_store, 1);
    *self = (stack_store){
        .texts = g_string_chunk_new(1 << 16),
        .spellings = g_hash_table_new_full(hash_slice, equal_slices, g_free, NULL),
        .frames = g_hash_table_new_full(hash_slice, equal_slices, g_free, g_free),
        .stacks = g_hash_table_new_full(hash_slice, equal_slices, g_free, g_free),
        .scratch = g_string_new(NULL),
    };
    return self;
}

void stack_store_free(stack_store *self) {
    g_hash_table_unref(self->spellings);
    g_hash_table_unref(self->frames);
    g_hash_table_unref(self->stacks);
    g_string_chunk_free(self->texts);
    g_string_free(self->scratch, TRUE);
    g_free(self);
}

const char *stack_store_text(stack_store *self, slice text) {
    g_string_truncate(self->scratch, 0);
    g_string_append_len(self->scratch, text.start, (gssize)text.length);
    return g_string_chunk_insert_const(self->texts, self->scratch->str);
}

/* A slash ends a loader or a module, unless a digit follows: that is a hidden class's address. JSON
 * puts a backslash before each. */
static const char *read_method(stack_store *self, slice text) {
    g_autoptr(GString) method = g_string_new(NULL);
    for (const char *at = text.start, *end = slice_end(text); at < end; at++) {
        if (*at == '/' && at + 1 < end && g_ascii_isdigit(at[1])) {
            while (at + 1 < end && at[1] != '.')
                at++;
        } else if (*at == '/') {
            g_string_truncate(method, 0);
        } else if (*at != '\\') {
            g_string_append_c(method, *at);
        }
    }
    const char *dot = strrchr(method->str, '.');
    const char *space = strchr(method->str, ' '); /* Kotlin's and Groovy's methods may have them */
    return dot && dot > method->str && dot[1] && !(space && space < dot)
               ? stack_store_text(self, slice_of(method->str))
               : NULL;
}

static uint32_t line_in(slice digits) {
    uint32_t line = 0;
    for (size_t i = 0; i < MIN(digits.length, 9) && g_ascii_isdigit(digits.start[i]); i++)
        line = 10 * line + (uint32_t)(digits.start[i] - '0');
    return line;
}

static const java_frame *read_frame(stack_store *self, slice text) {
    slice method;
    slice source;
    if (!slice_cut(&text, "(", &method) || !slice_cut(&text, ")", &source))
        return NULL;
    java_frame frame = {.method = read_method(self, slice_trim(method))};
    if (!frame.method)
        return NULL;
    if (slice_contains(text, "@bci=")) { /* jhsdb has the parameters where others have the file */
        source = slice_of(slice_cut(&text, "line=", NULL) ? "Unknown Source" : "Native Method");
        frame.line = line_in(text);
    }
    while (slice_cut(&source, "/", NULL))
        continue;
    slice after = source;
    if (slice_cut(&after, ":", &source))
        frame.line = line_in(after);
    frame.source = stack_store_text(self, source);

    slice key = {(const char *)&frame, offsetof(java_frame, traits)};
    java_frame *kept = g_hash_table_lookup(self->frames, &key);
    if (!kept) {
        frame.traits = activity_traits_of(&frame);
        kept = g_memdup2(&frame, sizeof frame);
        insert(self->frames, (slice){(const char *)kept, key.length}, kept);
    }
    return kept;
}

const java_frame *stack_store_frame(stack_store *self, slice text) {
    const java_frame *frame = g_hash_table_lookup(self->spellings, &text);
    if (!frame && (frame = read_frame(self, text))) {
        text.start = g_string_chunk_insert_len(self->texts, text.start, (gssize)text.length);
        insert(self->spellings, text, (void *)frame);
    }
    return frame;
}

const java_stack *stack_store_stack(stack_store *self, const GPtrArray *frames) {
    slice key = {frames->len ? (const char *)frames->pdata : "", frames->len * sizeof(void *)};
    java_stack *stack = g_hash_table_lookup(self->stacks, &key);
    if (stack)
        return stack;
    stack = g_malloc0(sizeof *stack + key.length);
    for (; stack->depth < frames->len; stack->depth++) {
        stack->frames[stack->depth] = frames->pdata[stack->depth];
        stack->traits |= stack->frames[stack->depth]->traits;
    }
    while (stack->site < stack->depth && stack->frames[stack->site]->traits & FRAME_PLUMBING)
        stack->site++;
    insert(self->stacks, (slice){(const char *)stack->frames, key.length}, stack);
    return stack;
}

void java_frame_append(GString *out, const java_frame *frame) {
    g_string_append_printf(out, "%s(%s", frame->method, frame->source);
    if (frame->line)
        g_string_append_printf(out, ":%u", frame->line);
    g_string_append_c(out, ')');
}
