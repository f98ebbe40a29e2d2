/* For the writer's thread: puts each class, field and site in a trace before its first use. */
#ifndef INQUEST_AGENT_DESCRIBE_H
#define INQUEST_AGENT_DESCRIBE_H

#include "agent/classes.h"
#include "trace/writer.h"

typedef struct described {
    bool sites[SITE_LIMIT];
    bool methods[METHOD_LIMIT];
    bool classes[CLASS_LIMIT];
    bool fields[FIELD_LIMIT];
} described;

void describe_site(described *done, trace_writer *writer, uint32_t site);
/* With its supertypes and fields. */
void describe_class(described *done, trace_writer *writer, uint32_t class_id);

#endif
