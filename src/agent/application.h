/* Which classes are the application's own code. */
#ifndef INQUEST_AGENT_APPLICATION_H
#define INQUEST_AGENT_APPLICATION_H

#include "agent/support.h"
#include "classfile/bytes.h"

#include <jni.h>

/* Finds the main class. Until application_start(), no class is the application's. */
void application_find(JNIEnv *env);
void application_start(void);

bool is_application(span class_name);
/* `packages` holds dotted names. */
bool is_in_packages(span class_name, const list *packages);

/* Empty if unknown. */
const char *application_main(void);
/* Separated by commas; empty for "anything outside the JDK". */
const char *application_packages(void);

#endif
