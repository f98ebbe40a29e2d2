#include "binary/live_process.h"

#include <elf.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* start-end rwxp offset device inode path */
static void add_mapping(live_process *self, char *line) {
    core_mapping mapping = {.start = g_ascii_strtoull(line, &line, 16)};
    mapping.end = g_ascii_strtoull(line + 1, &line, 16);
    core_segment segment = {mapping.start, mapping.end, .is_executable = line[3] == 'x',
                            .is_writable = line[2] == 'w'};
    g_array_append_val(self->layout.segments, segment);
    mapping.offset = g_ascii_strtoull(line + sizeof " rwxp", &line, 16);
    const char *path = strpbrk(line, "/[");
    if (path && *path == '/') {
        mapping.path = g_string_chunk_insert_const(self->paths, path);
        g_array_append_val(self->layout.mappings, mapping);
    }
}

static char *read_about(pid_t thread, const char *name, gsize *size) {
    g_autofree char *path = g_strdup_printf("/proc/%d/%s", thread, name);
    char *contents = NULL;
    g_file_get_contents(path, &contents, size, NULL);
    return contents;
}

static void read_layout(live_process *self, pid_t thread) {
    g_autofree char *maps = read_about(thread, "maps", NULL);
    for (char *rest = maps, *line; (line = strsep(&rest, "\n")) && *line;)
        add_mapping(self, line);
    gsize size = 0;
    g_autofree Elf64_auxv_t *entries = (Elf64_auxv_t *)read_about(thread, "auxv", &size);
    for (size_t i = 0; entries && i < size / sizeof *entries; i++) {
        if (entries[i].a_type == AT_SYSINFO_EHDR)
            self->layout.vdso = entries[i].a_un.a_val;
        else if (entries[i].a_type == AT_ENTRY)
            self->layout.entry = entries[i].a_un.a_val;
    }
}

live_process *live_process_open(pid_t thread) {
    g_autofree char *path = g_strdup_printf("/proc/%d/mem", thread);
    int memory = cpu_of_this_machine() ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (memory < 0)
        return NULL;
    live_process *self = g_new(live_process, 1);
    *self = (live_process){{.cpu = cpu_of_this_machine(),
                            .segments = g_array_new(FALSE, FALSE, sizeof(core_segment)),
                            .mappings = g_array_new(FALSE, FALSE, sizeof(core_mapping))},
                           memory,
                           g_string_chunk_new(4096)};
    read_layout(self, thread);
    return self;
}

void live_process_close(live_process *self) {
    close(self->memory);
    g_array_unref(self->layout.segments);
    g_array_unref(self->layout.mappings);
    g_string_chunk_free(self->paths);
    g_free(self);
}

size_t live_process_read(const live_process *self, uint64_t address, void *buffer, size_t size) {
    ssize_t count = pread(self->memory, buffer, size, (off_t)address);
    return count > 0 ? (size_t)count : 0;
}
