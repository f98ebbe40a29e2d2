/*
 * The core of a verb's work, as a user would write it with the public interface:
 *
 *     bench-api read TRACE             how many events there are
 *     bench-api lifetimes TRACE        the sum of all lifetimes, in events
 *     bench-api live TRACE             the bytes that are alive at the end
 *     bench-api holders TRACE CLASS    how many references then lead to instances of CLASS
 */
#include <inquest/heap.h>

#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct question {
    inq_trace *trace;
    inq_heap *heap;
    const char *class_name;
    uint64_t answer;
} question;

static void add_lifetime(void *data, const inq_object *object, uint64_t died) {
    ((question *)data)->answer += died - object->born;
}

static void add_size(void *data, const inq_object *object) {
    ((question *)data)->answer += object->size;
}

static void count_reference(void *data, const inq_reference *reference) {
    question *self = data;
    const inq_class *target = inq_trace_class(self->trace, reference->target.class_id);
    self->answer += strcmp(target->name, self->class_name) == 0;
}

static void count_references(void *data, const inq_object *holder) {
    inq_heap_each_reference(((question *)data)->heap, holder, count_reference, data);
}

static void replay(question *self, inq_death_listener *on_death,
                   void (*on_survivor)(void *data, const inq_object *object)) {
    self->heap = inq_heap_new(self->trace);
    if (!self->heap)
        errx(2, "cannot write a temporary file");
    if (on_death)
        inq_heap_on_death(self->heap, on_death, self);
    while (inq_heap_next(self->heap))
        continue;
    inq_heap_collect(self->heap);
    if (on_survivor)
        inq_heap_each_object(self->heap, on_survivor, self);
    inq_heap_free(self->heap);
}

int main(int argc, char **argv) {
    if (argc < 3)
        errx(2, "give a question and a trace");
    question self = {.trace = inq_trace_open(argv[2]), .class_name = argv[3]};
    if (strcmp(argv[1], "read") == 0) {
        for (const inq_event *event; (event = inq_trace_next(self.trace));)
            self.answer += (int)event->kind >= INQ_FIRST_HAPPENING;
    } else if (strcmp(argv[1], "lifetimes") == 0) {
        replay(&self, add_lifetime, NULL);
    } else if (strcmp(argv[1], "live") == 0) {
        replay(&self, NULL, add_size);
    } else if (strcmp(argv[1], "holders") == 0 && self.class_name) {
        replay(&self, NULL, count_references);
    } else {
        errx(2, "there is no such question");
    }
    if (inq_trace_status(self.trace) != INQ_COMPLETE)
        errx(2, "%s", inq_trace_problem(self.trace));
    inq_trace_close(self.trace);
    printf("%" PRIu64 "\n", self.answer);
    return EXIT_SUCCESS;
}
