/* How a JVM lays objects out, worked out from the sizes that it logs. Its flags decide the header
 * of an array, the width of a reference and the alignment, and the log shows none of them. */
#ifndef INQUEST_EXCHANGE_OBJECT_LAYOUT_H
#define INQUEST_EXCHANGE_OBJECT_LAYOUT_H

#include <stdint.h>

/* A bit for each layout that has not been ruled out. */
typedef uint32_t object_layouts;
#define ALL_OBJECT_LAYOUTS UINT32_MAX

typedef struct object_layout {
    uint32_t array_header, reference, alignment; /* bytes */
} object_layout;

/* Rules out those that would give another size, unless all would. A `type` is the first letter of a
 * descriptor: here, of the elements'. */
void object_layouts_see_array(object_layouts *possible, char type, uint64_t length, uint64_t size);
/* The most common of those that are left. */
object_layout object_layouts_best(object_layouts possible);

uint32_t object_layout_width(object_layout layout, char type);
uint32_t object_layout_array_header(object_layout layout, char type);
uint64_t object_layout_align(object_layout layout, uint64_t size);
uint64_t object_layout_array_size(object_layout layout, char type, uint64_t length);

#endif
