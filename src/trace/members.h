/* Which members each kind of happening has. The others hold whatever an earlier event left. */
#ifndef INQUEST_TRACE_MEMBERS_H
#define INQUEST_TRACE_MEMBERS_H

#include "inquest/events.h"

#include <stddef.h>

#define MEMBER_BIT(member) ((unsigned __int128)1 << offsetof(inq_event, member) / sizeof(uint32_t))
#define OR_MEMBER(coding, member) | MEMBER_BIT(member)
#define MEMBERS_OF(code, NAME, name, members) [code] = 0 members,
static const unsigned __int128 members_by_kind[INQ_KIND_LIMIT] = {
    INQ_HAPPENINGS(MEMBERS_OF, OR_MEMBER)};

#define HAS_MEMBER(event, member) (members_by_kind[(event)->kind] & MEMBER_BIT(member))

#endif
