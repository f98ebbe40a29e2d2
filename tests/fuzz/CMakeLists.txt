# Any build compiles these, so that they are linted. Only scripts/fuzz links them.
add_library(fuzz-target OBJECT fuzz.c mutate_trace.c)
target_link_libraries(fuzz-target PUBLIC test-support)

if(CMAKE_C_FLAGS MATCHES "fuzzer-no-link")
  sources_of(commands cli)
  add_executable(inquest-fuzz ${commands})
  target_compile_definitions(inquest-fuzz PRIVATE main=inquest_main)
  target_compile_options(inquest-fuzz PRIVATE -Wno-missing-prototypes)
  target_link_libraries(inquest-fuzz PRIVATE fuzz-target -fsanitize=fuzzer)
endif()
