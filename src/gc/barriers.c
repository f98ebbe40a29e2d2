#include "gc/barriers.h"

#include <dlfcn.h>

const inq_barrier barrier_none = {INQ_BARRIER_VERSION, .name = "none"};

const inq_barrier *const barriers[] = {
    &barrier_card,  &barrier_satb,       &barrier_satb_unmarked, &barrier_dijkstra,
    &barrier_yuasa, &barrier_satb_black, &barrier_none,          NULL,
};

static const char *find_flaw(const inq_barrier *barrier) {
    if (!barrier)
        return "it does not define `inq_plugin`: see inquest/barrier.h";
    if (barrier->version != INQ_BARRIER_VERSION)
        return "its `version` is not this program's INQ_BARRIER_VERSION: compile it again";
    if (!barrier->name)
        return "its barrier has no `name`";
    return barrier->stacks > INQ_STACKS_ONE_BY_ONE ? "its `stacks` is no inq_stack_policy" : NULL;
}

const inq_barrier *barrier_load(const char *path, GError **error) {
    if (g_str_has_suffix(path, ".c")) {
        g_autofree char *quoted = g_shell_quote(path);
        g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_INVAL,
                    "%s must be compiled first: `cc -shared -fPIC -I include %s -o barrier.so`",
                    path, quoted);
        return NULL;
    }
    g_autofree char *absolute = g_canonicalize_filename(path, NULL); /* or dlopen would search */
    void *library = dlopen(absolute, RTLD_NOW | RTLD_LOCAL);
    const inq_barrier *barrier = library ? dlsym(library, "inq_plugin") : NULL;
    const char *flaw = library ? find_flaw(barrier) : dlerror();
    if (flaw)
        g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_INVAL, "cannot load the plugin %s: %s", path,
                    flaw);
    return flaw ? NULL : barrier;
}
