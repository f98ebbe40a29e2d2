#include "crash/libraries.h"

#define UPDATE_DRIVER                                                                              \
    "Update the graphics driver. To keep Java 2D and JavaFX off it, use -Dsun.java2d.d3d=false "   \
    "-Dsun.java2d.opengl=false -Dprism.order=sw."
#define WITHOUT_AGENT                                                                              \
    "Run without the agent. If the crash goes, update the agent or tell its maker."
#define WITHOUT_INJECTED                                                                           \
    "Other software injects this library into every process. Exempt Java from it, or remove it."

/* Names are in lower case. */
static const struct {
    const char *names;
    library_facts about;
} well_known[] = {
    {"^ig4icd|^ig7icd|^ig75icd|^ig8icd|^ig9icd|^ig11icd|^igxelpicd|^igd|^igvk|^igc32|^igc64|"
     "^i965_dri|^iris_dri|^appleintel",
     {LIBRARY_DRIVER, "Intel's graphics driver", UPDATE_DRIVER}},
    {"^nvoglv|^nvd3dum|^nvwgf2um|^libnvidia-|^libglx_nvidia|^geforcegl|^libcuda.|^nvcuda",
     {LIBRARY_DRIVER, "NVIDIA's driver", UPDATE_DRIVER}},
    {"^atio6axx|^atioglxx|^atig6|^atiumd|^aticfx|^amdvlk|^amdxc|^fglrx|^radeonsi_dri|^amdradeon",
     {LIBRARY_DRIVER, "AMD's graphics driver", UPDATE_DRIVER}},
    {"_dri.so|^libgallium|^libgl.so|^libglx|^libegl|^libvulkan|^opengl32|^d3d9.|^d3d11.|^vm3dgl|"
     "^vboxogl|^glengine|^libgl.dylib|^agxmetal|^applemetalopengl",
     {LIBRARY_DRIVER, "a graphics driver", UPDATE_DRIVER}},
    {"asyncprofiler|^libjavaprofiler", {LIBRARY_AGENT, "async-profiler", WITHOUT_AGENT}},
    {"oneagent|dtagent|ruxitagent", {LIBRARY_AGENT, "Dynatrace's agent", WITHOUT_AGENT}},
    {"introscope|wily", {LIBRARY_AGENT, "the Wily APM agent", WITHOUT_AGENT}},
    {"yjpagent", {LIBRARY_AGENT, "YourKit's agent", WITHOUT_AGENT}},
    {"jprofilerti", {LIBRARY_AGENT, "JProfiler's agent", WITHOUT_AGENT}},
    {"jrebel", {LIBRARY_AGENT, "JRebel's agent", WITHOUT_AGENT}},
    {"^libinquest-agent", {LIBRARY_AGENT, "Inquest's agent", WITHOUT_AGENT}},
    {"^libjdwp.|^jdwp.dll", {LIBRARY_AGENT, "the debugger's agent", WITHOUT_AGENT}},
    {"^rtsshooks|^nahimic|^graphics-hook|^gameoverlay|^discordhook|^aswhook|^hmpalert|^sysfer",
     {LIBRARY_OTHER, "an overlay or security tool", WITHOUT_INJECTED}},
    {"jnidispatch|^jna|^libffi|jffi",
     {LIBRARY_OTHER, "the bridge of JNA or JNR",
      "Check the declared signature and structures against the C header, and keep callbacks and "
      "buffers reachable while native code uses them. -Djna.protected=true names the call."}},
    {"tcnative|^libapr-1",
     {LIBRARY_OTHER, "the Tomcat native library",
      "Update it, or switch to the NIO connector with the JDK's own TLS."}},
    {"^libclntsh|ocijdbc|^oci.dll|^libnnz|^oraclient",
     {LIBRARY_OTHER, "Oracle's OCI database driver",
      "Match the client libraries to the JDBC driver's version, or use the thin driver."}},
    {"sqlitejdbc",
     {LIBRARY_OTHER, "sqlite-jdbc",
      "Update it, and check that no connection or statement is closed while another thread uses "
      "it."}},
    {"rocksdbjni|leveldbjni",
     {LIBRARY_OTHER, "RocksDB or LevelDB",
      "Look for a database, iterator or options object that is used after close()."}},
    {"netty",
     {LIBRARY_OTHER, "Netty's native transport",
      "Update Netty, or do without with -Dio.netty.transport.noNative=true."}},
    {"^libjss|^libnss3|^libfreebl|^libsoftokn|^libnssadapter",
     {LIBRARY_OTHER, "the NSS security library", "Update NSS and the JDK together."}},
    {"^clr.dll|^coreclr|^libcoreclr|^mscorwks",
     {LIBRARY_OTHER, "the .NET runtime",
      "Catch .NET exceptions before they reach Java: the JVM treats them as fatal."}},
    {"sqljdbc_auth|mssql-jdbc_auth",
     {LIBRARY_OTHER, "SQL Server's authentication library",
      "Use the copy that came with this version of the JDBC driver."}},
    {"^libgtk|^libgdk|^libgobject|^libglib|^libx11|^libxcb|^libcairo|^libpango|^libwebkit",
     {LIBRARY_OTHER, "a desktop library",
      "Call it from one thread only, and do not mix versions of GTK (-Djdk.gtk.version)."}},
};

/* These are names without "lib", and up to the first dot. */
static const char system_stems[] =
    " c m dl rt pthread thread stdc++ c++ c++abi gcc_s z ld resolv objc dispatch dyld system "
    "linux-vdso linux-gate gcompat jemalloc tcmalloc tcmalloc_minimal mimalloc umem ntdll kernel32 "
    "kernelbase ucrtbase user32 gdi32 ole32 combase ws2_32 foundation corefoundation appkit ";
static const char system_starts[] =
    "^ld-|^libc-2|^libpthread-2|^libm-2|^libdl-2|^libc.musl|^libsystem_|^libnss_|^msvcr|^msvcp|"
    "^vcruntime|^libdyld|^api-ms-win-";
static const char jdk_stems[] =
    " java javaw jli jimage zip nio net verify instrument management management_ext "
    "management_agent attach extnet sctp rmi prefs sunec sunmscapi j2pkcs11 j2gss j2pcsc jaas "
    "awt awt_xawt awt_headless awt_lwawt mawt jawt osxapp osxui osx fontmanager freetype t2k "
    "harfbuzz lcms javajpeg jpeg mlib_image dcpr splashscreen jsound jsoundalsa jsvml sleef "
    "simdsort syslookup jsig dt_socket dt_shmem unpack jfr le saproc jvmcicompiler "
    "npt jaas_unix jaas_nt jsoundds w2k_lsa_auth sspi_bridge osxsecurity osxkrb5 javaaccessbridge ";

static bool has_stem(const char *stems, const char *name) {
    const char *stem = g_str_has_prefix(name, "lib") ? name + strlen("lib") : name;
    char word[32];
    g_snprintf(word, sizeof word, " %.*s ", (int)strcspn(stem, "."), stem);
    return strstr(stems, word);
}

static library_facts library_at(const char *name, const char *path) {
    g_autofree char *lower = g_ascii_strdown(name, -1);
    if (has_stem(" jvm ", lower))
        return (library_facts){.role = LIBRARY_VM};
    if (has_stem(system_stems, lower) || crash_has_any(lower, system_starts))
        return (library_facts){.role = LIBRARY_SYSTEM};
    if (has_stem(jdk_stems, lower))
        return (library_facts){.role = LIBRARY_JDK};
    for (size_t i = 0; i < G_N_ELEMENTS(well_known); i++) {
        if (crash_has_any(lower, well_known[i].names))
            return well_known[i].about;
    }
    g_autofree char *place = g_ascii_strdown(path ? path : "", -1);
    if (crash_has(place, "\\driverstore\\"))
        return (library_facts){LIBRARY_DRIVER, "a device driver", "Update the driver."};
    bool is_system = crash_has_any(place, ":\\windows\\|^/system/library/|^/usr/lib/system/") &&
                     !crash_has(place, "\\temp\\");
    return (library_facts){.role = is_system ? LIBRARY_SYSTEM : LIBRARY_OTHER};
}

static const crash_mapping *mapping_named(const crash_log *log, const char *names) {
    const char *last = NULL;
    for (EACH_ITEM(crash_mapping, each, log->mappings)) {
        if (each->path && !crash_is(each->path, last) &&
            crash_has_any(crash_base_name(each->path), names))
            return each;
        last = each->path;
    }
    return NULL;
}

library_facts library_named(const crash_log *log, const char *name) {
    library_facts about = library_at(name, NULL);
    const crash_mapping *mapping =
        about.role == LIBRARY_OTHER && !about.what ? mapping_named(log, name) : NULL;
    return mapping ? library_at(name, mapping->path) : about;
}

char *library_stable_name(const char *name) {
    static GRegex *random_part;
    if (g_once_init_enter(&random_part))
        g_once_init_leave(&random_part,
                          g_regex_new("[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|-?\\d{6,}",
                                      G_REGEX_RAW, 0, NULL));
    return g_regex_replace_literal(random_part, name, -1, 0, "*", 0, NULL);
}

static bool is_code(const crash_mapping *mapping) {
    return mapping->path && (!mapping->permissions[0] || mapping->permissions[2] == 'x') &&
           crash_has_any(crash_base_name(mapping->path), ".so|.dll|.DLL|.dylib|.jnilib|.tmp");
}

/* What is there mostly comes in with the JDK's own libraries. */
static bool is_in_system_directory(const char *path) {
    return crash_has_any(path, "^/lib|^/usr/lib|^/System/") || strcasestr(path, ":\\windows\\s");
}

GPtrArray *libraries_added(const crash_log *log) {
    GPtrArray *added = g_ptr_array_new();
    const char *last = NULL;
    for (EACH_ITEM(crash_mapping, each, log->mappings)) {
        if (!is_code(each) || crash_is(each->path, last) || is_in_system_directory(each->path))
            continue;
        last = each->path;
        const char *name = crash_base_name(each->path);
        /* The debugger's agent is to blame for its own frames, but it does come with the JDK. */
        if (library_is_foreign(library_at(name, each->path).role) && !has_stem(" jdwp ", name))
            g_ptr_array_add(added, (void *)each);
    }
    return added;
}

const crash_mapping *library_emulator(const crash_log *log) {
    return mapping_named(log, "^qemu-|^rosetta|^libRosettaRuntime|^box64|^FEXInterpreter|^xtajit");
}

const crash_mapping *library_musl(const crash_log *log) {
    return mapping_named(log, "^ld-musl-");
}
