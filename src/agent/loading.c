#include "agent/loading.h"

#include "agent/application.h"
#include "agent/java.h"
#include "agent/options.h"
#include "agent/scribe.h"
#include "agent/sites.h"

static void *allocate(size_t size) {
    unsigned char *bytes = NULL;
    (*jvmti)->Allocate(jvmti, (jlong)size, &bytes);
    return bytes;
}

static bool wants_frames(span class_name) {
    return options.frame_packages.count == 0 || is_in_packages(class_name, &options.frame_packages);
}

static void has_frame(uint32_t method, frame_shape shape) {
    methods[method].frame = shape;
}

span loading_rewrite(span bytes) {
    rewrite_host host = {
        .is_application = is_application,
        .method = method_number,
        .site = site_number,
        .field_store = probe_number,
        .left_alone = scribe_note_left_alone,
        .wants_frames = options.has_frames ? wants_frames : NULL,
        .has_frame = has_frame,
        .allocate = allocate,
        .routes_left_out = options.routes_left_out,
    };
    return rewrite_class(&host, bytes);
}
