#include "support/jdks.h"

enum {
    BUILD_VERSION = 17
};

typedef struct jdk_case {
    int version;
    void (*test)(int version, const char *home);
} jdk_case;

static void run_case(const void *data) {
    const jdk_case *each = data;
    const char *variable = text_of("INQUEST_JDK%d", each->version);
    const char *home = each->version == BUILD_VERSION ? BUILD_JDK : g_getenv(variable);
    if (home && *home)
        each->test(each->version, home);
    else
        g_test_skip_printf("%s is not set", variable);
}

void add_test_for_each_jdk(const char *path, int oldest,
                           void (*test)(int version, const char *home)) {
    static const int versions[] = {8, 11, 17, 21, 25};
    for (size_t i = 0; i < G_N_ELEMENTS(versions); i++) {
        if (versions[i] >= oldest)
            g_test_add_data_func_full(text_of("%s/jdk%d", path, versions[i]),
                                      g_memdup2(&(jdk_case){versions[i], test}, sizeof(jdk_case)),
                                      run_case, g_free);
    }
}
