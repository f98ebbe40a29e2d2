# Programs that hang and crash, for the watchdog's tests.
add_library(test-mishaps-library SHARED library.c)
set_target_properties(test-mishaps-library PROPERTIES OUTPUT_NAME mishaps C_VISIBILITY_PRESET default)
add_executable(test-mishaps mishaps.c)
target_link_libraries(test-mishaps PRIVATE test-mishaps-library -pthread)
add_executable(test-mishaps-static mishaps.c library.c)
target_link_libraries(test-mishaps-static PRIVATE -static -pthread)
foreach(target test-mishaps test-mishaps-static test-mishaps-library)
  # Without optimisation, a stack can be followed only from all of its registers.
  target_compile_options(${target} PRIVATE -g -O0 -UNDEBUG)
endforeach()
