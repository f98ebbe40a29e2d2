/*
 * HPROF, the JVM's heap dump format, as HotSpot's heapDumper.cpp writes it. Numbers are big-endian.
 *
 *     file     magic, a zero byte, u4 size of an id, u8 milliseconds since 1970, records
 *     record   u1 tag, u4 microseconds, u4 length, body
 *
 * A heap dump record or segment is a run of items: a u1 tag and a body, with no length.
 */
#ifndef INQUEST_EXCHANGE_HPROF_HPROF_FORMAT_H
#define INQUEST_EXCHANGE_HPROF_HPROF_FORMAT_H

#include <stdint.h>

#define HPROF_MAGIC "JAVA PROFILE 1.0.2"

/* A record's length has 32 bits, so writers cut an array short at this many bytes, or a few more.
 */
#define HPROF_LARGEST_ARRAY (UINT32_MAX - (2U << 20) + 1)

typedef enum hprof_record {
    HPROF_UTF8 = 0x01,         /* id, the rest is modified UTF-8 */
    HPROF_LOAD_CLASS = 0x02,   /* u4 class serial, id class, u4 trace serial, id name */
    HPROF_FRAME = 0x04,        /* id, id method, id descriptor, id file, u4 class serial, i4 line */
    HPROF_TRACE = 0x05,        /* u4 trace serial, u4 thread serial, u4 count, ids of frames */
    HPROF_HEAP_DUMP = 0x0C,    /* all the items */
    HPROF_HEAP_SEGMENT = 0x1C, /* some of them */
    HPROF_HEAP_END = 0x2C,     /* follows the last segment */
} hprof_record;

/* Each starts with an object's id. */
typedef enum hprof_item {
    HPROF_ROOT_UNKNOWN = 0xFF,
    HPROF_ROOT_JNI_GLOBAL = 0x01,   /* id handle */
    HPROF_ROOT_JNI_LOCAL = 0x02,    /* u4 thread serial, u4 depth of the frame or -1 */
    HPROF_ROOT_JAVA_FRAME = 0x03,   /* likewise */
    HPROF_ROOT_NATIVE_STACK = 0x04, /* u4 thread serial */
    HPROF_ROOT_STICKY_CLASS = 0x05,
    HPROF_ROOT_THREAD_BLOCK = 0x06, /* u4 thread serial */
    HPROF_ROOT_MONITOR = 0x07,
    HPROF_ROOT_THREAD = 0x08, /* u4 thread serial, u4 trace serial */
    /* u4 trace serial; ids of superclass, loader, signers, protection domain, and two unused;
     * u4 size of an instance's values; u2 count of constants {u2 index, u1 type, value};
     * u2 count of statics {id name, u1 type, value}; u2 count of fields {id name, u1 type} */
    HPROF_CLASS = 0x20,
    /* u4 trace serial, id class, u4 length, values: its class's fields, then the superclass's */
    HPROF_INSTANCE = 0x21,
    HPROF_OBJECT_ARRAY = 0x22,    /* u4 trace serial, u4 count, id class, ids */
    HPROF_PRIMITIVE_ARRAY = 0x23, /* u4 trace serial, u4 count, u1 type, values */
} hprof_item;

typedef enum hprof_type {
    HPROF_OBJECT = 2,
    HPROF_BOOLEAN = 4,
    HPROF_CHAR,
    HPROF_FLOAT,
    HPROF_DOUBLE,
    HPROF_BYTE,
    HPROF_SHORT,
    HPROF_INT,
    HPROF_LONG,
    HPROF_TYPE_LIMIT
} hprof_type;

/* The first letter of each type's descriptor. */
#define HPROF_TYPE_LETTERS "??L?ZCFDBSIJ"

/* A value's size in the file; 0 if there is no such type. */
static inline unsigned hprof_type_size(unsigned type, unsigned id_size) {
    static const unsigned char sizes[HPROF_TYPE_LIMIT] = {0, 0, 0, 0, 1, 2, 4, 8, 1, 2, 4, 8};
    return type == HPROF_OBJECT ? id_size : type < HPROF_TYPE_LIMIT ? sizes[type] : 0;
}

#endif
