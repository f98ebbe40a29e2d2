/* Wrappers around the few native methods of the JDK whose callers cannot report for them. */
#ifndef INQUEST_AGENT_NATIVE_HOOKS_H
#define INQUEST_AGENT_NATIVE_HOOKS_H

/* The function to bind in place of this one, which may be itself. */
void *native_hook_for(void *function);

#endif
