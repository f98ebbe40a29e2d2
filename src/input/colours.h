/* The codes by which programs colour their output on a terminal. */
#ifndef INQUEST_INPUT_COLOURS_H
#define INQUEST_INPUT_COLOURS_H

#include <glib.h>

/* Takes them out of the first `length` bytes, which are whole lines. */
void colours_remove(GString *text, size_t length);

#endif
