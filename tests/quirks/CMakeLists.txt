# Correct programs that a careless tracer would break.
add_executable(test-quirks quirks.c)
target_compile_options(test-quirks PRIVATE -g -pthread)
target_link_libraries(test-quirks PRIVATE -pthread ${CMAKE_DL_LIBS})
