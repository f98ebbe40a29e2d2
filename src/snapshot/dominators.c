/*
 * Lengauer and Tarjan's algorithm (TOPLAS 1979), with path compression and no recursion.
 *
 * A depth-first search numbers the nodes, and from then on they go by number. The semidominator of
 * w is the lowest number that has a path to w through higher numbers than w's alone. An edge from a
 * lower number gives its candidate at once, and in a heap most edges are such. So only the edges
 * from higher numbers are ever stored in reverse, and not even those if they lead to a root.
 *
 * The simpler Semi-NCA is quadratic on a common heap: a linked list whose items are also in a map.
 */
#include "snapshot/dominators.h"

#include "snapshot/tables.h"

enum {
    LOOK_AHEAD = 4 /* edges whose targets are fetched at once */
};

typedef struct numbered {
    const snapshot *heap;
    uint32_t count;
    uint32_t *number_of; /* by node; the rest are by number */
    snapshot_node *nodes;
    uint32_t *parent; /* in the search; compression makes it a further ancestor */
    uint32_t *semi;
    uint32_t *lowest; /* the number with the least semidominator from here up to `parent` */
    uint32_t *first_source, *sources; /* of the edges from higher numbers */
    uint32_t *dominator;
} numbered;

/* The search's stack is the chain of parents, and `next_edge` says where each had got to. */
static void number_from(numbered *self, snapshot_node root, uint32_t *next_edge) {
    const snapshot *heap = self->heap;
    uint32_t current = 0;
    for (snapshot_node fresh = root; fresh || current;) {
        if (fresh) {
            self->nodes[self->count] = fresh;
            self->parent[self->count] = current;
            current = self->number_of[fresh] = self->count++;
        }
        snapshot_node node = self->nodes[current];
        const snapshot_node *targets = snapshot_edges(heap, node);
        uint32_t count = snapshot_edge_count(heap, node);
        uint32_t ignored = snapshot_ignored_edge(heap, node);
        uint32_t edge = next_edge[current];
        for (uint32_t ahead = edge; ahead < MIN(count, edge + LOOK_AHEAD); ahead++) {
            __builtin_prefetch(&self->number_of[targets[ahead]]);
            __builtin_prefetch(&heap->first_edge[targets[ahead]]);
            __builtin_prefetch(&heap->shape_of[targets[ahead]]);
        }
        while (edge < count &&
               (!targets[edge] || self->number_of[targets[edge]] || edge == ignored))
            edge++;
        fresh = edge < count ? targets[edge] : 0;
        next_edge[current] = edge + 1;
        current = fresh ? current : self->parent[current];
    }
}

static void number_nodes(numbered *self) {
    const snapshot *heap = self->heap;
    g_autofree uint32_t *next_edge = NEW_TABLE(uint32_t, heap->node_limit);
    self->count = 1;
    for (uint32_t i = 0; i < heap->roots->len; i++) {
        if (!self->number_of[snapshot_root_at(heap, i)->node])
            number_from(self, snapshot_root_at(heap, i)->node, next_edge);
    }
    self->semi = g_memdup2(self->parent, self->count * sizeof *self->semi);
    for (uint32_t i = 0; i < heap->roots->len; i++)
        self->semi[self->number_of[snapshot_root_at(heap, i)->node]] = 0;
}

typedef struct back_edge {
    uint32_t source, target;
} back_edge;

static void reverse_edges(numbered *self) {
    const snapshot *heap = self->heap;
    self->first_source = NEW_TABLE(uint32_t, self->count + 1);
    /* Pages that are never touched cost nothing. */
    g_autofree back_edge *found = g_new(back_edge, (size_t)heap->first_edge[heap->node_limit] + 1);
    uint32_t total = 0;
    for (snapshot_node node = 1; node < heap->node_limit; node++) {
        uint32_t source = self->number_of[node];
        if (!source)
            continue;
        const snapshot_node *targets = snapshot_edges(heap, node);
        uint32_t ignored = snapshot_ignored_edge(heap, node);
        for (uint32_t edge = snapshot_edge_count(heap, node); edge-- > 0;) {
            uint32_t target = edge == ignored ? 0 : self->number_of[targets[edge]];
            if (source < target) {
                self->semi[target] = MIN(self->semi[target], source);
            } else if (self->semi[target] && source != target) {
                found[total++] = (back_edge){source, target};
                self->first_source[target]++;
            }
        }
    }
    for (uint32_t target = 0; target < self->count; target++)
        self->first_source[target + 1] += self->first_source[target];
    self->sources = g_new(uint32_t, (size_t)total + 1);
    while (total-- > 0)
        self->sources[--self->first_source[found[total].target]] = found[total].source;
}

/* Of `start` and its ancestors above `limit`, the one with the least semidominator. The way up
 * reverses the parents, so that the way down needs no stack. */
static uint32_t lowest_above(numbered *self, uint32_t start, uint32_t limit) {
    uint32_t top = start, below = 0;
    while (self->parent[top] > limit) {
        uint32_t above = self->parent[top];
        self->parent[top] = below;
        below = top;
        top = above;
    }
    while (below) {
        uint32_t next = self->parent[below];
        if (self->semi[self->lowest[top]] < self->semi[self->lowest[below]])
            self->lowest[below] = self->lowest[top];
        self->parent[below] = self->parent[top];
        top = below;
        below = next;
    }
    return self->lowest[start];
}

/* Until w's turn, dominator[w] heads the list of those whose semidominator it is. Afterwards it is
 * w's link in such a list, and at last a dominator (Georgiadis, Tarjan and Werneck, 2006). */
static void find_dominators(numbered *self) {
    uint32_t *dominator = self->dominator = NEW_TABLE(uint32_t, self->count);
    uint32_t *semi = self->semi;
    self->lowest = g_new(uint32_t, self->count);
    for (uint32_t w = 0; w < self->count; w++)
        self->lowest[w] = w;
    for (uint32_t w = self->count - 1; w > 0; w--) {
        for (uint32_t v = dominator[w], next; v; v = next) {
            next = dominator[v];
            uint32_t lowest = lowest_above(self, v, w);
            dominator[v] = semi[lowest] < w ? lowest : w;
        }
        for (uint32_t i = self->first_source[w]; i < self->first_source[w + 1] && semi[w]; i++) {
            uint32_t candidate = semi[lowest_above(self, self->sources[i], w)];
            semi[w] = MIN(semi[w], candidate);
        }
        dominator[w] = semi[w] ? dominator[semi[w]] : 0;
        if (semi[w])
            dominator[semi[w]] = w;
    }
    for (uint32_t w = 1; w < self->count; w++) {
        if (dominator[w] != semi[w])
            dominator[w] = dominator[dominator[w]];
    }
}

/* A dominator's number is lower than those of all that it dominates. */
static void lay_out(const numbered *self, dominator_tree *tree) {
    g_autofree uint32_t *below = NEW_TABLE(uint32_t, self->count); /* later, the next free place */
    for (uint32_t w = self->count - 1; w > 0; w--)
        below[self->dominator[w]] += below[w] + 1;
    tree->nodes = NEW_TABLE(snapshot_node, self->count);
    tree->ends = NEW_TABLE(uint32_t, self->count);
    tree->ends[0] = self->count;
    below[0] = 1;
    for (uint32_t w = 1; w < self->count; w++) {
        uint32_t place = below[self->dominator[w]];
        tree->nodes[place] = self->nodes[w];
        tree->place_of[self->nodes[w]] = place;
        tree->ends[place] = below[self->dominator[w]] = place + below[w] + 1;
        below[w] = place + 1;
    }
}

static void add_up_sizes(dominator_tree *tree) {
    uint32_t count = tree->ends[0];
    uint64_t *before = tree->retained = NEW_TABLE(uint64_t, (size_t)count + 1);
    tree->shape_of = NEW_TABLE(uint32_t, count);
    for (uint32_t place = 1; place < count; place++) {
        before[place + 1] = before[place] + tree->heap->sizes[tree->nodes[place]];
        tree->shape_of[place] = tree->heap->shape_of[tree->nodes[place]];
    }
    for (uint32_t place = 0; place < count; place++)
        tree->retained[place] = before[tree->ends[place]] - before[place];
}

dominator_tree *dominators_find(const snapshot *heap) {
    numbered self = {
        .heap = heap,
        .number_of = NEW_TABLE(uint32_t, heap->node_limit),
        .nodes = NEW_TABLE(snapshot_node, heap->node_limit),
        .parent = NEW_TABLE(uint32_t, heap->node_limit),
    };
    number_nodes(&self);
    reverse_edges(&self);
    find_dominators(&self);
    g_free(self.parent);
    g_free(self.semi);
    g_free(self.lowest);
    g_free(self.first_source);
    g_free(self.sources);

    dominator_tree *tree = g_new(dominator_tree, 1);
    *tree = (dominator_tree){heap, .place_of = self.number_of};
    lay_out(&self, tree);
    g_free(self.nodes);
    g_free(self.dominator);
    add_up_sizes(tree);
    return tree;
}

void dominators_free(dominator_tree *tree) {
    g_free(tree->nodes);
    g_free(tree->shape_of);
    g_free(tree->ends);
    g_free(tree->retained);
    g_free(tree->place_of);
    g_free(tree);
}

uint32_t dominators_parent(const dominator_tree *tree, uint32_t place) {
    uint32_t parent = place - 1;
    while (tree->ends[parent] <= place)
        parent--;
    return parent;
}
