# The parts of the agent that need no JVM, in a program that ThreadSanitizer can watch.
set(parts application control describe express failure ids lanes merge options output
          scribe sites support)
list(TRANSFORM parts PREPEND agent/)
list(APPEND parts trace/chunk trace/encoder trace/writer)
list(TRANSFORM parts REPLACE "(.+)" "${PROJECT_SOURCE_DIR}/src/\\1.c")

add_executable(busy-lanes busy_lanes.c ${parts})
add_dependencies(busy-lanes inquest-hooks)
target_include_directories(busy-lanes SYSTEM PRIVATE $<TARGET_PROPERTY:inquest-agent,INCLUDE_DIRECTORIES>)
target_compile_options(busy-lanes PRIVATE -fsanitize=thread -Wno-unused-parameter -ffunction-sections)
target_link_libraries(busy-lanes PRIVATE PkgConfig::ZSTD -fsanitize=thread -Wl,--gc-sections)
