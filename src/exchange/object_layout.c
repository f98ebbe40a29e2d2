#include "exchange/object_layout.h"

static object_layout layout_at(int bit) {
    /* The default; without compressed class pointers, before JDK 23 and since; compact headers. */
    static const uint32_t headers[] = {16, 24, 20, 12};
    return (object_layout){headers[bit / 2 % 4], 4U << bit % 2, 8U << bit / 8};
}

void object_layouts_see_array(object_layouts *possible, char type, uint64_t length, uint64_t size) {
    object_layouts fitting = 0;
    for (object_layouts left = *possible; left; left &= left - 1) {
        int bit = __builtin_ctz(left);
        fitting |= (uint32_t)(object_layout_array_size(layout_at(bit), type, length) == size)
                   << bit;
    }
    *possible = fitting ? fitting : *possible;
}

object_layout object_layouts_best(object_layouts possible) {
    return layout_at(__builtin_ctz(possible));
}

uint32_t object_layout_width(object_layout layout, char type) {
    switch (type) {
    case 'Z':
    case 'B':
        return 1;
    case 'C':
    case 'S':
        return 2;
    case 'I':
    case 'F':
        return 4;
    case 'J':
    case 'D':
        return 8;
    default:
        return layout.reference;
    }
}

uint32_t object_layout_array_header(object_layout layout, char type) {
    uint32_t width = object_layout_width(layout, type);
    return (layout.array_header + width - 1) & -width;
}

uint64_t object_layout_align(object_layout layout, uint64_t size) {
    return (size + layout.alignment - 1) & -(uint64_t)layout.alignment;
}

uint64_t object_layout_array_size(object_layout layout, char type, uint64_t length) {
    return object_layout_align(layout, object_layout_array_header(layout, type) +
                                           length * object_layout_width(layout, type));
}
