/* A running process, described as its core would describe it. */
#ifndef INQUEST_BINARY_LIVE_PROCESS_H
#define INQUEST_BINARY_LIVE_PROCESS_H

#include "binary/core_file.h"

#include <sys/types.h>

typedef struct live_process {
    core_file layout; /* with no threads, no contents, and no bytes in its segments */
    int memory;
    GStringChunk *paths;
} live_process;

/* By any of its threads that has not ended. NULL if its memory may not be read, or if cpu.h does
 * not know this CPU. */
live_process *live_process_open(pid_t thread);
void live_process_close(live_process *self);

/* Returns how many of the bytes, from the first on, could be read. */
size_t live_process_read(const live_process *self, uint64_t address, void *buffer, size_t size);

#endif
