/*
 * Adds the agent to every JVM that a command starts, leaving the command's output as it was.
 * JAVA_TOOL_OPTIONS would be simpler, but the JVM announces it on standard error.
 *
 * `java` and each JDK tool is a tiny program that expands @argfiles and JDK_JAVA_OPTIONS, and then
 * calls JLI_Launch in libjli.so. Preloading this library puts our JLI_Launch between the two. Other
 * programs never call it.
 */
#include "launch/launch.h"

#include <dlfcn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define AGENT_OPTION "-agentpath:"
#define TOOL_PREFIX "-J"

typedef int launcher(int argc, char **argv, int tool_argc, const char **tool_argv, int class_count,
                     const char **classes, const char *full_version, const char *dot_version,
                     const char *program, const char *launcher_name, unsigned char is_tool,
                     unsigned char expands_wildcards, unsigned char is_windowed, int ergonomics);

__attribute__((visibility("default"))) launcher JLI_Launch;

/* Where the application's own arguments start. A tool's options for the VM may come anywhere. */
static int end_of_vm_options(int argc) {
    int (*first_application_argument)(void) = dlsym(RTLD_NEXT, "JLI_GetAppArgIndex");
    int first = first_application_argument ? first_application_argument() : 0;
    return first > 0 && first < argc ? first : argc;
}

/* The launcher may execute itself again, and a JVM may hand its options on to its children. */
static bool has_agent(int argc, char **argv, const char *prefix) {
    for (int i = 1, end = end_of_vm_options(argc); i < end; i++) {
        if (strncmp(argv[i], prefix, strlen(prefix)) == 0 && strstr(argv[i], LAUNCH_AGENT_LIBRARY))
            return true;
    }
    return false;
}

/* A copy of `argv` with the option first, where it can be nobody's operand. NULL without memory. */
static char **with_option(int argc, char **argv, const char *prefix, const char *value) {
    char **longer = calloc((size_t)argc + 2, sizeof *longer);
    if (!longer || asprintf(&longer[1], "%s%s", prefix, value) < 0) {
        free(longer);
        return NULL;
    }
    longer[0] = argv[0];
    memcpy(&longer[2], &argv[1], ((size_t)argc - 1) * sizeof *argv);
    return longer;
}

int JLI_Launch(int argc, char **argv, int tool_argc, const char **tool_argv, int class_count,
               const char **classes, const char *full_version, const char *dot_version,
               const char *program, const char *launcher_name, unsigned char is_tool,
               unsigned char expands_wildcards, unsigned char is_windowed, int ergonomics) {
    static char **arguments; /* the launcher keeps pointers into them */
    launcher *real_launch = dlsym(RTLD_NEXT, "JLI_Launch");
    const char *agent = getenv(LAUNCH_VARIABLE);
    const char *prefix = is_tool ? TOOL_PREFIX AGENT_OPTION : AGENT_OPTION;

    arguments = argv;
    if (agent && *agent && !has_agent(argc, argv, prefix)) {
        arguments = with_option(argc, argv, prefix, agent);
        argc++;
    }
    if (!real_launch || !arguments) {
        fputs("inquest: cannot add the agent to this Java launcher\n", stderr);
        return 2;
    }
    return real_launch(argc, arguments, tool_argc, tool_argv, class_count, classes, full_version,
                       dot_version, program, launcher_name, is_tool, expands_wildcards, is_windowed,
                       ergonomics);
}
