#include "agent/describe.h"

static void describe_method(described *done, trace_writer *writer, uint32_t number) {
    if (done->methods[number] || number == 0)
        return;
    done->methods[number] = true;
    const method_entry *method = &methods[number];
    trace_write_method(writer, &(inq_event){.method = number,
                                            .holder = method->holder,
                                            .name = method->name,
                                            .descriptor = method->descriptor,
                                            .file = method->file,
                                            .flags = method->is_application ? INQ_APPLICATION : 0});
}

void describe_site(described *done, trace_writer *writer, uint32_t site) {
    done->sites[site] = true;
    if (site == 0)
        return;
    describe_method(done, writer, sites[site].method);
    trace_write_site(
        writer, &(inq_event){.site = site, .method = sites[site].method, .line = sites[site].line});
}

static void describe_field(described *done, trace_writer *writer, uint32_t id) {
    const field_entry *field = &fields[id];
    done->fields[id] = true;
    trace_write_field(writer, &(inq_event){.field = id,
                                           .class_id = field->holder,
                                           .name = field->name,
                                           .descriptor = field->descriptor,
                                           .offset = field->offset,
                                           .flags = field->flags});
}

void describe_class(described *done, trace_writer *writer, uint32_t class_id) {
    if (done->classes[class_id] || class_id == 0)
        return;
    done->classes[class_id] = true;
    const class_entry *class = &classes[class_id];
    describe_class(done, writer, class->super);
    for (uint32_t i = 0; i < class->interface_count; i++)
        describe_class(done, writer, class->interfaces[i]);
    trace_write_class(writer, &(inq_event){.class_id = class_id,
                                           .super_id = class->super,
                                           .descriptor = class->descriptor,
                                           .size = class->size,
                                           .element_size = class->element_size,
                                           .strength = class->strength,
                                           .flags = class->flags});
    for (uint32_t i = 0; i < class->interface_count; i++)
        trace_write_interface(writer,
                              &(inq_event){.class_id = class_id, .super_id = class->interfaces[i]});
    for (uint32_t i = 0; i < class->field_count; i++)
        describe_field(done, writer, class->first_field + i);
}
