/*
 * Just enough of gdb's remote protocol to look at a process. A process can have only one tracer, so
 * gdb cannot attach; and served like this it can neither write nor run anything.
 */
#include "stress/watchdog/scene.h"

#include <elf.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    MOST_BYTES = 0x4000 /* in one answer */
};

typedef struct session {
    const scene_thread *current, *selected;
    guint listed; /* threads */
    GString *answer;
} session;

static void add_hex(GString *answer, const void *bytes, size_t size) {
    for (size_t i = 0; i < size; i++)
        g_string_append_printf(answer, "%02x", ((const uint8_t *)bytes)[i]);
}

/* gdb's order is DWARF's, but for the first four on x86, and then the pc. */
static void give_registers(session *self) {
    static const uint8_t x86_first[] = {0, 3, 2, 1};
    const cpu *kind = cpu_of_this_machine();
    const registers *state = &self->selected->state;
    for (unsigned i = 0; i < kind->register_count; i++) {
        bool is_moved = kind->elf_machine == EM_X86_64 && i < sizeof x86_first;
        if (self->selected->has_registers || (int)i == kind->sp)
            add_hex(self->answer, &state->values[is_moved ? x86_first[i] : i], sizeof(uint64_t));
        else
            g_string_append(self->answer, "xxxxxxxxxxxxxxxx");
    }
    add_hex(self->answer, &state->pc, sizeof state->pc);
}

/* START,LENGTH */
static size_t read_range(char *text, uint64_t *start) {
    *start = g_ascii_strtoull(text, &text, 16);
    return MIN(g_ascii_strtoull(text + (*text == ','), NULL, 16), MOST_BYTES);
}

static void give_memory(session *self, char *range) {
    uint8_t bytes[MOST_BYTES];
    uint64_t start;
    size_t size = read_range(range, &start);
    add_hex(self->answer, bytes,
            image_read_some(self->current->process->memory, start, bytes, size));
    if (!self->answer->len)
        g_string_append(self->answer, "E01");
}

/* It tells gdb where the program was loaded. */
static void give_auxiliary_vector(session *self, char *range) {
    g_autofree char *path = g_strdup_printf("/proc/%d/auxv", self->current->about.id);
    g_autofree char *bytes = NULL;
    gsize size = 0;
    g_file_get_contents(path, &bytes, &size, NULL);
    uint64_t start;
    size_t length = read_range(range, &start);
    g_string_append_c(self->answer, start + length < size ? 'm' : 'l');
    for (size_t i = start; i < MIN(size, start + length); i++) {
        bool is_special = bytes[i] && strchr("#$}*", bytes[i]);
        if (is_special)
            g_string_append_c(self->answer, '}');
        g_string_append_c(self->answer, (char)(bytes[i] ^ (is_special ? 0x20 : 0)));
    }
}

static void give_next_thread(session *self) {
    const GPtrArray *threads = self->current->process->threads;
    if (self->listed < threads->len)
        g_string_printf(self->answer, "m%x",
                        ((const scene_thread *)threads->pdata[self->listed++])->about.id);
    else
        g_string_assign(self->answer, "l");
}

static void select_thread(session *self, const char *id) {
    for (EACH_OF(scene_thread, each, self->current->process->threads)) {
        if (each->about.id == g_ascii_strtoll(id, NULL, 16))
            self->selected = each;
    }
    g_string_assign(self->answer, "OK");
}

/* An empty answer means "not supported". */
static void answer(session *self, char *request) {
    static const char read_vector[] = "qXfer:auxv:read::";
    if (g_str_equal(request, "qfThreadInfo"))
        self->listed = 0;
    if (*request == 'm')
        give_memory(self, request + 1);
    else if (*request == 'g')
        give_registers(self);
    else if (g_str_has_prefix(request, "Hg"))
        select_thread(self, request + 2);
    else if (*request == 'H' || *request == 'T' || *request == 'D')
        g_string_assign(self->answer, "OK");
    else if (*request && strchr("MXGP", *request))
        g_string_assign(self->answer, "E01");
    else if (*request == '?')
        g_string_printf(self->answer, "T05thread:%x;", self->current->about.id);
    else if (g_str_has_prefix(request, "qSupported"))
        g_string_printf(self->answer, "PacketSize=%x;qXfer:auxv:read+", MOST_BYTES);
    else if (g_str_has_prefix(request, read_vector))
        give_auxiliary_vector(self, request + strlen(read_vector));
    else if (g_str_has_suffix(request, "ThreadInfo"))
        give_next_thread(self);
    else if (g_str_equal(request, "qAttached"))
        g_string_assign(self->answer, "1");
}

/* + acknowledges the request. Then comes $, the answer, # and its checksum. */
static bool send_answer(GString *packet, int socket) {
    uint8_t sum = 0;
    for (size_t i = 0; i < packet->len; i++)
        sum += (uint8_t)packet->str[i];
    g_string_append_printf(g_string_prepend(packet, "+$"), "#%02x", sum);
    return TEMP_FAILURE_RETRY(send(socket, packet->str, packet->len, MSG_NOSIGNAL)) ==
           (ssize_t)packet->len;
}

void scene_serve_gdb(const scene_thread *current, int socket) {
    g_autoptr(GString) packet = g_string_new(NULL);
    session self = {current, current, .answer = packet};
    FILE *requests = fdopen(dup(socket), "r");
    g_autofree char *text = NULL;
    size_t room = 0;
    for (ssize_t size; requests && (size = getdelim(&text, &room, '#', requests)) > 0;) {
        char *start = memchr(text, '$', (size_t)size);
        if (!start)
            continue;
        text[size - 1] = '\0';
        g_string_truncate(packet, 0);
        answer(&self, start + 1);
        if (!send_answer(packet, socket))
            break;
    }
    if (requests)
        fclose(requests);
}
