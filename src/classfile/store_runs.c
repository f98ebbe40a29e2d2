#include "classfile/store_runs.h"

static member field_of(const rewriting *r, const step *store) {
    return pool_member(&r->ed.class->pool, store->at.operand);
}

/* Load the holder, push a local or a constant, and store it to a field that needs no linking. */
static bool is_plain_store(const rewriting *r, const step *load, uint32_t holder) {
    const method_flow *flow = r->ed.flow;
    const step *store = load + 2;
    if (flow->steps + flow->step_count - load < 3 || !is_reference_load(load->at.op) ||
        load->at.operand != holder || !is_plain_push(load[1].at.op) || load[1].is_target ||
        store->at.op != OP_PUTFIELD || store->is_target || store->receiver != RECEIVER_ORDINARY)
        return false;
    member field = field_of(r, store);
    return span_equals(field.owner, r->ed.class->name) && !has_own_hook(field);
}

/* A hook that reads the field again would credit both stores with the last value. */
static bool has_field(const store_run *run, const step *store) {
    for (uint32_t i = 0; i < run->count; i++) {
        if (run->stores[i]->at.operand == store->at.operand)
            return true;
    }
    return false;
}

static void extend(const rewriting *r, store_run *run, const step *load) {
    for (; is_plain_store(r, load, run->holder) && (!run->last || !load->is_target); load += 3) {
        if (is_reference_type(field_of(r, load + 2).descriptor)) {
            if (run->count == RUN_LIMIT || has_field(run, load + 2))
                return;
            run->stores[run->count++] = load + 2;
        }
        run->last = load + 2;
    }
}

store_run store_run_at(const rewriting *r, const step *first, bool must_name_this) {
    store_run run = {.holder = first->at.operand};
    if (first->receiver == RECEIVER_UNINITIALIZED_THIS && calls_object_constructor(r, first) &&
        first->this_state == THIS_IN_FIRST_LOCAL)
        run = (store_run){first, .constructs = true, .holder = 0};
    if (!(run.constructs && must_name_this) && takes_route(r, ROUTE_PUTFIELD))
        extend(r, &run, first + run.constructs);
    return run.constructs || run.count > 1 ? run : (store_run){0};
}

void store_run_hook(rewriting *r, const store_run *run) {
    static const char *const descriptors[] = {"(" OBJECT ")V", "(" OBJECT OBJECT "I)V",
                                              "(" OBJECT OBJECT OBJECT "I)V",
                                              "(" OBJECT OBJECT OBJECT OBJECT "I)V"};
    editor *ed = &r->ed;
    field_store stores[RUN_LIMIT];
    emit_local(ed, OP_ILOAD, 'L', run->holder);
    for (uint32_t i = 0; i < run->count; i++) {
        const step *store = run->stores[i];
        put_span(&ed->out, (span){store[-1].at.bytes, store[-1].at.size});
        stores[i] = (field_store){site_at(r, store->line), field_of(r, store)};
    }
    if (run->count)
        emit_int(ed, (int32_t)r->host->probes(stores, run->count));
    emit_hook(r, run->constructs ? "constructed" : "stored", descriptors[run->count]);
}
