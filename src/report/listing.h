/* What a listing's lines are, so that the terminal and the page colour them alike. */
#ifndef INQUEST_REPORT_LISTING_H
#define INQUEST_REPORT_LISTING_H

#include "report/model.h"

typedef enum line_tone {
    LINE_PLAIN,
    LINE_ADDED,
    LINE_REMOVED,
    LINE_HEADING, /* "@@ ..." in a diff, or the name of a thread or function */
    LINE_MARKED,  /* the place of a signal, or a line that starts with "=>" */
    LINE_NOTED,   /* what a frame holds or waits for, or a line with a remark after "<-" */
    LINE_JAVA,    /* a Java frame among native ones */
    LINE_MINOR,   /* one of the JDK's own frames, a comment, or a gap */
    LINE_COMMAND, /* for a shell */
} line_tone;

typedef struct listing_line {
    line_tone tone;
    const char *text;
    const char *aside; /* in `text`: a frame's source or an instruction's comment, else the end */
} listing_line;

bool listing_is_diff(const report_table *listing);
listing_line listing_line_at(const report_table *listing, size_t row, bool is_diff);
const char *line_tone_name(line_tone tone);

#endif
