/* A Linux core file, as the kernel or gdb wrote it, whole or cut short. */
#ifndef INQUEST_BINARY_CORE_FILE_H
#define INQUEST_BINARY_CORE_FILE_H

#include "binary/cpu.h"

#include <glib.h>
#include <stdbool.h>

/* The start of the kernel's siginfo_t. */
typedef struct signal_info {
    int32_t number, error, code, padding;
    uint64_t address; /* if a process sent it (`code` <= 0), the low half is that one's pid */
} signal_info;

typedef struct core_thread {
    uint32_t id;
    registers state;
} core_thread;

typedef struct core_segment {
    uint64_t start, end;
    const uint8_t *bytes;
    uint64_t stored; /* how much of it the core has: none of a file's unchanged pages */
    bool is_executable, is_writable;
} core_segment;

typedef struct core_mapping {
    uint64_t start, end, offset;
    const char *path;
} core_mapping;

typedef struct core_file {
    const cpu *cpu;
    uint32_t pid;
    signal_info signal; /* which ended the process. It went to the first thread */
    uint64_t vdso;      /* the address of the kernel's own library, or 0 */
    uint64_t entry;     /* where the program started */
    GArray *threads;    /* of core_thread; never empty */
    GArray *segments;   /* of core_segment, by address */
    GArray *mappings;   /* of core_mapping, by address */
    uint64_t size, whole_size;
    GMappedFile *contents;
} core_file;

core_file *core_file_open(const char *path, GError **error);
void core_file_close(core_file *self);

/* These return NULL if there is none. */
const core_segment *core_file_segment_at(const core_file *self, uint64_t address);
const core_mapping *core_file_mapping_at(const core_file *self, uint64_t address);

/* Copies as much as the core has in one piece, and returns how much that was. */
size_t core_file_read(const core_file *self, uint64_t address, void *buffer, size_t size);

#endif
