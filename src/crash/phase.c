#include "crash/phase.h"

#define MARKING "concurrent marking"

enum {
    DEEPEST_FRAME = 16
};

/* Each is known by the VM's functions, by the names of its threads, by its VM operations, and by
 * Shenandoah's status. A full collection marks too, so it comes first. */
static const struct {
    const char *name, *functions, *threads, *operations, *status;
} phases[] = {
    {"a full collection",
     "FullGC|MarkSweep::|MarkAndPush|ParallelCompact|ParCompactionManager|AdjustPointer|"
     "MarkCompact",
     "", "CollectFull|SystemGC|SerialGCCollect|ParallelGCCollect|FullGC", "full gc"},
    {MARKING,
     "G1CM|ConcurrentMark:|ConcurrentMarkThread|ConcurrentMarking|CMTask::|CMBitMap|CMOopClosure|"
     "CMSConcMarking|MarkFromRootsClosure|ZMark|XMark|ShenandoahMark|SATB",
     "^G1 Conc#|^G1 Main Marker|^G1 Marker|^CMS ", "Remark|ZMarkEnd|FinalMark", "marking"},
    {"the updating of references", "UpdateRefs|UpdateHeapRefs|ShenandoahRootUpdater", "",
     "UpdateRefs", "updating refs"},
    {"evacuation",
     "copy_to_survivor|G1ParScan|G1ParCopy|G1ParTask|G1ParEvac|G1Evacuate|G1RootProcessor|"
     "G1ScanCard|PSPromotion|Scavenge|ParNew|DefNew|ShenandoahEvac|evacuate_object|ZRelocate",
     "", "CollectForAllocation|FailedAllocation|IncCollectionPause|InitiateConcMark|ZRelocate",
     "evacuating"},
    {"concurrent refinement", "RefineThread|RefineOop|refine_card|refine_buffer", "^G1 Refine", "",
     ""},
    {"class unloading", "do_unloading|ClassLoaderDataGraph::|ClassUnloading", "", "", ""},
    {"reference processing", "ReferenceProcessor|RefProc", "", "", ""},
};

static bool is_collectors_thread(const crash_thread *thread) {
    return crash_has_any(thread->type, "GCTaskThread|ConcurrentGCThread") ||
           (!crash_is(thread->type, "JavaThread") &&
            crash_has_any(thread->name, "GC |^G1 |^ZWorker|^XWorker|^ZDriver|^Shenandoah"));
}

static bool is_operation(const crash_event *event) {
    return crash_has_any(event->what, "^Executing ");
}

/* The one that was under way: the crashed thread's own, or the last to start if it did not end. */
static crash_line current_operation(const crash_log *log) {
    const crash_event *last = NULL;
    for (EACH_ITEM(crash_event, each, log->events)) {
        if (is_operation(each))
            last = each;
    }
    return log->jvm.operation.number || !last || g_str_has_suffix(last->what, " done")
               ? log->jvm.operation
               : last->line;
}

/* The pause that began a cycle of marking, if none has ended it. */
static crash_line start_of_marking(const crash_log *log) {
    crash_line start = {0};
    for (EACH_ITEM(crash_event, each, log->events)) {
        if (!is_operation(each))
            continue;
        if (crash_has_any(each->what, "InitiateConcMark|CMS_Initial_Mark|MarkStart|InitMark"))
            start = each->line;
        else if (crash_has_any(each->what, "Remark|G1Concurrent|CGC_Op|MarkEnd|FinalMark|Full"))
            start = (crash_line){0};
    }
    return start;
}

crash_phase crash_phase_of(const crash_log *log, const crash_stack *stack) {
    const crash_thread *thread = &log->thread;
    bool is_collectors = is_collectors_thread(thread);
    /* A thread dump goes through the collector's classes too, to list their threads. */
    bool is_in_vm = stack->owner && stack->owner->kind == 'V' &&
                    !crash_find_frame(stack->native, DEEPEST_FRAME, "Threads::print|threads_on(");
    for (size_t i = 0; is_in_vm && i < G_N_ELEMENTS(phases); i++) {
        const crash_frame *frame =
            crash_find_frame(stack->native, DEEPEST_FRAME, phases[i].functions);
        if (frame)
            return (crash_phase){phases[i].name, frame->line, true};
    }
    crash_line operation = current_operation(log);
    bool works_in_pause = is_collectors || crash_is(thread->type, "VMThread");
    for (size_t i = 0; i < G_N_ELEMENTS(phases); i++) {
        if (is_collectors && crash_has_any(thread->name, phases[i].threads))
            return (crash_phase){phases[i].name, thread->line, true};
    }
    for (size_t i = 0; i < G_N_ELEMENTS(phases); i++) {
        if (works_in_pause && crash_has_any(operation.text, phases[i].operations))
            return (crash_phase){phases[i].name, operation, true};
        if (crash_has_any(log->jvm.gc_status.text, phases[i].status))
            return (crash_phase){phases[i].name, log->jvm.gc_status, is_collectors};
    }
    /* Up to JDK 8 threads have no names, but these two collectors' workers run between pauses only
     * to mark. */
    if (crash_has(log->jvm.state.text, "not at safepoint") && !thread->name &&
        (crash_is(log->jvm.gc, "cms")
             ? is_collectors
             : crash_is(log->jvm.gc, "g1") && crash_is(thread->type, "GCTaskThread")))
        return (crash_phase){MARKING, thread->line, true};
    crash_line start = start_of_marking(log);
    return start.number ? (crash_phase){MARKING, start, is_collectors}
                        : (crash_phase){NULL, thread->line, is_collectors};
}

const char *crash_collector_name(const char *gc) {
    static const char *const names[][2] = {{"g1", "G1"},
                                           {"cms", "CMS"},
                                           {"z", "ZGC"},
                                           {"shenandoah", "Shenandoah"},
                                           {"parallel", "the parallel collector"},
                                           {"serial", "the serial collector"}};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        if (crash_is(gc, names[i][0]))
            return names[i][1];
    }
    return "the collector";
}
