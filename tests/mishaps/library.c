#include "library.h"

int library_read(const int *place) {
    return place[2]; /* reads through null */
}
