/* The findings on a result that went wrong. */
#include "gc/barriers.h"
#include "gc/results.h"
#include "gc/witness.h"
#include "heap/places.h"

#include <inttypes.h>

static bool lacks_rescan(const gc_setup *setup) {
    return setup->collector->step && setup->rules.stacks == INQ_STACKS_ONCE &&
           collector_rules(setup->collector, setup->rules.barrier).stacks == INQ_STACKS_TWICE;
}

const char *results_tell_setup(telling *words, const gc_setup *setup) {
    const inq_barrier *barrier = setup->rules.barrier;
    const char *text = setup->collector->name;
    if (barrier == &barrier_none)
        text = tell(words, "%s with no barrier", text);
    else if (barrier != setup->collector->rules.barrier)
        text = tell(words, "%s with the barrier %s", text, barrier->name);
    if (setup->rules.skips_weak_reads && barrier && barrier->weak_read)
        text = tell(words, "%s, without its weak-read barrier,", text);
    return lacks_rescan(setup) ? tell(words, "%s, without its stack rescan,", text) : text;
}

static const char *tell_cure(const gc_witness *witness, const gc_setup *setup) {
    if (setup->rules.new_objects == NEW_ARE_YOUNG)
        return "The barrier must dirty the card of each old object that gains a young one.";
    if (witness->read.kind && !witness->cut.kind)
        return "Reading a weak reference must shade the referent, unless stacks are scanned again "
               "and stores shade what they store.";
    if (!witness->loss.holder)
        return "Either the cut must shade the old value, or the last pause must scan stacks again.";
    if (!witness->cut.kind)
        return "A thread whose stack is grey must shade what it stores.";
    return "Either the store into the black object must be noticed (incremental update), or the "
           "cut must, whatever its holder's colour (snapshot at the beginning).";
}

void results_report_loss(const gc_result *result, inq_trace *trace, const future *known,
                         report *into) {
    g_auto(telling) words = telling_new(trace);
    const gc_setup *setup = &result->setup;
    report_finding *finding =
        report_add_finding(into, REPORT_ERROR, "lost_object", "%s %s %s.",
                           results_tell_setup(&words, setup), setup->script ? "can lose" : "loses",
                           tell_many(&words, result->counts.lost_objects, "live object"));
    report_add_detail(finding, "collector", report_name(setup->collector->name));
    gc_witness witness = witness_find(trace, known, setup, &result->loss);
    witness_report(&witness, setup, &words, finding);
    report_add_advice(finding, "%s", tell_cure(&witness, setup));
    if (setup->script)
        explore_draw(trace, known, setup, &words, finding);
    else
        witness_draw(&witness, &words, finding);
}

static const char *tell_occupant(telling *words, const gc_stale *stale) {
    if (!stale->occupant.id)
        return "That address is then in free space";
    const char *occupant = tell_object(words, stale->occupant);
    return stale->offset
               ? tell(words, "That address is then %s into %s, so it reads a false header",
                      tell_many(words, stale->offset, "byte"), occupant)
               : tell(words, "That address is then another object's, %s", occupant);
}

static void tell_stale_use(telling *words, const gc_stale *stale, report_finding *finding) {
    const char *number = tell_count(words, stale->use.number);
    const char *object = tell_object(words, stale->object);
    if (stale->fate == STALE_UNUSED) {
        report_add_evidence(finding, "Neither the program nor a later marking is seen to use one.");
        return;
    }
    report_add_evidence(finding, "After event %s, the old region is freed.",
                        tell_count(words, stale->freed_at));
    if (stale->fate == STALE_USED_BY_MARKER)
        report_add_evidence(finding,
                            "By event %s, the next marking has scanned %s and followed it.", number,
                            tell_object(words, stale->slot.holder));
    else
        report_add_evidence(
            finding, "Event %s: %s %s %s. No root or store has given it the new address.", number,
            tell_author(words, &stale->use), tell_use(&stale->use, stale->object.id), object);
    report_add_evidence(finding, "%s.", tell_occupant(words, stale));
    report_add_detail(finding, "use.event", report_id(stale->use.number));
    report_add_detail(finding, "use.by",
                      report_text(stale->fate == STALE_USED_BY_MARKER ? "marker" : "program"));
    report_add_detail(finding, "use.place", place_of_site(words->trace, stale->use.site));
}

void results_report_stale(const gc_result *result, const inq_trace *trace, report *into) {
    g_auto(telling) words = telling_new(trace);
    const gc_stale *stale = &result->stale;
    report_finding *finding = report_add_finding(
        into, REPORT_ERROR, "stale_reference", "The faulty compare-and-swap leaves %s.",
        tell_many(&words, result->counts.stale_references, "stale reference"));
    report_add_detail(finding, "collector", report_name(result->setup.collector->name));
    report_add_advice(finding, "Suspect the swap if a real JVM crashes like this: at a use, far "
                               "from the cause, and in another place each time.");
    if (!stale->object.id)
        return;
    const char *from = tell(&words, "0x%08" PRIx32, stale->from);
    const char *to = tell(&words, "0x%08" PRIx32, stale->to);
    report_add_detail(finding, "object", report_id(stale->object.id));
    report_add_detail(finding, "slot", report_name(tell_slot(&words, stale->slot)));
    report_add_detail(finding, "from", report_text(from));
    report_add_detail(finding, "to", report_text(to));
    report_add_detail(finding, "failed_at", report_id(stale->failed_at));
    report_add_evidence(finding, "In cycle %s, %s moves from the compressed address %s to %s.",
                        tell_count(&words, stale->cycle), tell_object(&words, stale->object), from,
                        to);
    report_add_evidence(finding,
                        "After event %s, the swap that should update %s stores nothing, because "
                        "%s has bit 31 set.",
                        tell_count(&words, stale->failed_at), tell_slot(&words, stale->slot), from);
    tell_stale_use(&words, stale, finding);
}
