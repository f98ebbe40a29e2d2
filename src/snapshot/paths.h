/* For each object, the path from a root that best explains why it is alive. */
#ifndef INQUEST_SNAPSHOT_PATHS_H
#define INQUEST_SNAPSHOT_PATHS_H

#include "snapshot/snapshot.h"

/* A node has the first sort of path that reaches it, and of those, a shortest. */
typedef enum path_sort {
    PATH_NONE,      /* a dump's garbage, or what is only weakly held there */
    PATH_LASTING,   /* from a static of a class that cannot be unloaded, or from a live Thread */
    PATH_FRAME,     /* from a local or a held lock */
    PATH_NATIVE,    /* from a JNI global reference */
    PATH_VM,        /* from another of the VM's roots, such as a class's resolved constants */
    PATH_SOFT,      /* through a soft referent */
    PATH_FINALIZER, /* through an object that waits to be finalized */
    PATH_WEAK,      /* through a weak or phantom referent, if the snapshot counts those */
    PATH_INFERRED,  /* from an inferred root */
    PATH_SORT_COUNT
} path_sort;

typedef struct root_paths {
    const snapshot *heap;
    /* By node. One whose parent is 0 is a root, and its edge is its index in the heap's roots. */
    snapshot_node *parent;
    uint32_t *edge;
    uint8_t *sort;
    snapshot_node *order; /* the nodes that have a path, each after its parent */
    uint32_t count;
} root_paths;

root_paths *paths_find(const snapshot *heap);
void paths_free(root_paths *paths);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(root_paths, paths_free)

/* "lasting", "soft"... */
const char *path_sort_name(path_sort sort);

#endif
