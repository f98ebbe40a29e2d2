#include "input/spelling.h"

#include <glib.h>
#include <string.h>

enum {
    LONGEST_COMPARED = 128
};

unsigned spelling_distance(const char *one, const char *other) {
    size_t rows = strnlen(one, LONGEST_COMPARED), columns = strnlen(other, LONGEST_COMPARED);
    unsigned char edits[LONGEST_COMPARED + 1][LONGEST_COMPARED + 1]; /* between their prefixes */
    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            unsigned least = MAX(i, j);
            if (i && j)
                least = MIN(edits[i - 1][j - 1] + (one[i - 1] != other[j - 1]),
                            MIN(edits[i - 1][j], edits[i][j - 1]) + 1);
            if (i > 1 && j > 1 && one[i - 1] == other[j - 2] && one[i - 2] == other[j - 1])
                least = MIN(least, edits[i - 2][j - 2] + 1U);
            edits[i][j] = least;
        }
    }
    return edits[rows][columns];
}
