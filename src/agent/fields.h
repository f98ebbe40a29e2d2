/* Asks the VM for a class's sizes and fields. */
#ifndef INQUEST_AGENT_FIELDS_H
#define INQUEST_AGENT_FIELDS_H

#include "agent/classes.h"

/* False, having failed the recording. */
bool fields_start(JNIEnv *env);

/* For an array class, the size is that of the header. */
void read_sizes(JNIEnv *env, jclass class, class_entry *entry);
/* Adds a field_entry for each field but our own, in declared order. */
void read_fields(JNIEnv *env, jclass class, const char *class_name, list *found);

/* Whether reading the field from the hooks could mislead a collector, or us. */
bool is_off_limits(const field_entry *field);

#endif
