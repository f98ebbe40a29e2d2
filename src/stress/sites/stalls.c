#include "stress/sites/stalls.h"

#include "report/shell.h"

#include <inttypes.h>
#include <string.h>
#include <sys/syscall.h>

enum {
    DEFAULT_HOLD_MICROS = 5000,
    LARGEST_SETTING = 1000 * G_USEC_PER_SEC,
};

/* Those at which threads and processes meet. */
/* clang-format off */
#define CALL(name) {#name, SYS_##name}
static const struct {
    const char *name;
    unsigned number;
} calls[] = {
    CALL(futex), CALL(sched_yield), CALL(nanosleep), CALL(clock_nanosleep), CALL(read), CALL(write),
    CALL(readv), CALL(writev), CALL(pread64), CALL(pwrite64), CALL(openat), CALL(close),
    CALL(flock), CALL(fcntl), CALL(ftruncate), CALL(mkdirat), CALL(unlinkat), CALL(renameat2),
    CALL(munmap), CALL(mprotect), CALL(ppoll), CALL(pselect6), CALL(epoll_pwait), CALL(epoll_ctl),
    CALL(accept4), CALL(connect), CALL(listen), CALL(sendto), CALL(recvfrom), CALL(sendmsg),
    CALL(recvmsg), CALL(wait4), CALL(kill), CALL(tgkill), CALL(clone), CALL(clone3), CALL(exit),
    CALL(exit_group),
#ifdef SYS_poll /* newer CPUs have only the general forms */
    CALL(poll), CALL(select), CALL(epoll_wait), CALL(accept), CALL(mkdir), CALL(unlink),
    CALL(rename),
#endif
};
/* clang-format on */

const char *stall_call_name(uint64_t number) {
    for (size_t i = 0; i < G_N_ELEMENTS(calls); i++) {
        if (calls[i].number == number)
            return g_intern_static_string(calls[i].name);
    }
    return NULL;
}

static bool parse_call(stall *self, stall_kind kind, const char *name) {
    for (size_t i = 0; i < G_N_ELEMENTS(calls); i++) {
        if (g_str_equal(calls[i].name, name)) {
            self->kind = kind;
            self->name = stall_call_name(calls[i].number);
            self->number = calls[i].number;
            return true;
        }
    }
    return false;
}

/* The groups of the pattern, from index 1, or NULL if it does not match. */
static GStrv groups_of(const char *pattern, const char *text) {
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(regex, text, 0, &match) ? g_match_info_fetch_all(match) : NULL;
}

static bool parse_place(stall *self, const char *text) {
    g_auto(GStrv) call = groups_of("^(before|after):(\\w+)$", text);
    g_auto(GStrv) address = groups_of("^(.+)\\+0x([[:xdigit:]]{1,16})$", text);
    g_auto(GStrv) line = groups_of("^(?:\\./)?(.+):([1-9]\\d{0,8})(?:#([1-9]\\d{0,8}))?$", text);
    if (call)
        return parse_call(self, call[1][0] == 'b' ? STALL_CALL : STALL_RETURN, call[2]);
    char **parts = address ? address : line;
    if (!parts)
        return false;
    self->kind = address ? STALL_ADDRESS : STALL_LINE;
    self->name = g_intern_string(parts[1]);
    self->number = g_ascii_strtoull(parts[2], NULL, address ? 16 : 10);
    self->nth = parts[3] ? g_ascii_strtoull(parts[3], NULL, 10) : 0;
    return true;
}

static bool parse_setting(stall *self, const char *text) {
    g_auto(GStrv) time = groups_of("^ *(hold|from)=(\\d+(?:\\.\\d+)?)(us|ms|s)$", text);
    g_auto(GStrv) count = groups_of("^ *(skip|every|times)=(\\d+)$", text);
    char **parts = time ? time : count;
    bool awaits_threads = g_str_equal(text, "from=threads"), is_alone = g_str_equal(text, "alone");
    self->awaits_threads |= awaits_threads;
    self->is_alone |= is_alone;
    if (!parts)
        return awaits_threads || is_alone;
    double scale = !time || time[3][0] == 'u' ? 1 : time[3][0] == 'm' ? 1e3 : 1e6;
    double value = g_ascii_strtod(parts[2], NULL) * scale + 0.5;
    uint32_t *setting = g_str_equal(parts[1], "hold")    ? &self->hold_micros
                        : g_str_equal(parts[1], "from")  ? &self->from_micros
                        : g_str_equal(parts[1], "skip")  ? &self->skip
                        : g_str_equal(parts[1], "every") ? &self->every
                                                         : &self->times;
    *setting = (uint32_t)MIN(value, LARGEST_SETTING + 1);
    return *setting <= LARGEST_SETTING && self->every && self->times;
}

static bool refuse(GError **error, const char *text, const char *part, const char *cause) {
    g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE, "--stall %s: `%s` %s", text, part,
                cause);
    return false;
}

bool stall_plan_add(stall_plan *plan, const char *text, GError **error) {
    stall added = {.hold_micros = DEFAULT_HOLD_MICROS, .every = 1, .times = 1};
    g_auto(GStrv) parts = g_strsplit(text, ",", 0);
    if (!parts[0] || !parse_place(&added, parts[0]))
        return refuse(error, text, parts[0] ? parts[0] : "",
                      "is no place such as queue.c:42, libqueue.so+0x1a2b or before:futex");
    for (char **part = parts + 1; *part; part++) {
        if (!parse_setting(&added, *part))
            return refuse(error, text, *part,
                          "is no setting such as hold=2ms, from=1s, skip=10, every=5 or times=3");
    }
    if (plan->count == MAX_STALLS)
        return refuse(error, text, parts[0], "is one stall too many: 16 is the limit");
    plan->stalls[plan->count++] = added;
    return true;
}

char *stall_format_place(const stall *self) {
    if (self->kind == STALL_ADDRESS)
        return g_strdup_printf("%s+0x%" PRIx64, self->name, self->number);
    if (self->kind != STALL_LINE)
        return g_strconcat(self->kind == STALL_CALL ? "before:" : "after:", self->name, NULL);
    return self->nth ? g_strdup_printf("%s:%" PRIu64 "#%u", self->name, self->number, self->nth)
                     : g_strdup_printf("%s:%" PRIu64, self->name, self->number);
}

char *stall_format(const stall *self) {
    g_autofree char *place = stall_format_place(self);
    GString *text = g_string_new(place);
    g_string_append_printf(text, ",hold=%.10gms", self->hold_micros / 1e3);
    if (self->awaits_threads)
        g_string_append(text, ",from=threads");
    if (self->from_micros)
        g_string_append_printf(text, ",from=%.10gms", self->from_micros / 1e3);
    if (self->skip)
        g_string_append_printf(text, ",skip=%u", self->skip);
    if (self->every > 1)
        g_string_append_printf(text, ",every=%u", self->every);
    if (self->times > 1)
        g_string_append_printf(text, ",times=%u", self->times);
    if (self->is_alone)
        g_string_append(text, ",alone");
    return g_string_free(text, FALSE);
}

char *stall_plan_options(const stall_plan *plan) {
    GString *options = g_string_new(NULL);
    for (unsigned i = 0; i < plan->count; i++) {
        g_autofree char *text = stall_format(&plan->stalls[i]), *word = shell_word(text);
        g_string_append_printf(options, "%s--stall %s", i ? " " : "", word);
    }
    return g_string_free(options, FALSE);
}
