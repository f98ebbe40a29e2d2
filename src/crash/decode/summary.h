#ifndef INQUEST_CRASH_DECODE_SUMMARY_H
#define INQUEST_CRASH_DECODE_SUMMARY_H

#include "crash/decode/instruction.h"

/* Words its `summary` from the rest. */
void instruction_summarise(instruction *decoded);

#endif
