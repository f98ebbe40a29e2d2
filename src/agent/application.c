#include "agent/application.h"

#include "agent/java.h"
#include "agent/options.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

static atomic_bool is_started;
static char *main_class;
static char *joined_packages;

static bool is_in_jdk(span name) {
    static const char *const prefixes[] = {
        "java/",        "javax/",       "jdk/",           "sun/",     "com/sun/",
        "org/w3c/dom/", "org/xml/sax/", "org/ietf/jgss/", "org/jcp/", "netscape/javascript/"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
        if (span_starts(name, prefixes[i]))
            return true;
    }
    return false;
}

/* The package may also name a class. */
static bool is_in_package(span name, const char *package) {
    size_t i = 0;
    for (; package[i] && package[i] != '*'; i++) {
        if (i == name.size || name.bytes[i] != (package[i] == '.' ? '/' : (uint8_t)package[i]))
            return false;
    }
    return i == 0 || i == name.size || name.bytes[i - 1] == '/' || strchr("/$", name.bytes[i]);
}

bool is_in_packages(span class_name, const list *packages) {
    for (size_t i = 0; i < packages->count; i++) {
        if (is_in_package(class_name, LIST_AT(packages, const char *, i)))
            return true;
    }
    return false;
}

bool is_application(span class_name) {
    /* Generated classes have no line to show, and the hooks cannot serve java.lang's context. */
    if (!is_started || span_has(class_name, "$$Lambda") || span_has(class_name, "CGLIB$$") ||
        span_starts(class_name, "java/lang/"))
        return false;
    return options.packages.count ? is_in_packages(class_name, &options.packages)
                                  : !is_in_jdk(class_name);
}

static char *main_class_of_jar(JNIEnv *env, const char *path) {
    jclass jar_class = (*env)->FindClass(env, "java/util/jar/JarFile");
    jmethodID open = (*env)->GetMethodID(env, jar_class, "<init>", "(Ljava/lang/String;Z)V");
    jobject jar =
        (*env)->NewObject(env, jar_class, open, (*env)->NewStringUTF(env, path), JNI_FALSE);
    jobject manifest = java_ask(env, jar, "getManifest", "()Ljava/util/jar/Manifest;");
    jobject values = java_ask(env, manifest, "getMainAttributes", "()Ljava/util/jar/Attributes;");
    static const char *const keys[] = {"Start-Class", "Main-Class"};
    jstring name = NULL;
    for (size_t i = 0; i < COUNT_OF(keys) && !name; i++)
        name = java_ask(env, values, "getValue", "(Ljava/lang/String;)Ljava/lang/String;",
                        (*env)->NewStringUTF(env, keys[i]));
    if (jar)
        (*env)->CallVoidMethod(env, jar, (*env)->GetMethodID(env, jar_class, "close", "()V"));
    java_threw(env);
    return java_text(env, name);
}

/* The command is "JAR ARGUMENTS" or "[MODULE/]CLASS ARGUMENTS". */
static char *main_class_of(JNIEnv *env, const char *command, const char *class_path) {
    size_t path_size = strlen(class_path);
    if (path_size && strncmp(command, class_path, path_size) == 0 &&
        strchr(" ", command[path_size])) {
        char *name = main_class_of_jar(env, class_path);
        if (name)
            return name;
    }
    size_t size = strcspn(command, " ");
    const char *slash = memchr(command, '/', size);
    bool has_module = slash && memchr(slash, '.', size - (size_t)(slash - command));
    const char *start = has_module ? slash + 1 : command;
    return strndup(start, size - (size_t)(start - command));
}

static void default_to_main_package(void) {
    const char *dot = main_class ? strrchr(main_class, '.') : NULL;
    /* The launcher of source files is nobody's application. */
    if (!dot || options.packages.count || strstr(main_class, "com.sun.tools.javac.launcher."))
        return;
    static char *package; /* the list points to it */
    package = strndup(main_class, (size_t)(dot - main_class));
    if (package)
        LIST_APPEND(&options.packages, const char *, package);
}

void application_find(JNIEnv *env) {
    char *command = NULL;
    char *class_path = NULL;
    (*jvmti)->GetSystemProperty(jvmti, "sun.java.command", &command);
    (*jvmti)->GetSystemProperty(jvmti, "java.class.path", &class_path);
    if (command)
        main_class = main_class_of(env, command, class_path ? class_path : "");
    jvmti_free(command);
    jvmti_free(class_path);
    default_to_main_package();

    size_t size;
    FILE *joined = open_memstream(&joined_packages, &size);
    for (size_t i = 0; joined && i < options.packages.count; i++)
        (void)fprintf(joined, "%s%s", i ? "," : "", LIST_AT(&options.packages, const char *, i));
    if (joined)
        (void)fclose(joined);
}

void application_start(void) {
    is_started = true;
}

const char *application_main(void) {
    return main_class ? main_class : "";
}

const char *application_packages(void) {
    return joined_packages ? joined_packages : "";
}
