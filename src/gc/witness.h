/* How an object came to be lost. */
#ifndef INQUEST_GC_WITNESS_H
#define INQUEST_GC_WITNESS_H

#include "gc/scenes.h"
#include "gc/simulation.h"
#include "report/report.h"

typedef struct gc_witness {
    gc_loss loss;
    gc_object object;
    gc_scene read;  /* of the weak reference through which the program got it */
    gc_scene hide;  /* the store into the marked holder, or else the latest local to take it */
    gc_scene cut;   /* the store that cut its last path from a grey object */
    gc_scene use;   /* the first event to name it after marking ended */
    bool is_unsure; /* the search for the cut was given up */

    bool holder_is_new;
    inq_colour holder_at_cut, cut_holder_at_hide, cut_holder_at_cut;
} gc_witness;

/* Runs the same simulation again, and watches the object that it lost. */
gc_witness witness_find(inq_trace *trace, const future *known, const gc_setup *setup,
                        const gc_loss *loss);

void witness_report(const gc_witness *self, const gc_setup *setup, telling *words,
                    report_finding *finding);
/* A picture of the few objects involved. */
void witness_draw(const gc_witness *self, telling *words, report_finding *finding);

#endif
