/* Identity hashes that the VM makes, for objects that have no id of ours. */
#ifndef INQUEST_AGENT_VM_HASH_H
#define INQUEST_AGENT_VM_HASH_H

#include <jni.h>

/* The object's hash, made now if it has none. The VM's counter is not atomic, so whoever asks by
 * another way may give two objects one id. */
jint JNICALL vm_hash(JNIEnv *env, jobject object);

#endif
