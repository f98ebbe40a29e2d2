#include "exchange/hprof/hprof_reader.h"

#include "exchange/hprof/hprof_parser.h"
#include "exchange/hprof/hprof_sizes.h"
#include "report/report.h"
#include "snapshot/values.h"

#include <inttypes.h>

enum {
    RECORD_HEAD_SIZE = 9,
    LONGEST_SYMBOL = 1 << 20,
    LONGEST_NAME = 1 << 12, /* a longer symbol is a string constant */
    FREE_ALLOWANCE = 64 << 20,
    ALLOWANCE_PER_BYTE = 1100, /* above the best that gzip can do with an array of references */
    LAST_KNOWN_TAG = 0x0E      /* those up to here that we do not read are the old profiler's */
};

bool hprof_damaged(hprof_parser *self, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    if (!self->damage)
        self->damage = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return false;
}

/* A ratio of sizes would not do: an array of zeros packs as tightly as any bomb, but costs nothing.
 */
bool hprof_raise_allowance(hprof_parser *self) {
    self->allowance = FREE_ALLOWANCE + unpacker_offset(self->in->file) * ALLOWANCE_PER_BYTE;
    return self->spent <= self->allowance ||
           hprof_damaged(self,
                         "it needs over %d times its size in memory, like a decompression bomb. "
                         "If you trust it, unpack it first",
                         ALLOWANCE_PER_BYTE);
}

static bool read_symbol(hprof_parser *self) {
    if (self->left > LONGEST_SYMBOL)
        return hprof_damaged(self, "a name claims to have %" PRIu64 " bytes", self->left);
    uint32_t size = CLAMP(self->left, self->id_size, self->id_size + LONGEST_NAME);
    const uint8_t *bytes = hprof_take(self, size);
    if (bytes)
        dumped_symbol_add(&self->classes, hprof_id(bytes, self->id_size), bytes + self->id_size,
                          size - self->id_size);
    return bytes != NULL;
}

static bool read_class_name(hprof_parser *self) {
    unsigned id_size = self->id_size;
    const uint8_t *bytes = hprof_take(self, 2 * id_size + 8);
    if (bytes)
        dumped_class_name(&self->classes, hprof_id(bytes + 4, id_size), hprof_u4(bytes),
                          hprof_id(bytes + 8 + id_size, id_size));
    return bytes != NULL;
}

static bool read_frame(hprof_parser *self) {
    unsigned id_size = self->id_size;
    const uint8_t *bytes = hprof_take(self, 4 * id_size + 8);
    if (bytes)
        dumped_threads_add_frame(&self->threads, hprof_id(bytes, id_size),
                                 (dumped_frame){hprof_id(bytes + id_size, id_size),
                                                hprof_u4(bytes + 4 * id_size),
                                                (int32_t)hprof_u4(bytes + 4 * id_size + 4)});
    return bytes != NULL;
}

static bool read_stack(hprof_parser *self) {
    const uint8_t *bytes = hprof_take(self, 12);
    if (!bytes)
        return false;
    GArray *stack = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    g_hash_table_insert(self->threads.stacks, GUINT_TO_POINTER(hprof_u4(bytes + 4)), stack);
    for (uint32_t left = hprof_u4(bytes + 8); left && (bytes = hprof_take(self, self->id_size));
         left--)
        g_array_append_vals(stack, &(uint64_t){hprof_id(bytes, self->id_size)}, 1);
    return bytes != NULL;
}

/* Older JVMs fill in a segment's length at its end, so one that was killed leaves it 0. */
static bool read_segment(hprof_parser *self) {
    if (self->left == 0 && hprof_bytes_remain(self->in) && *self->in->at >= HPROF_CLASS &&
        *self->in->at <= HPROF_PRIMITIVE_ARRAY)
        self->left = UINT64_MAX;
    return hprof_read_items(self);
}

static bool read_record(hprof_parser *self, hprof_record tag) {
    switch (tag) {
    case HPROF_UTF8:
        return read_symbol(self);
    case HPROF_LOAD_CLASS:
        return read_class_name(self);
    case HPROF_FRAME:
        return read_frame(self);
    case HPROF_TRACE:
        return read_stack(self);
    case HPROF_HEAP_DUMP:
    case HPROF_HEAP_SEGMENT:
        return read_segment(self);
    default:
        return (tag && (int)tag <= LAST_KNOWN_TAG) || tag == HPROF_HEAP_END ||
               hprof_damaged(self, "a record is of unknown kind 0x%02x", tag);
    }
}

/* True once the heap is whole. */
static bool read_records(hprof_parser *self) {
    for (;;) {
        self->start = hprof_bytes_offset(self->in);
        const uint8_t *head = hprof_bytes_take(self->in, RECORD_HEAD_SIZE);
        if (!head || !hprof_spend(self, HPROF_ITEM_COST))
            return false;
        hprof_record tag = head[0];
        self->left = hprof_u4(head + 5);
        if (!read_record(self, tag) || !hprof_bytes_skip(self->in, self->left))
            return false;
        if (tag == HPROF_HEAP_DUMP || tag == HPROF_HEAP_END)
            return true;
    }
}

/* Returns what is wrong, or NULL. */
static const char *read_header(hprof_parser *self, heap_dump *dump) {
    const size_t last_digit = sizeof HPROF_MAGIC - 2; /* version 1.0.1 has no segments */
    const uint8_t *bytes = hprof_bytes_take(self->in, sizeof HPROF_MAGIC + 12);
    if (!bytes || memcmp(bytes, HPROF_MAGIC, last_digit) != 0)
        return "this is no HPROF heap dump; a trace must be named as a file";
    if (bytes[last_digit] == '3')
        return "this is Android's kind of heap dump: convert it with `hprof-conv`";
    self->id_size = hprof_u4(bytes + sizeof HPROF_MAGIC);
    if (self->id_size != 4 && self->id_size != 8)
        return "the dump's header is damaged: an id must have 4 or 8 bytes";
    dump->millis = hprof_id(bytes + sizeof HPROF_MAGIC + 4, 8);
    return NULL;
}

static void describe_ending(const hprof_parser *self, const char *name, heap_dump *dump) {
    const char *damage = self->damage ? self->damage : self->in->failure;
    g_autofree char *offset = report_format(report_count(self->start));
    dump->status = damage ? INQ_UNREADABLE : INQ_INCOMPLETE;
    dump->problem = g_strdup_printf("%s, at byte %s of the dump: %s", name, offset,
                                    damage ? damage : "the file ends before the heap does");
}

static int compare_roots(const void *first, const void *second, void *heap) {
    const char *a = snapshot_shape_of(heap, ((const snapshot_root *)first)->node)->title;
    const char *b = snapshot_shape_of(heap, ((const snapshot_root *)second)->node)->title;
    return a == b ? 0 : strcmp(a, b);
}

/* From JDK 22 on, each virtual thread is a root, and so are its locals. */
static bool lacks_virtual_locals(const dumped_classes *classes) {
    const snapshot *heap = classes->heap;
    for (guint i = 0; classes->stack_class && i < heap->roots->len; i++) {
        const snapshot_root *root = snapshot_root_at(heap, i);
        if (root->kind == INQ_ROOT_THREAD &&
            g_str_equal(snapshot_shape_of(heap, root->node)->title, "java.lang.VirtualThread"))
            return false;
    }
    return classes->stack_class != NULL;
}

static void make_snapshot(hprof_parser *self, heap_dump *dump) {
    snapshot *heap = dump->heap;
    dump->cut_arrays = self->cut_arrays;
    dump->lost_references = dumped_nodes_link(&self->nodes);
    dump->layout = hprof_measure(&self->classes);
    dump->main_class = dumped_threads_main_class(&self->threads, &self->classes);
    dumped_threads_root(&self->threads, &self->classes, &self->nodes);
    dump->lacks_virtual_locals = lacks_virtual_locals(&self->classes);
    dump->has_roots = heap->roots->len > 0;
    for (guint i = 0; i < self->classes.all->len; i++) {
        snapshot_node mirror = ((const dumped_class *)self->classes.all->pdata[i])->mirror;
        if (mirror)
            snapshot_root_lasting_class(heap, mirror, snapshot_edges(heap, mirror)[MIRROR_LOADER]);
    }
    /* So that two dumps of one program choose alike between equally good paths. */
    g_array_sort_with_data(heap->roots, compare_roots, heap);
    if (dump->status != INQ_COMPLETE)
        snapshot_infer_roots(heap);
    if (!self->keeps_values)
        g_clear_pointer(&heap->values, values_free);
}

heap_dump *hprof_read(hprof_bytes *in, const char *name, bool keeps_values) {
    heap_dump *dump = g_new0(heap_dump, 1);
    hprof_parser self = {in, .keeps_values = keeps_values};
    const char *refusal = read_header(&self, dump);
    if (refusal) {
        dump->status = INQ_UNREADABLE;
        dump->problem = g_strdup_printf("%s: %s", name, in->failure ? in->failure : refusal);
        return dump;
    }
    dump->heap = snapshot_new();
    dump->heap->values = values_new();
    dumped_classes_init(&self.classes, dump->heap, self.id_size);
    dumped_nodes_init(&self.nodes, dump->heap);
    dumped_threads_init(&self.threads);
    self.early = g_ptr_array_new_with_free_func(g_free);

    bool is_whole = read_records(&self);
    size_t classless = hprof_add_early_instances(&self);
    if (is_whole && classless)
        is_whole = hprof_damaged(&self, "the classes of %zu objects are missing", classless);
    if (is_whole && dump->heap->node_limit == 1)
        is_whole = hprof_damaged(&self, "the heap is empty");
    dump->status = INQ_COMPLETE;
    if (!is_whole)
        describe_ending(&self, name, dump);
    if (dump->heap->node_limit > 1)
        make_snapshot(&self, dump);
    else
        g_clear_pointer(&dump->heap, snapshot_free);

    dumped_classes_clear(&self.classes);
    dumped_nodes_clear(&self.nodes);
    dumped_threads_clear(&self.threads);
    g_ptr_array_unref(self.early);
    g_free(self.damage);
    return dump;
}

void heap_dump_free(heap_dump *dump) {
    g_clear_pointer(&dump->heap, snapshot_free);
    g_free(dump->problem);
    g_free(dump);
}
