#include "stress/tracer/space.h"

#include "process/tasks.h"
#include "stress/sites/machine.h"

#include <fcntl.h>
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

static void add_code(space *self, const task_mapping *code, modules *known) {
    const char *path = code->path;
    self->has_jit |= !path || code->is_shared || g_str_has_suffix(path, "/libjvm.so");
    if (!path || code->is_shared || path[0] != '/')
        return;
    mapped_module added = {.start = code->start, .end = code->end};
    added.code = modules_open(known, path);
    self->has_leak_check |= strstr(path, "/libasan.") || strstr(path, "/liblsan.") ||
                            (added.code && added.code->has_leak_check);
    if (added.code && module_bias(added.code, added.start, added.end, code->offset, &added.bias))
        g_array_append_val(self->mapped, added);
}

void space_scan(space *self, pid_t thread, modules *known) {
    g_autofree char *memory = g_strdup_printf("/proc/%d/mem", thread);
    if (self->memory < 0)
        self->memory = open(memory, O_RDWR | O_CLOEXEC);
    g_autofree char *maps = task_file(thread, "maps");
    if (self->memory < 0 || !maps || !*maps) /* a thread that has ended has none */
        return;
    g_array_set_size(self->mapped, 0);
    task_mapping each;
    for (char *rest = maps; task_next_mapping(&rest, &each);) {
        if (each.is_code)
            add_code(self, &each, known);
    }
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
