/*
 * An analysis of one's own: which classes die old? Such objects are promoted before they die, and
 * so cost a generational collector the most.
 *
 *     cc tenure.c $(pkg-config --cflags --libs inquest) -o tenure
 *     ./tenure app.inq 100
 */
#include <inquest/heap.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct tenure {
    inq_heap *heap;
    uint64_t old_age; /* nanoseconds */
    uint64_t *bytes;  /* by class */
} tenure;

static void count_death(void *data, const inq_object *object, uint64_t died) {
    tenure *old = data;
    uint64_t age = inq_heap_nanos_at(old->heap, died) - inq_heap_nanos_at(old->heap, object->born);
    if (!object->is_found && age >= old->old_age)
        old->bytes[object->class_id] += object->size;
}

static void print_old(inq_trace *trace, inq_heap *heap, uint64_t millis) {
    uint32_t classes = inq_trace_limits(trace).classes;
    tenure old = {heap, millis * 1000000, calloc(classes, sizeof *old.bytes)};
    if (!old.bytes)
        abort();
    inq_heap_on_death(heap, count_death, &old);
    while (inq_heap_next(heap))
        continue;
    inq_heap_collect(heap);

    for (inq_class_id id = 0; id < classes; id++) {
        if (old.bytes[id])
            printf("%12" PRIu64 " %s\n", old.bytes[id], inq_trace_class(trace, id)->name);
    }
    free(old.bytes);
}

int main(int argc, char **argv) {
    if (argc != 3) {
        fputs("usage: tenure TRACE MILLISECONDS\n", stderr);
        return 2;
    }
    inq_trace *trace = inq_trace_open(argv[1]);
    inq_heap *heap = inq_heap_new(trace);
    if (heap)
        print_old(trace, heap, strtoull(argv[2], NULL, 10));
    const char *problem = heap ? inq_trace_problem(trace) : "cannot write a temporary file";
    if (problem)
        fprintf(stderr, "tenure: %s\n", problem);
    inq_heap_free(heap);
    inq_trace_close(trace);
    return problem ? 2 : 0;
}
