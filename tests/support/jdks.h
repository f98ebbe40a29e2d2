/* For tests that try each JDK by themselves, the old ones too. */
#ifndef TESTS_SUPPORT_JDKS_H
#define TESTS_SUPPORT_JDKS_H

#include "support/run.h"

/* The directory of the classes of tests/java8 and examples/jit, which every JDK can run. */
#define JAVA8_CLASSES BUILD_DIR "/tests/java8"

/* Adds PATH/jdk8, 11, 17, 21 and 25, from `oldest` on. Each is given its JDK's home: the build's
 * for 17, else what INQUEST_JDK8 and so on name. Without that variable it is skipped. */
void add_test_for_each_jdk(const char *path, int oldest,
                           void (*test)(int version, const char *home));

#endif
