include(UseJava)

find_file(JDK_SOURCES src.zip PATHS /usr/lib/jvm/openjdk-17)
set(CMAKE_JAVA_COMPILE_FLAGS --release 17 -g -Xlint:all,-path -Werror)

# Adds NAME.jar if its libraries are installed. Its manifest makes it a whole class path.
function(add_programs name)
  cmake_parse_arguments(PARSE_ARGV 1 "" EXCLUDE_FROM_ALL "" "SOURCES;LIBRARIES")
  set(jars)
  foreach(library ${_LIBRARIES})
    find_jar(${library}_jar ${library} PATHS /usr/share/visualvm/visualvm/modules)
    list(APPEND jars ${${library}_jar})
  endforeach()
  if(JDK_SOURCES AND NOT jars MATCHES NOTFOUND)
    list(JOIN jars "\n  " class_path) # a manifest's lines must be short
    file(CONFIGURE OUTPUT ${name}.MF
         CONTENT "Class-Path: ${class_path}\nJdk-Sources: ${JDK_SOURCES}\n")
    add_jar(${name} SOURCES ${_SOURCES} INCLUDE_JARS ${jars}
            MANIFEST ${CMAKE_CURRENT_BINARY_DIR}/${name}.MF)
    set_target_properties(${name} PROPERTIES EXCLUDE_FROM_ALL ${_EXCLUDE_FROM_ALL})
  endif()
endfunction()

file(GLOB java_sources CONFIGURE_DEPENDS java/*.java)
add_programs(workloads SOURCES ${java_sources} report.xsl script.js
             LIBRARIES h2 xalan2 serializer rhino)
if(NOT TARGET workloads)
  message(STATUS "Leaving out the benchmark: scripts/test installs the programs that it runs")
  return()
endif()

# Only bench/run and scripts/acceptance install these libraries, and build these jars.
file(GLOB java_sources CONFIGURE_DEPENDS java/untuned/*.java)
add_programs(untuned EXCLUDE_FROM_ALL SOURCES ${java_sources} java/Workload.java orders.groovy
             LIBRARIES eclipse-jdt-core fop xmlgraphics-commons batik-all commons-io commons-logging
                       groovy-all plexus-classworlds)
add_programs(visualvm EXCLUDE_FROM_ALL
             SOURCES ${PROJECT_SOURCE_DIR}/tests/visualvm/RetainedSizes.java
             LIBRARIES org-graalvm-visualvm-lib-jfluid-heap)

add_compile_definitions(BUILD_DIR="${PROJECT_BINARY_DIR}" SOURCE_DIR="${PROJECT_SOURCE_DIR}")
file(GLOB bench_sources CONFIGURE_DEPENDS *.c)
add_executable(inquest-bench ${bench_sources})
target_link_libraries(inquest-bench PRIVATE inquest-core)

foreach(tool api cas_project scatter_ids thread_dump)
  string(REPLACE _ - name bench-${tool})
  add_executable(${name} tools/${tool}.c)
  add_dependencies(inquest-bench ${name})
endforeach()
target_link_libraries(bench-api PRIVATE inquest-library)
target_link_libraries(bench-cas-project PRIVATE PkgConfig::GLIB)
