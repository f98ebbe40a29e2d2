#include "input.h"

#include "measure.h"
#include "tables.h"

double use_input(const char *recipe, int size) {
    g_autofree char *script = g_strdup_printf("made=$(\"$SOURCE/bench/make-input\" %s %.0d) && "
                                              "echo \"$made/input\" && cat \"$made/amount\"",
                                              recipe, size);
    g_autofree char *printed = NULL;
    if (time_script(script, 0, &printed).has_failed || setup.only_makes_inputs)
        return 0;
    g_auto(GStrv) lines = g_strsplit(printed, "\n", 3);
    g_setenv("IN", lines[0], true);
    g_setenv("AMOUNT", lines[1], true);
    return g_ascii_strtod(lines[1], NULL);
}
