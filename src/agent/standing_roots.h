/* The roots that belong to no thread, as events that add and delete them. */
#ifndef INQUEST_AGENT_STANDING_ROOTS_H
#define INQUEST_AGENT_STANDING_ROOTS_H

#include "agent/lanes.h"

/* For the agent's thread. Note each root of a snapshot, then compare it with the one before. */
void standing_roots_note(inq_root_kind kind, uint32_t id);
/* `kinds` has a bit for each kind that the snapshot covered. */
void standing_roots_compare(lane *own, uint32_t kinds);
/* A new trace has none. */
void standing_roots_forget(void);
/* An object may die before its root is seen to go, and its id must last until then. */
void standing_roots_each(void (*keep)(void *data, uint32_t id), void *data);

#endif
