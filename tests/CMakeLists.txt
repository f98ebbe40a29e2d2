include(UseJava)
get_filename_component(build_jdk ${Java_JAVAC_EXECUTABLE} REALPATH)
get_filename_component(build_jdk ${build_jdk}/../.. ABSOLUTE)

# The programs that the tests record. Those in java21/ are compiled by the JDK under test.
file(GLOB_RECURSE java_sources CONFIGURE_DEPENDS java/*.java)
set(CMAKE_JAVA_COMPILE_FLAGS --release 17 -g -Xlint:all -Werror -XDignore.symbol.file)
add_jar(test-programs SOURCES ${java_sources} OUTPUT_NAME programs)

# Those that JDK 8 runs too. Not in a jar, which would show in their crash logs and heap dumps.
file(GLOB java8_sources CONFIGURE_DEPENDS java8/*.java ../examples/jit/*.java)
add_custom_command(OUTPUT java8.stamp DEPENDS ${java8_sources}
                   COMMAND ${Java_JAVAC_EXECUTABLE} -g -source 8 -target 8 -Xlint:-options -XDignore.symbol.file
                           -d java8 ${java8_sources}
                   COMMAND ${CMAKE_COMMAND} -E touch java8.stamp)
add_custom_target(test-java8 DEPENDS java8.stamp)

file(GLOB jni_sources CONFIGURE_DEPENDS jni/*.c)
add_library(test-natives MODULE ${jni_sources})
target_include_directories(test-natives SYSTEM PRIVATE ${build_jdk}/include
                                                       ${build_jdk}/include/linux)
# Only the JVM calls these functions, so they have no header.
target_compile_options(test-natives PRIVATE -Wno-missing-prototypes)

add_library(test-bad-disk MODULE preload/bad_disk.c)
add_subdirectory(mishaps)
add_subdirectory(quirks)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
add_library(test-support STATIC ${support_sources})
add_dependencies(test-support test-java8)
target_link_libraries(test-support PUBLIC inquest-core)
target_include_directories(test-support PUBLIC . ../bench)
target_compile_definitions(test-support PUBLIC SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                           BUILD_DIR="${PROJECT_BINARY_DIR}" BUILD_JDK="${build_jdk}")

# A test that includes support/jvm.h is labelled "jvm", so that it can be repeated on each JDK:
#     INQUEST_TEST_JDK=/path/to/jdk ctest -L jvm
file(GLOB test_sources CONFIGURE_DEPENDS *_test.c)
foreach(source ${test_sources})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE test-support)
  add_test(NAME ${name} COMMAND ${name} --keep-going)
  set_tests_properties(${name} PROPERTIES TIMEOUT 600)
  file(STRINGS ${source} needs_jvm REGEX "#include \"support/jvm.h\"")
  if(needs_jvm)
    set_tests_properties(${name} PROPERTIES LABELS jvm)
  endif()
endforeach()
# The longest start first, so that no core idles at the end.
set_tests_properties(discretion_test escapes_test manual_test programs_test windows_test
                     PROPERTIES COST 60)
add_subdirectory(fuzz)
add_subdirectory(writer)
