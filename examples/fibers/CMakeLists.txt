# A small M:N runtime with three races that can be switched on: see docs/fibers.md.
add_executable(example-fibers scenarios.c scheduler.c slots.c driver.c groups.c watchdog.c crash.c)
target_compile_options(example-fibers PRIVATE -g -pthread)
target_link_options(example-fibers PRIVATE -pthread)
set_target_properties(example-fibers PROPERTIES OUTPUT_NAME fibers)
