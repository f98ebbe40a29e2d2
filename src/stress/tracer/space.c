#include "stress/tracer/space.h"

#include "stress/sites/machine.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum {
    LONGEST_GAP = 4096 /* sites that are nearer are planted with one write */
};

space *space_new(void) {
    space *self = g_new(space, 1);
    *self = (space){.memory = -1, .mapped = g_array_new(FALSE, FALSE, sizeof(mapped_module))};
    return self;
}

void space_free(space *self) {
    if (self->memory >= 0)
        close(self->memory);
    g_array_unref(self->mapped);
    g_free(self);
}

/* 55d0c8a4b000-55d0c8a4d000 r-xp 00002000 fe:00 1234     /usr/bin/true */
static void add_mapping(space *self, char *line, modules *known) {
    mapped_module added = {.start = strtoull(line, &line, 16)};
    added.end = strtoull(line + 1, &line, 16);
    if (strlen(line) < strlen(" r-xp ") || line[3] != 'x')
        return;
    bool is_shared = line[4] == 's';
    uint64_t offset = strtoull(line + strlen(" r-xp "), &line, 16);
    const char *path = strpbrk(line, "/[");
    self->has_jit |= !path || is_shared || g_str_has_suffix(path, "/libjvm.so");
    if (!path || is_shared || path[0] != '/')
        return;
    added.code = modules_open(known, path);
    self->has_leak_check |= strstr(path, "/libasan.") || strstr(path, "/liblsan.") ||
                            (added.code && added.code->has_leak_check);
    if (added.code && module_bias(added.code, added.start, added.end, offset, &added.bias))
        g_array_append_val(self->mapped, added);
}

void space_scan(space *self, pid_t thread, modules *known) {
    g_autofree char *memory = g_strdup_printf("/proc/%d/mem", thread);
    g_autofree char *maps = g_strdup_printf("/proc/%d/maps", thread);
    if (self->memory < 0)
        self->memory = open(memory, O_RDWR | O_CLOEXEC);
    g_autofree char *text = NULL;
    if (self->memory < 0 || !g_file_get_contents(maps, &text, NULL, NULL))
        return;
    g_array_set_size(self->mapped, 0);
    for (char *rest = text, *line; (line = strsep(&rest, "\n")) && *line;)
        add_mapping(self, line, known);
}

site *space_site_at(const space *self, uint64_t address) {
    for (guint i = 0; i < self->mapped->len; i++) {
        const mapped_module *each = &g_array_index(self->mapped, mapped_module, i);
        if (address >= each->start && address < each->end)
            return module_site_at(each->code, address - each->bias);
    }
    return NULL;
}

static void plant_together(const space *self, uint64_t bias, site *const *sites, size_t count) {
    uint64_t first = sites[0]->address;
    ssize_t size = (ssize_t)(sites[count - 1]->address + 1 - first);
    g_autofree uint8_t *code = g_malloc(size);
    if (pread(self->memory, code, size, (off_t)(first + bias)) != size)
        return;
    for (size_t i = 0; i < count; i++) {
        if (code[sites[i]->address - first] == sites[i]->first_byte)
            code[sites[i]->address - first] = MACHINE_TRAP;
    }
    G_GNUC_UNUSED ssize_t unless_dead = pwrite(self->memory, code, size, (off_t)(first + bias));
}

void space_plant(const space *self, const mapped_module *in, site *const *sites, size_t count) {
    for (size_t first = 0, next; first < count; first = next) {
        next = first + 1;
        if (sites[first]->address + in->bias < in->start ||
            sites[first]->address + in->bias >= in->end)
            continue;
        while (next < count && sites[next]->address - sites[next - 1]->address < LONGEST_GAP &&
               sites[next]->address + in->bias < in->end)
            next++;
        plant_together(self, in->bias, sites + first, next - first);
    }
}

void space_write(const space *self, uint64_t address, uint8_t byte) {
    G_GNUC_UNUSED ssize_t unless_dead = pwrite(self->memory, &byte, 1, (off_t)address);
}
