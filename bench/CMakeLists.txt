include(UseJava)

set(jars)
foreach(library h2 xalan2 serializer rhino)
  find_jar(${library}_jar ${library})
  list(APPEND jars ${${library}_jar})
endforeach()
find_file(JDK_SOURCES src.zip PATHS /usr/lib/jvm/openjdk-17)
if(NOT JDK_SOURCES OR jars MATCHES NOTFOUND)
  message(STATUS "Leaving out the benchmark: scripts/test installs the programs that it runs")
  return()
endif()

# The manifest's Class-Path makes workloads.jar a whole class path. Its lines must be short.
list(JOIN jars "\n  " class_path)
file(CONFIGURE OUTPUT MANIFEST.MF
     CONTENT "Class-Path: ${class_path}\nJdk-Sources: ${JDK_SOURCES}\n")

file(GLOB java_sources CONFIGURE_DEPENDS java/*.java)
set(CMAKE_JAVA_COMPILE_FLAGS --release 17 -g -Xlint:all,-path -Werror)
add_jar(workloads SOURCES ${java_sources} report.xsl script.js INCLUDE_JARS ${rhino_jar}
        MANIFEST ${CMAKE_CURRENT_BINARY_DIR}/MANIFEST.MF)

file(GLOB bench_sources CONFIGURE_DEPENDS *.c)
add_executable(inquest-bench ${bench_sources})
target_link_libraries(inquest-bench PRIVATE inquest-core)
target_compile_definitions(inquest-bench PRIVATE BUILD_DIR="${PROJECT_BINARY_DIR}"
                                                 SOURCE_DIR="${PROJECT_SOURCE_DIR}")
