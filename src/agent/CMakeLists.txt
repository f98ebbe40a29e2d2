# The agent: one file that needs only libc, with the hooks' classes inside it.
get_filename_component(jdk ${Java_JAVAC_EXECUTABLE} REALPATH)
get_filename_component(jdk ${jdk}/../.. ABSOLUTE)

file(GLOB hook_sources CONFIGURE_DEPENDS java/java/lang/*.java)
set(hooks_dir ${CMAKE_CURRENT_BINARY_DIR}/hooks)
set(hook_classes "")
foreach(source ${hook_sources})
  get_filename_component(name ${source} NAME_WE)
  string(APPEND hook_classes "HOOK_CLASS(${name}) ")
endforeach()
file(CONFIGURE OUTPUT ${hooks_dir}/hook_classes.h CONTENT
     "#define HOOK_CLASSES(HOOK_CLASS) ${hook_classes}\n#define HOOKS_DIR \"${hooks_dir}\"\n")

# -h writes the constants that C and Java share. The class files are for JDK 17 and later.
add_custom_command(
  OUTPUT ${hooks_dir}/java/lang/Inquest.class
  COMMAND ${Java_JAVAC_EXECUTABLE} -Xlint:all,-options -Werror -source 17 -target 17 -implicit:none
          --patch-module java.base=java:java-stubs -d ${hooks_dir} -h ${hooks_dir} ${hook_sources}
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  DEPENDS ${hook_sources}
  COMMENT "Compiling the hooks")
add_custom_target(inquest-hooks DEPENDS ${hooks_dir}/java/lang/Inquest.class)
set_source_files_properties(hook_classes.c PROPERTIES OBJECT_DEPENDS
                                                      ${hooks_dir}/java/lang/Inquest.class)

sources_of(agent_sources agent classfile)
add_library(inquest-agent MODULE ${agent_sources} ../trace/writer.c ../trace/encoder.c
                                 ../trace/chunk.c)
add_dependencies(inquest-agent inquest-hooks)
target_include_directories(inquest-agent SYSTEM PRIVATE ${jdk}/include ${jdk}/include/linux
                                                        ${hooks_dir})
target_compile_definitions(inquest-agent PRIVATE XXH_INLINE_ALL)
find_library(STATIC_ZSTD libzstd.a REQUIRED)
target_link_libraries(inquest-agent PRIVATE ${STATIC_ZSTD} old-libpthread old-libdl)
target_link_options(inquest-agent PRIVATE LINKER:--exclude-libs,ALL LINKER:-z,defs
                    LINKER:-z,nodelete)
set_target_properties(inquest-agent PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
                                               INTERPROCEDURAL_OPTIMIZATION ON SKIP_BUILD_RPATH ON)
# JVMTI's and JNI's callbacks have fixed parameters, most of which we do not need.
target_compile_options(inquest-agent PRIVATE -Wno-unused-parameter)
# Link-time optimization would lose the labels of the embedded classes.
set_source_files_properties(hook_classes.c PROPERTIES COMPILE_OPTIONS -fno-lto)
