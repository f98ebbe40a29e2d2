/* The parts of a crash log's copy. Each is written from what the crash parser understood. */
#ifndef INQUEST_REDACT_CRASH_LOGS_H
#define INQUEST_REDACT_CRASH_LOGS_H

#include "crash/log.h"
#include "redact/shapes.h"

#include <inttypes.h>

#define ADDRESS "0x%016" PRIx64
#define SHAPE_FILE_NAME "[\\w+.-]+"
#define SHAPE_COMPILATION                                                                          \
    "[ \\d%sbn!]+ " SHAPE_JAVA_NAME                                                                \
    "(\\([\\w$/;\\[]*\\)[\\w$/;\\[]*)?( @ \\d+)? \\((\\d+ bytes|native)\\)"

/* Takes out of the log every register, address and byte of code that could be the program's data.
 * What the fault's address was made of gets a stand-in that is wrong in the same way. */
void scrub_words(crash_log *log);

void write_process_section(redactor *self, const crash_log *log);
void write_system_section(redactor *self, const crash_log *log);
void write_crash_thread(redactor *self, const crash_thread *thread);

#endif
