# Preloaded into every process under `inquest record`, so it needs only libc and is never sanitized.
add_library(inquest-launch MODULE launch.c)
target_link_libraries(inquest-launch PRIVATE old-libdl)
set_target_properties(inquest-launch PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
                                                SKIP_BUILD_RPATH ON)
add_dependencies(inquest inquest-launch)
