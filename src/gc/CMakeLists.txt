target_link_libraries(inquest-core PUBLIC ${CMAKE_DL_LIBS})

add_library(go-hybrid MODULE ${PROJECT_SOURCE_DIR}/examples/gc/go_hybrid.c)
set_target_properties(go-hybrid PROPERTIES PREFIX "" OUTPUT_NAME go_hybrid
                                           LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/examples)
add_dependencies(inquest go-hybrid)
