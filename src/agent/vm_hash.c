#include "agent/vm_hash.h"

#include "agent/failure.h"
#include "agent/hotspot.h"
#include "agent/ids.h"

enum {
    MARGIN = 1 << 20, /* for the hashes that the VM makes unasked */
    WAIT_SECONDS = 2, /* a debugger may have suspended the lock's holder */
};

jint JNICALL vm_hash(JNIEnv *env, jobject object) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    bool is_locked =
        pthread_mutex_trylock(&lock) == 0 ||
        pthread_mutex_timedlock(&lock, &(struct timespec){time(NULL) + WAIT_SECONDS, 0}) == 0;
    jint hash = hotspot.identity_hash(env, object);
    if (is_locked)
        pthread_mutex_unlock(&lock);
    if (hash >= VM_HASH_LIMIT - MARGIN && hash < FIRST_OWN_ID)
        fail("the VM has made %d identity hashes of its own, which is the limit", hash);
    return hash;
}
