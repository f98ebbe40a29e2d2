/* Finds the thread dumps in a file, whatever else is in it. */
#ifndef INQUEST_THREADS_READER_H
#define INQUEST_THREADS_READER_H

#include "input/input.h"
#include "threads/dump.h"

/* Lines that only a copy of a dump has: for what the original showed in ways that a copy cannot. */
#define DUMP_OWNED_MARK "Owns, by the JVM's deadlock report:"
#define DUMP_CUT_MARK "(The dump stops short here.)"

/* Reads to the end or to a problem, adds the dumps to `set`, and returns how many there were. */
unsigned threads_read(input *in, dump_set *set);

#endif
