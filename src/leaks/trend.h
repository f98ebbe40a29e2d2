/* Whether a series of amounts, one at the start of each stage and one at the end, keeps growing. */
#ifndef INQUEST_LEAKS_TREND_H
#define INQUEST_LEAKS_TREND_H

#include "leaks/stages.h"

enum {
    TREND_ENDING = STAGE_COUNT - STAGES_OF_ENDING
};

typedef struct trend {
    int from, to; /* the stages of its growth; both 0 if it has none */
    int64_t gain;
    bool is_released; /* most of the gain is gone at the end */
} trend;

/* Growth by many small steps, as of a count of objects. */
trend trend_of_count(const int64_t amounts[STAGE_COUNT + 1]);
/* Growth by ever rarer and larger steps, as of an array that is replaced when it is full. */
trend trend_of_capacity(const int64_t amounts[STAGE_COUNT + 1]);

#endif
