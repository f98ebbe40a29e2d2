#include "agent/locals.h"

#include "agent/frames.h"
#include "agent/sites.h"

uint32_t site_of_local(JNIEnv *env, const stack_local *local) {
    uint32_t site = site_of_frame(env, local->method, local->location);
    const frame_shape *shape = &method_of_site(site)->frame;
    /* A constructor's object is reported by the hook that follows its call to another. */
    bool is_unborn = local->slot == 0 && local->location <= shape->delegation;
    return local->slot < shape->local_count && local->location >= shape->body && !is_unborn ? site
                                                                                            : 0;
}
