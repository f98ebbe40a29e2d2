/* A witness in words, for scripts, and as a picture. */
#include "gc/witness.h"
#include "heap/places.h"

typedef enum act_kind {
    ACT_READ,
    ACT_HIDE,
    ACT_CUT,
    ACT_END,
    ACT_USE,
    ACT_KINDS
} act_kind;

static const char *const act_names[] = {"weak_read", "hide", "cut", "end", "use"};
static const char *const colour_names[] = {"white", "grey", "black"};
static const report_colour paints[] = {REPORT_WHITE, REPORT_GREY, REPORT_BLACK};

typedef struct act {
    act_kind kind;
    gc_scene scene;
} act;

static bool comes_after(const act *a, const act *b) {
    return a->scene.number > b->scene.number;
}

/* In the order in which they happened. */
static size_t list_acts(const gc_witness *self, act acts[ACT_KINDS]) {
    const gc_scene scenes[] = {self->read,
                               self->hide,
                               self->cut,
                               {.kind = INQ_GC_END, .number = self->loss.ended},
                               self->use};
    size_t count = 0;
    for (act_kind kind = 0; kind < ACT_KINDS; kind++) {
        if (!scenes[kind].kind)
            continue;
        act added = {kind, scenes[kind]};
        size_t place = count++;
        for (; place && comes_after(&acts[place - 1], &added); place--)
            acts[place] = acts[place - 1];
        acts[place] = added;
    }
    return count;
}

static const char *tell_hiding(const gc_witness *self, telling *words, const char *object) {
    if (!self->loss.holder)
        return tell(words, "takes %s into a local, on a stack that has been scanned", object);
    return tell(words, "stores the white %s into the %sblack %s", object,
                self->holder_is_new ? "new, " : "", tell_slot(words, self->hide.slot));
}

static const char *tell_cut(const gc_witness *self, telling *words, const char *object) {
    const gc_scene *cut = &self->cut;
    const char *through = cut->old.id == self->object.id
                              ? ""
                              : tell(words, ", through %s", tell_object(words, cut->old));
    return tell(words, "sets the %s %s to %s. That cuts the last path from a grey object to %s%s",
                colour_names[self->cut_holder_at_cut], tell_slot(words, cut->slot),
                tell_object(words, cut->value), object, through);
}

static const char *tell_act(const gc_witness *self, telling *words, const act *it) {
    const char *object = tell_object(words, self->object);
    const char *number = tell_count(words, it->scene.number);
    if (it->kind == ACT_END)
        return tell(words, "After event %s, marking ends with %s still white, so it is freed.",
                    number, object);
    const char *deed =
        it->kind == ACT_READ   ? tell(words, "reads the referent of %s, the only way to %s",
                                      tell_object(words, it->scene.slot.holder), object)
        : it->kind == ACT_HIDE ? tell_hiding(self, words, object)
        : it->kind == ACT_CUT
            ? tell_cut(self, words, object)
            : tell(words, "%s the freed %s", tell_use(&it->scene, self->object.id), object);
    return tell(words, "Event %s: %s %s.", number, tell_author(words, &it->scene), deed);
}

static const char *tell_missing_cut(const gc_witness *self, const gc_setup *setup) {
    if (self->is_unsure)
        return "Its paths changed too often to tell which store cut the last.";
    if (setup->rules.new_objects == NEW_ARE_YOUNG)
        return "Old objects count as black, and a young collection sees only their dirty cards.";
    return "No store cuts a path to it: no grey object leads to it, and only a stack holds it.";
}

static void list_for_scripts(const act *acts, size_t count, telling *words, report *into) {
    static const report_column columns[] = {{"step", NULL, REPORT_TEXT},
                                            {"event", NULL, REPORT_ID},
                                            {"thread", NULL, REPORT_TEXT},
                                            {"", NULL, REPORT_PLACE},
                                            {"context", NULL, REPORT_PLACE},
                                            {"slot", NULL, REPORT_NAME},
                                            {0}};
    report_table *table = report_add_table(into, "witness", NULL, columns);
    for (const act *it = acts; it < acts + count; it++) {
        const gc_scene *scene = &it->scene;
        bool has_slot = (it->kind == ACT_HIDE || it->kind == ACT_CUT) && scene->slot.holder.id;
        REPORT_ROW(
            table, report_text(act_names[it->kind]), report_id(scene->number),
            report_text(scene->thread ? inq_trace_thread(words->trace, scene->thread)->name : NULL),
            place_of_site(words->trace, scene->site), place_of_site(words->trace, scene->context),
            report_name(has_slot ? tell_slot(words, scene->slot) : NULL));
    }
}

void witness_report(const gc_witness *self, const gc_setup *setup, telling *words,
                    report_finding *finding) {
    const gc_object *object = &self->object;
    const char *class_name = inq_trace_class(words->trace, object->class_id)->name;
    report_add_detail(finding, "object", report_id(object->id));
    report_add_detail(finding, "class",
                      report_name(object->is_mirror ? "java.lang.Class" : class_name));
    report_add_detail(finding, "cycle", report_count(self->loss.cycle));
    report_add_evidence(finding, "In cycle %s it loses %s, %s %s.",
                        tell_count(words, self->loss.cycle), tell_object(words, *object),
                        object->site ? "allocated at" : "which the trace",
                        object->site ? tell_place(words, object->site, object->context)
                                     : "found without its allocation");
    act acts[ACT_KINDS];
    size_t count = list_acts(self, acts);
    for (size_t i = 0; setup->script && i < count; i++) /* else the picture's steps say this */
        report_add_evidence(finding, "%s", tell_act(self, words, &acts[i]));
    if (!self->cut.kind && !self->read.kind)
        report_add_evidence(finding, "%s", tell_missing_cut(self, setup));
    else if (!self->loss.holder && !self->hide.kind)
        report_add_evidence(finding,
                            "When marking ends only a root holds it, and roots have no barrier.");
    if (!self->use.kind)
        report_add_evidence(finding, "The program can still reach it. No later event names it, but "
                                     "a trace does not record loads.");
    list_for_scripts(acts, count, words, report_under_finding(finding));
}

typedef struct picture {
    report_graph *graph;
    size_t object, holder, cut_holder;
    size_t hidden_edge, cut_edge;
} picture;

static picture set_stage(const gc_witness *self, telling *words, report_finding *finding) {
    picture it = {.graph =
                      report_add_graph(report_under_finding(finding), "picture", "The witness")};
    const gc_scene *cut = &self->cut;
    bool is_in_heap = self->loss.holder && self->hide.kind;
    bool is_cut_first = cut->kind && (!self->hide.kind || cut->number < self->hide.number);
    it.object = report_add_node(it.graph, tell_object(words, self->object), REPORT_WHITE);
    it.holder = report_add_node(
        it.graph, is_in_heap ? tell_object(words, self->hide.slot.holder) : "a stack",
        is_in_heap && is_cut_first ? paints[self->holder_at_cut] : REPORT_BLACK);
    it.hidden_edge =
        report_add_edge(it.graph, it.holder, it.object,
                        is_in_heap ? tell_field(words, self->hide.slot) : NULL, REPORT_ABSENT);
    if (self->read.kind)
        report_add_edge(
            it.graph,
            report_add_node(it.graph, tell_object(words, self->read.slot.holder), REPORT_PLAIN),
            it.object, "weak", REPORT_PLAIN);
    if (!cut->kind)
        return it;
    inq_colour colour = is_cut_first ? self->cut_holder_at_cut : self->cut_holder_at_hide;
    it.cut_holder =
        cut->slot.holder.id == self->hide.slot.holder.id
            ? it.holder
            : report_add_node(it.graph, tell_object(words, cut->slot.holder), paints[colour]);
    size_t old = it.object;
    if (cut->old.id != self->object.id) {
        old = report_add_node(it.graph, tell_object(words, cut->old), REPORT_WHITE);
        report_add_edge(it.graph, old, it.object, "leads to", REPORT_PLAIN);
    }
    it.cut_edge =
        report_add_edge(it.graph, it.cut_holder, old, tell_field(words, cut->slot), REPORT_PLAIN);
    return it;
}

void witness_draw(const gc_witness *self, telling *words, report_finding *finding) {
    picture it = set_stage(self, words, finding);
    report_add_step(it.graph, "%s is white: the collector has yet to see it.",
                    tell_object(words, self->object));
    act acts[ACT_KINDS];
    size_t count = list_acts(self, acts);
    for (size_t i = 0; i < count; i++) {
        report_add_step(it.graph, "%s", tell_act(self, words, &acts[i]));
        if (acts[i].kind == ACT_HIDE) {
            report_paint_node(it.graph, it.holder, REPORT_BLACK);
            report_paint_edge(it.graph, it.hidden_edge, REPORT_PLAIN);
        } else if (acts[i].kind == ACT_CUT) {
            report_paint_node(it.graph, it.cut_holder, paints[self->cut_holder_at_cut]);
            report_paint_edge(it.graph, it.cut_edge, REPORT_ABSENT);
        } else if (acts[i].kind == ACT_END) {
            if (self->cut.kind && self->cut_holder_at_cut == INQ_GREY)
                report_paint_node(it.graph, it.cut_holder, REPORT_BLACK);
            report_paint_node(it.graph, it.object, REPORT_ALARM);
            report_paint_edge(it.graph, it.hidden_edge, REPORT_ALARM);
        }
    }
}
