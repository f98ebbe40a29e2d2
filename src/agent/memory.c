#include "agent/memory.h"

#include "agent/hotspot.h"
#include "agent/java.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

/* What follows `label` on the first line that has it, or NULL. Valid until the next call. */
static char *find_in_file(const char *path, const char *label) {
    static char line[PATH_MAX];
    FILE *file = fopen(path, "re");
    char *found = NULL;
    while (file && !found && fgets(line, sizeof line, file))
        found = strstr(line, label);
    if (file)
        (void)fclose(file);
    line[strcspn(line, "\n")] = 0;
    return found ? found + strlen(label) : NULL;
}

static uint64_t number_in_file(const char *path, const char *label) {
    const char *text = find_in_file(path, label);
    return text ? strtoull(text, NULL, 10) : 0;
}

/* The tightest limit of this process's group and those above it. */
static uint64_t limit_under(const char *mount, const char *label, const char *file) {
    const uint64_t unlimited = UINT64_C(1) << 62;
    const char *own = find_in_file("/proc/self/cgroup", label);
    char *group = own ? strdup(own) : NULL;
    uint64_t tightest = unlimited;
    for (char *end = group ? strchr(group, 0) : NULL; end; end = strrchr(group, '/')) {
        char path[2 * PATH_MAX];
        *end = 0;
        (void)snprintf(path, sizeof path, "%s%s/%s", mount, group, file);
        uint64_t limit = number_in_file(path, "");
        tightest = limit && limit < tightest ? limit : tightest;
    }
    free(group);
    return tightest == unlimited ? 0 : tightest;
}

static uint64_t ask_long(JNIEnv *env, jobject receiver, const char *name) {
    if (java_threw(env) || !receiver)
        return 0;
    jmethodID method = (*env)->GetMethodID(env, (*env)->GetObjectClass(env, receiver), name, "()J");
    jlong value = method ? (*env)->CallLongMethod(env, receiver, method) : 0;
    return java_threw(env) ? 0 : (uint64_t)value;
}

static uint64_t direct_buffers(JNIEnv *env) {
    jclass bits = (*env)->FindClass(env, "java/nio/Bits");
    jfieldID reserved = bits ? (*env)->GetStaticFieldID(env, bits, "RESERVED_MEMORY",
                                                        "Ljava/util/concurrent/atomic/AtomicLong;")
                             : NULL;
    return ask_long(env, reserved ? (*env)->GetStaticObjectField(env, bits, reserved) : NULL,
                    "get");
}

/* NULL in a runtime without the java.management module. */
static jobject find_metaspace_pool(JNIEnv *env) {
    jclass factory = (*env)->FindClass(env, "java/lang/management/ManagementFactory");
    jmethodID list_pools = factory ? (*env)->GetStaticMethodID(env, factory, "getMemoryPoolMXBeans",
                                                               "()Ljava/util/List;")
                                   : NULL;
    jobject pools = list_pools ? (*env)->CallStaticObjectMethod(env, factory, list_pools) : NULL;
    jobject pool;
    for (jint i = 0; (pool = java_ask(env, pools, "get", "(I)Ljava/lang/Object;", i)); i++) {
        char *name = java_text(env, java_ask(env, pool, "getName", "()Ljava/lang/String;"));
        bool is_metaspace = name && strcmp(name, "Metaspace") == 0;
        free(name);
        if (is_metaspace)
            return (*env)->NewGlobalRef(env, pool);
    }
    return NULL;
}

static uint64_t metaspace(JNIEnv *env) {
    static bool has_looked;
    static jobject pool;
    pool = has_looked ? pool : find_metaspace_pool(env);
    has_looked = true;
    return ask_long(env, java_ask(env, pool, "getUsage", "()Ljava/lang/management/MemoryUsage;"),
                    "getCommitted");
}

inq_event memory_sample(JNIEnv *env) {
    inq_event sample = {.kind = INQ_MEMORY};
    sample.resident = number_in_file("/proc/self/status", "VmRSS:") * 1024;
    sample.threads = number_in_file("/proc/self/status", "Threads:");
    sample.limit = limit_under("/sys/fs/cgroup/memory", ":memory:", "memory.limit_in_bytes");
    if (!sample.limit)
        sample.limit = limit_under("/sys/fs/cgroup", "0::", "memory.max");
    sample.heap = (uint64_t)hotspot.committed_heap();
    if ((*env)->PushLocalFrame(env, 64) == JNI_OK) {
        sample.direct = direct_buffers(env);
        sample.metaspace = metaspace(env);
        (*env)->PopLocalFrame(env, NULL);
    }
    return sample;
}
