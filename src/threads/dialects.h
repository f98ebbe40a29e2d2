/* What the readers of each dialect share: the dump and the thread that are being read. */
#ifndef INQUEST_THREADS_DIALECTS_H
#define INQUEST_THREADS_DIALECTS_H

#include "threads/dump.h"

#define DUMP_BANNER "Full thread dump"
#define DUMP_JSON_KEY "\"threadDump\""

typedef struct dump_builder {
    dump_set *set;
    const char *file;
    uint64_t line;
    thread_dump *dump;   /* or NULL */
    dump_thread *thread; /* or NULL. It is already among the dump's */
    GPtrArray *frames;   /* that thread's, so far */
    GString *margin;     /* what stood before a dump's first line, and so may stand before each */
    unsigned dump_count, thread_count;
    const char *excess; /* which limit the file has passed, or NULL. Reading then stops */
} dump_builder;

void builder_start_dump(dump_builder *self, dump_dialect dialect);
/* Takes the thread, and ends the one before. */
void builder_start_thread(dump_builder *self, dump_thread *thread);
/* Says whether the text is a frame. */
bool builder_add_frame(dump_builder *self, slice text);
/* The depth of the latest frame. */
int builder_depth(const dump_builder *self);
void builder_end_thread(dump_builder *self);

/* jstack, kill -3, the JMX tools, and Thread.dump_to_file's text. */
typedef struct text_reader text_reader;
text_reader *text_reader_new(dump_builder *builder);
void text_reader_free(text_reader *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(text_reader, text_reader_free)
void text_reader_add_line(text_reader *self, slice line);

/* The JVM's own report of a deadlock in the builder's dump. Start it zeroed. */
typedef struct jvm_deadlock {
    dump_thread *first, *latest;
    const char *name, *owner_name;
    unsigned links;
} jvm_deadlock;
void jvm_deadlock_add_line(jvm_deadlock *self, dump_builder *builder, slice line);

/* These two say whether the line is theirs. */

/* Thread.dump_to_file's JSON, and Spring Boot Actuator's. */
typedef struct json_reader json_reader;
json_reader *json_reader_new(dump_builder *builder);
void json_reader_free(json_reader *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_reader, json_reader_free)
bool json_reader_add_line(json_reader *self, slice line);

/* OpenJ9's. */
bool javacore_add_line(dump_builder *builder, slice line);

#endif
