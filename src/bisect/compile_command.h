/* One command line of GCC or Clang, taken apart. */
#ifndef INQUEST_BISECT_COMPILE_COMMAND_H
#define INQUEST_BISECT_COMPILE_COMMAND_H

#include <glib.h>
#include <stdbool.h>

/* How far the compiler goes. Of several options that say so, the earliest stage wins. */
typedef enum compile_stage {
    STAGE_QUERY,      /* --version, -print-file-name=..., or no input at all */
    STAGE_PREPROCESS, /* -E, -M, -MM */
    STAGE_CHECK,      /* -fsyntax-only */
    STAGE_ASSEMBLY,   /* -S */
    STAGE_OBJECT,     /* -c */
    STAGE_LINK,       /* after compiling the sources, if there are any */
} compile_stage;

typedef enum source_language {
    LANGUAGE_NONE,
    LANGUAGE_C, /* also when preprocessed already, as with C++ */
    LANGUAGE_CXX,
    LANGUAGE_ASSEMBLY,
    LANGUAGE_HEADER, /* which gives a precompiled header, and no object */
    LANGUAGE_OTHER,  /* Objective-C, Fortran, CUDA */
} source_language;

typedef enum argument_role {
    ARGUMENT_FLAG,         /* any that is not below: -O2, -g, -Wall, -march=..., -pthread */
    ARGUMENT_PREPROCESSOR, /* -D, -U, -I, -include, -isystem, -Wp,... */
    ARGUMENT_LINKER,       /* -l, -L, -Wl,..., -shared, -static */
    ARGUMENT_DEPENDENCY,   /* -MD, -MF FILE, -MT TARGET, -Wp,-MMD,FILE */
    ARGUMENT_STAGE,        /* -c, -S, -E, -M, -fsyntax-only */
    ARGUMENT_OUTPUT,       /* -o FILE */
    ARGUMENT_LANGUAGE,     /* -x c++ */
    ARGUMENT_SOURCE,       /* a file to compile, or "-" */
    ARGUMENT_INPUT,        /* a file for the linker, or a response file that could not be read */
} argument_role;

typedef struct compile_argument {
    argument_role role;
    source_language language; /* of a source */
    const char *words[3];     /* as written: one or two, then NULL */
    /* For an option that takes a value, joined to it or not, these are "-I" and the directory.
     * Otherwise `name` is the whole word, and `value` NULL. */
    const char *name, *value;
} compile_argument;

typedef struct compile_command {
    const char *const *launchers; /* the words before the compiler, such as ccache; then NULL */
    const char *compiler;
    bool is_cxx_driver; /* g++ or clang++, which take .c files for C++ */
    compile_stage stage;
    const char *output;                /* of -o, or NULL */
    const compile_argument *arguments; /* in order, with response files expanded */
    size_t argument_count, source_count;
    const char *unread_response; /* the first @FILE that could not be read, or NULL */
    GPtrArray *memory;
} compile_command;

/* `words` is a whole command, and ends with NULL. The result is NULL unless it runs what is by its
 * name a compiler, perhaps after launchers and assignments. Response files are looked for from
 * `directory`: "." is the current one, and NULL means that none is read. */
compile_command *compile_command_parse(const char *const *words, const char *directory);
/* For a compiler that is known to be one, whatever its name. Never NULL. */
compile_command *compile_command_new(const char *compiler, const char *const *arguments,
                                     const char *directory);
void compile_command_free(compile_command *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(compile_command, compile_command_free)

#define EACH_ARGUMENT(each, command)                                                               \
    for (const compile_argument *each = (command)->arguments;                                      \
         each < (command)->arguments + (command)->argument_count; each++)

/* The file that it writes for this source, with or without -o: x.o, x.s or a.out. NULL if that is
 * standard output, or nothing. `source` may be NULL if it links. The caller frees the result. */
char *compile_command_output(const compile_command *self, const compile_argument *source);

/* The dependency file that it writes beside that, or NULL. The caller frees it. */
char *compile_command_dependency_file(const compile_command *self, const compile_argument *source);

/* Whether a file is one with which configure, CMake or Meson puts a question to the compiler. */
bool is_probe_path(const char *path);

/* Whether a program has a compiler's name: cc, g++-12, /opt/bin/riscv64-linux-gnu-gcc, clang-17. */
bool is_compiler_name(const char *program);

#endif
