/* Reports what native code allocates and stores through JNI. */
#ifndef INQUEST_AGENT_JNI_HOOKS_H
#define INQUEST_AGENT_JNI_HOOKS_H

/* Once the hooks are live. */
void jni_hooks_install(void);

#endif
