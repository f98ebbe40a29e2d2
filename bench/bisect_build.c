/* How long `bisect build` takes to find GCC's miscompile of examples/riscv-cas among 100 files. */
#include "bisect_build.h"

#include "input.h"
#include "measure.h"
#include "tables.h"

#include <stdio.h>
#include <string.h>

#define SEARCH(build)                                                                              \
    "cd project; exec inquest bisect build --json " CAS_SEARCH " --build \"" build "\""

enum {
    FILES = 100
};

static const char *first_of(const json_t *report, const char *key) {
    const char *text = json_string_value(json_array_get(json_object_get(report, key), 0));
    return text ? text : "-";
}

static void print_row(const char *title, const char *script) {
    g_autofree char *printed = NULL;
    measurement run = time_script(script, 0, &printed);
    json_auto_t *report = json_loads(printed, 0, NULL);
    printf("| %s | %.1f | %.0f | %.0f | %s, %s, %s%s |\n", title, run.wall_seconds,
           number_in(report, "builds"), number_in(report, "runs"), first_of(report, "files"),
           first_of(report, "functions"), first_of(report, "cures"),
           strstr(printed, "sext.w") ? ", sext.w" : "");
}

void print_bisect_build_table(void) {
    double files = use_input("project", scaled(FILES));
    if (!files)
        return;
    time_script("cp -a \"$IN\" project", 0, NULL);
    printf("| %.0f files | Seconds | Builds | Test runs | Answer |\n|---|--:|--:|--:|---|\n",
           files);
    printf("| One plain build, for scale | %.1f | 1 | | |\n",
           time_script("cd project; CC=" CAS_COMPILER " " CAS_MAKE, 0, NULL).wall_seconds);
    print_row("`make`", SEARCH(CAS_MAKE));
    print_row("The same search again", SEARCH(CAS_MAKE));
    time_script("rm -r \"$XDG_CACHE_HOME\"", 0, NULL);
    print_row("`make clean && make`", SEARCH("make -s clean && " CAS_MAKE));
}
