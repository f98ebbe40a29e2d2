/* The real trace, from an import's draft and all that the text went on to reveal. */
#ifndef INQUEST_EXCHANGE_TEXT_TEXT_REVISION_H
#define INQUEST_EXCHANGE_TEXT_TEXT_REVISION_H

#include "exchange/text/text_events.h"
#include "inquest/trace.h"

/* Stops at a failed write. */
void text_revise(text_events *known, inq_trace *draft, trace_writer *to);

#endif
