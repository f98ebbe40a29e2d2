/*
 * A trap is lifted as soon as a thread hits it, so other threads pass freely while that one is
 * held. If more hits are wanted, the thread then steps over the instruction, and the trap returns.
 *
 * So a thread may report a trap that is gone by now, and a forked child has copies of traps that it
 * was never given. Neither needs any bookkeeping: no site starts with a trap in the file, so every
 * trap on a site is ours, and putting the file's byte back is always right.
 */
#include "stress/tracer/traps.h"

#include "stress/sites/machine.h"

#include <sys/syscall.h>

enum {
    MAX_SURVEYED_CALLS = 20000
};

typedef struct breakpoint {
    site *place;
    int stall; /* its index in the plan; -1 in the loader */
    bool is_lifted;
    bool is_waiting; /* lifted until another hold has ended */
} breakpoint;

traced_process *traced_process_new(pid_t pid) {
    traced_process *self = g_new(traced_process, 1);
    *self = (traced_process){pid, space_new(),
                             .breakpoints = g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    return self;
}

void traced_process_free(traced_process *self) {
    space_free(self->space);
    g_hash_table_unref(self->breakpoints);
    g_free(self);
}

static bool is_concurrent(const traced_process *process) {
    return process->has_threads || process->has_forked;
}

static bool is_at_call(const stall *planned) {
    return planned->kind == STALL_CALL || planned->kind == STALL_RETURN;
}

static bool has_begun(const traps *self, const traced_process *process, const stall *planned) {
    bool has_company = is_at_call(planned) ? self->has_company : is_concurrent(process);
    return self->elapsed >= planned->from_micros && (!planned->awaits_threads || has_company);
}

static stall_effect *count_of(traps *self, site *place) {
    stall_effect *count = g_hash_table_lookup(self->counts, place);
    if (!count) {
        count = g_new0(stall_effect, 1);
        g_hash_table_insert(self->counts, place, count);
    }
    return count;
}

/* Returns whether the module has any such site. */
static bool plant_stall(traps *self, traced_process *process, const mapped_module *in, int index) {
    const stall *planned = index < 0 ? NULL : &self->trial->stalls.stalls[index];
    const GPtrArray *sites = module_sites_of(in->code, planned);
    for (guint i = 0; i < sites->len; i++) {
        site *place = sites->pdata[i];
        void *address = GSIZE_TO_POINTER(place->address + in->bias);
        const breakpoint *old = g_hash_table_lookup(process->breakpoints, address);
        if ((old && old->place == place) ||
            (planned && count_of(self, place)->holds >= planned->times))
            continue;
        g_hash_table_insert(process->breakpoints, address,
                            g_memdup2(&(breakpoint){place, .stall = index}, sizeof(breakpoint)));
        space_plant(process->space, in, &place, 1);
    }
    return sites->len;
}

/* Returns whether the stall may have sites in libraries that are yet to come. */
static bool plant_everywhere(traps *self, traced_process *process, int index) {
    bool is_found = false;
    for (guint i = 0; i < process->space->mapped->len; i++) {
        const mapped_module *in = &g_array_index(process->space->mapped, mapped_module, i);
        if ((in->code->kind == MODULE_LOADER) == (index < 0))
            is_found |= plant_stall(self, process, in, index);
    }
    return index >= 0 && (!is_found || self->trial->stalls.stalls[index].kind == STALL_LINE);
}

static bool is_among(const GArray *mapped, const mapped_module *wanted) {
    for (guint i = 0; i < mapped->len; i++) {
        const mapped_module *each = &g_array_index(mapped, mapped_module, i);
        if (each->code == wanted->code && each->start == wanted->start)
            return true;
    }
    return false;
}

/* A shell forks all the time, so the system's own code counts only where it has threads. */
static void plant_survey(survey *findings, traced_process *process, const GArray *done) {
    findings->has_jit |= process->space->has_jit;
    for (guint i = 0; i < process->space->mapped->len; i++) {
        const mapped_module *in = &g_array_index(process->space->mapped, mapped_module, i);
        if ((done && is_among(done, in)) ||
            (in->code->kind != MODULE_OWN && !process->has_threads && !findings->only))
            continue;
        const GPtrArray *sites = module_all_sites(in->code, findings->only);
        g_autoptr(GPtrArray) unknown = g_ptr_array_new();
        for (guint j = 0; j < sites->len; j++) {
            if (!findings->known || !g_hash_table_contains(findings->known, sites->pdata[j]))
                g_ptr_array_add(unknown, sites->pdata[j]);
        }
        findings->is_unsure |= unknown->len && !in->code->has_lines;
        space_plant(process->space, in, (site **)unknown->pdata, unknown->len);
    }
}

static gboolean is_unmapped(void *address, void *value, void *data) {
    return space_site_at(data, GPOINTER_TO_SIZE(address)) != ((breakpoint *)value)->place;
}

static void plant(traps *self, traced_process *process, pid_t thread, bool surveys_anew) {
    const stall_plan *plan = &self->trial->stalls;
    bool is_needed = self->trial->survey;
    for (unsigned i = 0; i < plan->count; i++)
        is_needed |= !is_at_call(&plan->stalls[i]);
    if (!is_needed)
        return;
    g_autoptr(GArray) before = g_array_copy(process->space->mapped);
    space_scan(process->space, thread, self->trial->known);
    process->is_scanned = true;
    self->trial->has_leak_check |= process->space->has_leak_check;
    g_hash_table_foreach_remove(process->breakpoints, is_unmapped, process->space);

    bool awaits_libraries = self->trial->survey;
    for (unsigned i = 0; i < plan->count; i++) {
        if (!is_at_call(&plan->stalls[i]) && has_begun(self, process, &plan->stalls[i]))
            awaits_libraries |= plant_everywhere(self, process, (int)i);
    }
    if (self->trial->survey)
        plant_survey(self->trial->survey, process, surveys_anew ? NULL : before);
    if (awaits_libraries)
        plant_everywhere(self, process, -1);
}

void traps_plant(traps *self, traced_process *process, pid_t thread) {
    plant(self, process, thread, false);
}

void traps_note_company(traps *self, traced_process *process, pid_t thread, bool is_thread) {
    bool *flag = is_thread ? &process->has_threads : &process->has_forked;
    self->has_company = true;
    if (*flag || process->has_threads)
        return;
    *flag = true;
    bool is_awaited = self->trial->survey;
    for (unsigned i = 0; i < self->trial->stalls.count; i++)
        is_awaited |= self->trial->stalls.stalls[i].awaits_threads;
    if (is_awaited)
        plant(self, process, thread, true);
}

static bool must_wait(const traps *self, const stall_effect *count, const stall *planned) {
    return planned->is_alone && self->is_holding && count->hits >= planned->skip;
}

static uint32_t count_hit(stall_effect *count, const stall *planned) {
    if (count->holds >= planned->times || count->hits++ < planned->skip ||
        (count->hits - 1 - planned->skip) % planned->every)
        return 0;
    count->holds++;
    return MAX(planned->hold_micros, 1);
}

bool traps_hit(traps *self, traced_process *process, pid_t thread, uint64_t address, hold *order) {
    if (!process->is_scanned)
        traps_plant(self, process, thread);
    breakpoint *hit = g_hash_table_lookup(process->breakpoints, GSIZE_TO_POINTER(address));
    site *place = hit ? hit->place : space_site_at(process->space, address);
    if (!place)
        return false;
    space_write(process->space, address, place->first_byte);
    *order = (hold){0};
    if (!hit && self->trial->survey)
        g_array_append_vals(self->trial->survey->visits,
                            &(visit){place, thread, is_concurrent(process)}, 1);
    if (!hit || hit->is_lifted)
        return true;
    hit->is_lifted = true;
    if (hit->stall < 0) {
        order->trap = address;
        traps_plant(self, process, thread);
        return true;
    }
    const stall *planned = &self->trial->stalls.stalls[hit->stall];
    stall_effect *count = count_of(self, place), *effect = &self->trial->effects[hit->stall];
    hit->is_waiting = must_wait(self, count, planned);
    effect->has_waited |= hit->is_waiting;
    if (hit->is_waiting)
        return true;
    order->micros = count_hit(count, planned);
    order->trap = count->holds < planned->times ? address : 0;
    effect->hits = MAX(effect->hits, count->hits);
    effect->holds += order->micros > 0;
    return true;
}

bool traps_are_hidden(const traced_process *process) {
    return process->is_scanned && process->space->memory < 0;
}

void traps_rearm(traced_process *process, uint64_t address) {
    breakpoint *lifted = g_hash_table_lookup(process->breakpoints, GSIZE_TO_POINTER(address));
    if (!lifted)
        return;
    lifted->is_lifted = false;
    space_write(process->space, address, MACHINE_TRAP);
}

void traps_end_wait(traced_process *process) {
    GHashTableIter all;
    g_hash_table_iter_init(&all, process->breakpoints);
    void *address;
    for (breakpoint *each; g_hash_table_iter_next(&all, &address, (void **)&each);) {
        if (each->is_waiting)
            traps_rearm(process, GPOINTER_TO_SIZE(address));
        each->is_waiting = false;
    }
}

/* Later surveys are to disturb the run as little as they can. */
static bool is_surveying_calls(const traps *self) {
    const survey *findings = self->trial->survey;
    return findings && !findings->known && self->surveyed_calls < MAX_SURVEYED_CALLS;
}

static void survey_call(traps *self, traced_process *process, pid_t thread, uint64_t number) {
    self->surveyed_calls++;
    if (number < SURVEYED_CALLS && self->has_company)
        self->trial->survey->calls[number]++;
    if (number == SYS_exit_group)
        traps_plant(self, process, thread); /* a last look for compiled code */
}

hold traps_call(traps *self, traced_process *process, pid_t thread, stall_kind kind,
                uint64_t number) {
    if (number == SYS_ptrace)
        self->trial->obstacle = OBSTACLE_OWN_PTRACE;
    if (is_surveying_calls(self) && kind == STALL_CALL)
        survey_call(self, process, thread, number);
    hold order = {0};
    for (unsigned i = 0; i < self->trial->stalls.count; i++) {
        const stall *planned = &self->trial->stalls.stalls[i];
        if (planned->kind == kind && planned->number == number &&
            has_begun(self, process, planned) &&
            !must_wait(self, &self->trial->effects[i], planned))
            order.micros += count_hit(&self->trial->effects[i], planned);
    }
    return order;
}

int64_t traps_next_start(const traps *self) {
    int64_t next = 0;
    for (unsigned i = 0; i < self->trial->stalls.count; i++) {
        int64_t from = self->trial->stalls.stalls[i].from_micros;
        if (from > self->elapsed && (!next || from < next))
            next = from;
    }
    return next;
}

bool traps_need_calls(const traps *self) {
    for (unsigned i = 0; i < self->trial->stalls.count; i++) {
        const stall *planned = &self->trial->stalls.stalls[i];
        if (is_at_call(planned) && self->trial->effects[i].holds < planned->times &&
            (!planned->awaits_threads || self->has_company))
            return true;
    }
    return is_surveying_calls(self);
}
