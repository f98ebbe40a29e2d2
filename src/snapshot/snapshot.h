/*
 * A heap at one moment, as a graph that never changes. It comes from a replayed trace or a dump.
 *
 * A node's edges are its class, then its reference slots, null or not, then whatever else the VM
 * keeps for it. So an edge needs no label of its own: its place in the node's shape names it. An
 * array may lack the nulls at its end.
 * Names are interned (snapshot_intern), and can be compared by address, even between snapshots.
 */
#ifndef INQUEST_SNAPSHOT_SNAPSHOT_H
#define INQUEST_SNAPSHOT_SNAPSHOT_H

#include "heap/live.h"

/* 0 is null, and stands for the roots as a parent. */
typedef uint32_t snapshot_node;

typedef enum edge_kind {
    EDGE_FIELD,
    EDGE_STATIC,
    EDGE_ELEMENT,
    EDGE_TIE, /* the VM's own: <class>, <loader>, <superclass>... */
} edge_kind;

typedef struct edge_label {
    edge_kind kind;
    inq_field_id field; /* in a trace */
    const char *name;
} edge_label;

enum {
    SNAPSHOT_FIRST_SLOT = 1, /* the edge that follows the class */
    SNAPSHOT_NO_EDGE = INT32_MAX
};

/* What the instances of one class share. Each java.lang.Class has a shape of its own. */
typedef struct snapshot_shape {
    const char *class_name;
    const char *title; /* the same, or "class a.B" for a java.lang.Class */
    GArray *labels;    /* of the first edges. Any more are elements, or a loader's classes */
    bool is_array;
    uint32_t referent_edge; /* SNAPSHOT_NO_EDGE unless it is a Reference */
    inq_strength strength;  /* of that edge */
} snapshot_shape;

typedef struct snapshot_root {
    snapshot_node node;
    /* INQ_ROOT_CLASS_LOADER is a class of one of the JDK's own loaders, which never unload. */
    inq_root_kind kind;
    bool is_inferred;            /* alive, though no recorded root reaches it */
    const char *thread, *method; /* or NULL */
    uint32_t line;
} snapshot_root;

typedef struct snapshot {
    uint32_t node_limit; /* above every node */
    uint64_t *ids, *sizes;
    uint32_t *shape_of;
    uint32_t *first_edge; /* with one more entry, for the end */
    snapshot_node *edges;
    GArray *shapes, *roots;
    bool counts_weak; /* weak and phantom referents are edges. Set it before any analysis */

    /* Of a trace. A node's heap_ref is good until the heap takes another event. */
    inq_trace *trace;
    uint64_t now, nanos;
    bool is_timeless; /* the trace has no times, as when its text had none */
    heap_ref *refs;
    snapshot_node *node_of_ref;

    struct snapshot_values *values; /* of a dump, if they were asked for */
} snapshot;

/* Every object in the heap counts as alive, so collect first. The heap may then be freed. */
snapshot *snapshot_of_heap(const live_heap *heap);
void snapshot_free(snapshot *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(snapshot, snapshot_free)

static inline snapshot_shape *snapshot_shape_of(const snapshot *self, snapshot_node node) {
    return &g_array_index(self->shapes, snapshot_shape, self->shape_of[node]);
}

static inline const snapshot_root *snapshot_root_at(const snapshot *self, uint32_t index) {
    return &g_array_index(self->roots, snapshot_root, index);
}

static inline const snapshot_node *snapshot_edges(const snapshot *self, snapshot_node node) {
    return self->edges + self->first_edge[node];
}

static inline uint32_t snapshot_edge_count(const snapshot *self, snapshot_node node) {
    return self->first_edge[node + 1] - self->first_edge[node];
}

/* The edge that keeps nothing alive, or SNAPSHOT_NO_EDGE. */
static inline uint32_t snapshot_ignored_edge(const snapshot *self, snapshot_node node) {
    const snapshot_shape *shape = snapshot_shape_of(self, node);
    bool is_weak = shape->strength == INQ_WEAK || shape->strength == INQ_PHANTOM;
    return is_weak && !self->counts_weak ? shape->referent_edge : SNAPSHOT_NO_EDGE;
}

const edge_label *shape_label(const snapshot_shape *shape, uint32_t edge);

static inline const edge_label *snapshot_label(const snapshot *self, snapshot_node node,
                                               uint32_t edge) {
    return shape_label(snapshot_shape_of(self, node), edge);
}

/* What the node's field of this name refers to, or 0. */
snapshot_node snapshot_follow(const snapshot *self, snapshot_node node, const char *field);
/* 0 if there is none. It looks at every node. */
snapshot_node snapshot_find(const snapshot *self, uint64_t id);

/* The one copy of this text, which lasts as long as the process. NULL stays so. */
const char *snapshot_intern(const char *text);

/* Whether a loader of this class is one of the JDK's own, which never die. */
bool is_jdk_loader(const char *class_name);

/* For those who make one. A new snapshot has a shape for node 0, and no arrays yet. */
snapshot *snapshot_new(void);
/* The shape has its <class> edge so far. `mirrored` names the class that it stands for, if any. */
uint32_t snapshot_add_shape(snapshot *self, const char *class_name, const char *mirrored);
void snapshot_add_label(snapshot *self, uint32_t shape, edge_label label);
/* Makes a root of `mirror` if its class, which `loader` defined, can never be unloaded. */
void snapshot_root_lasting_class(snapshot *self, snapshot_node mirror, snapshot_node loader);
/* Adds the fewest roots that keep every node alive. */
void snapshot_infer_roots(snapshot *self);

#endif
