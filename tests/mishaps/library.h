#ifndef TESTS_MISHAPS_LIBRARY_H
#define TESTS_MISHAPS_LIBRARY_H

int library_read(const int *place);

#endif
