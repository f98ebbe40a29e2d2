/* Keeps a class's methods out of stack traces, as HotSpot does for those marked @Hidden. */
#ifndef INQUEST_CLASSFILE_HIDING_H
#define INQUEST_CLASSFILE_HIDING_H

#include "classfile/bytes.h"

/* The new class file, in `memory`, or an empty span with the cause in memory->failure. */
span hide_methods(arena *memory, span bytes);

#endif
