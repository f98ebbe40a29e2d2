#include "launch/launch.h"
#include "process/agent.h"

#include <stdbool.h>
#include <sys/auxv.h>

/* From the program's directory: a build tree, an installation, and a copy made by hand. */
static const char *const places[] = {".", AGENT_FROM_PROGRAM, "../lib/inquest"};

static bool holds(const char *directory, const char *library) {
    g_autofree char *path = g_build_filename(directory, library, NULL);
    return g_file_test(path, G_FILE_TEST_IS_REGULAR);
}

static char *place_near(const char *program, const char *place) {
    g_autofree char *absolute = g_canonicalize_filename(program, NULL);
    g_autofree char *directory = g_path_get_dirname(absolute);
    return g_canonicalize_filename(place, directory);
}

static char *find_near(const char *program) {
    for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
        g_autofree char *directory = place_near(program, places[i]);
        if (holds(directory, LAUNCH_LIBRARY) && holds(directory, LAUNCH_AGENT_LIBRARY))
            return g_steal_pointer(&directory);
    }
    return NULL;
}

char *agent_directory(GError **error) {
    /* The path by which we were run matters where the prefix's bin is itself a link. */
    const char *as_run = (const char *)getauxval(AT_EXECFN);
    g_autofree char *real = g_file_read_link("/proc/self/exe", NULL);
    const char *program = real ? real : as_run;
    char *found = find_near(program);
    if (found || (found = find_near(as_run)))
        return found;
    g_autofree char *expected = place_near(program, AGENT_FROM_PROGRAM);
    g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_NOENT,
                "cannot find " LAUNCH_AGENT_LIBRARY " and " LAUNCH_LIBRARY
                " beside %s or in %s: link to the program where it was installed, rather than "
                "copy it alone",
                program, expected);
    return NULL;
}
