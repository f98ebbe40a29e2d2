include(UseJava)

find_file(JDK_SOURCES src.zip PATHS /usr/lib/jvm/openjdk-17)
set(CMAKE_JAVA_COMPILE_FLAGS --release 17 -g -Xlint:all,-path -Werror)

# Adds NAME.jar if its libraries are installed. Its manifest makes it a whole class path.
function(add_programs name)
  cmake_parse_arguments(PARSE_ARGV 1 "" "" "" "SOURCES;LIBRARIES")
  set(jars)
  foreach(library ${_LIBRARIES})
    find_jar(${library}_jar ${library})
    list(APPEND jars ${${library}_jar})
  endforeach()
  if(JDK_SOURCES AND NOT jars MATCHES NOTFOUND)
    list(JOIN jars "\n  " class_path) # a manifest's lines must be short
    file(CONFIGURE OUTPUT ${name}.MF
         CONTENT "Class-Path: ${class_path}\nJdk-Sources: ${JDK_SOURCES}\n")
    add_jar(${name} SOURCES ${_SOURCES} INCLUDE_JARS ${jars}
            MANIFEST ${CMAKE_CURRENT_BINARY_DIR}/${name}.MF)
  endif()
endfunction()

file(GLOB java_sources CONFIGURE_DEPENDS java/*.java)
add_programs(workloads SOURCES ${java_sources} report.xsl script.js
             LIBRARIES h2 xalan2 serializer rhino)
if(NOT TARGET workloads)
  message(STATUS "Leaving out the benchmark: scripts/test installs the programs that it runs")
  return()
endif()

# Only bench/run and scripts/acceptance install these libraries, and build this jar.
file(GLOB java_sources CONFIGURE_DEPENDS java/untuned/*.java)
add_programs(untuned SOURCES ${java_sources} java/Workload.java orders.groovy
             LIBRARIES eclipse-jdt-core fop xmlgraphics-commons batik-all commons-io commons-logging
                       groovy-all plexus-classworlds)
if(TARGET untuned)
  set_target_properties(untuned PROPERTIES EXCLUDE_FROM_ALL ON)
endif()

file(GLOB bench_sources CONFIGURE_DEPENDS *.c)
add_executable(inquest-bench ${bench_sources})
target_link_libraries(inquest-bench PRIVATE inquest-core)
target_compile_definitions(inquest-bench PRIVATE BUILD_DIR="${PROJECT_BINARY_DIR}"
                                                 SOURCE_DIR="${PROJECT_SOURCE_DIR}")
