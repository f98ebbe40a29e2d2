#include "exchange/text/classes_import.h"

static void close_block(classes_import *self) {
    if (self->open_block)
        imported_class_at(self->classes, self->open_block)->is_listed = true;
    self->open_block = 0;
}

/* A class's name may have spaces in it. 0 if the text does not start with a descriptor. */
static size_t descriptor_length(slice text) {
    size_t dimensions = 0;
    while (slice_starts(slice_from(text, dimensions), "["))
        dimensions++;
    slice element = slice_from(text, dimensions);
    if (!slice_starts(element, "L"))
        return element.length && *element.start && strchr("ZBCSIJFD", *element.start)
                   ? dimensions + 1
                   : 0;
    const char *semicolon = memchr(element.start, ';', element.length);
    return semicolon ? (size_t)(semicolon + 1 - text.start) : 0;
}

static const char *read_field(classes_import *self, slice line) {
    bool is_static = slice_starts(line, "static ");
    line = slice_trim(slice_from(line, is_static ? strlen("static ") : 0));
    slice descriptor = {line.start, descriptor_length(line)};
    slice name = slice_from(line, descriptor.length);
    if (descriptor.length == 0 || !slice_starts(name, " ") || !slice_ends(name, ";"))
        return "expected `Class name{`, a field such as `static I count;`, or `}`";
    if (!self->open_block)
        return "this field is in no class";
    name.length--;
    imported_class_list_field(self->classes, self->open_block, slice_trim(name), descriptor,
                              is_static);
    return NULL;
}

const char *classes_import_line(classes_import *self, slice line) {
    line = slice_trim(line);
    bool starts_block = slice_starts(line, "Class ") && slice_ends(line, "{");
    if (line.length && !starts_block && !slice_is(line, "}"))
        return read_field(self, line);
    if (line.length)
        close_block(self);
    if (starts_block) {
        slice name = slice_between(line.start + strlen("Class"), slice_end(line) - 1);
        self->open_block = imported_class_named(self->classes, slice_trim(name));
        self->blocks++;
    }
    return NULL;
}
