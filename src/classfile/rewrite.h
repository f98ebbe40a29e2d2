/* Rewrites a class so that it reports its allocations, stores and frames to HOOKS_CLASS. */
#ifndef INQUEST_CLASSFILE_REWRITE_H
#define INQUEST_CLASSFILE_REWRITE_H

#include "classfile/classfile.h"

#define HOOKS_CLASS "java/lang/Inquest"
#define CELL_FIELD "inquestCell"   /* added to Thread */
#define CLASS_ID_FIELD "inquestId" /* added to Class */

/* The routes by which a heap changes. Tests leave one out, to show that its loss is noticed. */
#define ROUTES(ROUTE)                                                                              \
    ROUTE(PUTFIELD, "putfield")                                                                    \
    ROUTE(PUTSTATIC, "putstatic")                                                                  \
    ROUTE(AASTORE, "aastore")                                                                      \
    ROUTE(EARLY_STORES, "early-stores")                                                            \
    ROUTE(ARRAYCOPY, "arraycopy")                                                                  \
    ROUTE(CLONE, "clone")                                                                          \
    ROUTE(NEW_ARRAY, "new-array")                                                                  \
    ROUTE(ALLOCATE_INSTANCE, "allocate-instance")                                                  \
    ROUTE(UNSAFE, "unsafe")                                                                        \
    ROUTE(INDIRECT, "indirect")                                                                    \
    ROUTE(ARRAY_SET, "array-set")                                                                  \
    ROUTE(HIDDEN, "hidden")                                                                        \
    ROUTE(JNI, "jni")                                                                              \
    ROUTE(RESCAN, "rescan")                                                                        \
    ROUTE(LOCALS, "locals")                                                                        \
    ROUTE(REFERENT, "referent")                                                                    \
    ROUTE(OVERFLOW, "overflow")

typedef enum route {
    ROUTE_ALWAYS,
#define ROUTE_CONSTANT(NAME, name) ROUTE_##NAME,
    ROUTES(ROUTE_CONSTANT)
#undef ROUTE_CONSTANT
} route;

typedef struct field_store {
    uint32_t site;
    member field;
} field_store;

/* Of a method that reports its frame. Places are those of the new code. */
typedef struct frame_shape {
    uint32_t local_count; /* the method's own */
    uint32_t body;        /* where its entry has been reported */
    uint32_t delegation;  /* a constructor's call to another, or 0 */
} frame_shape;

/* The numbers that hooks are given come from whoever asks for the rewriting. */
typedef struct rewrite_host {
    bool (*is_application)(span class_name);
    uint32_t (*method)(span holder, span name, span descriptor, span file, bool is_application);
    uint32_t (*site)(uint32_t method, uint32_t line);
    /* Numbers the stores consecutively, and returns the first's. */
    uint32_t (*probes)(const field_store *stores, uint32_t count);
    /* A store to an object whose constructor has not yet called its superclass's. */
    void (*early_store)(field_store store);
    /* Says that a method, or with an empty name a whole class, will not report what it does. */
    void (*left_alone)(span class_name, span method_name, const char *cause);
    /* Whether the class's methods report their frames. NULL at the heap level. */
    bool (*wants_frames)(span class_name);
    void (*has_frame)(uint32_t method, frame_shape shape);
    void *(*allocate)(size_t size);
    uint32_t routes_left_out; /* a bit for each */
} rewrite_host;

/* The new class file, from host->allocate, or an empty span to keep the old one. */
span rewrite_class(const rewrite_host *host, span bytes);

#endif
