/* The hooks' classes: putting them in the VM, and the native methods that they call. */
#ifndef INQUEST_AGENT_HOOKS_H
#define INQUEST_AGENT_HOOKS_H

#include <jni.h>
#include <stdbool.h>

/* Before any Java code runs. */
void hooks_define(JNIEnv *env);
/* Links them and has them test the VM. False, having failed the recording. */
bool hooks_prepare(JNIEnv *env);

JNIEXPORT void JNICALL Java_java_lang_InquestVm_registerNatives(JNIEnv *env, jclass vm_class);

#endif
