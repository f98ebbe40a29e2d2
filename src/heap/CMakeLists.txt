# libinquest: the reader and the replayed heap, for other people's programs.
add_library(inquest-library SHARED library.c ../trace/names.c)
target_link_libraries(inquest-library PRIVATE inquest-core)
target_link_options(inquest-library PRIVATE -Wl,--as-needed)
set_target_properties(inquest-library PROPERTIES OUTPUT_NAME inquest SOVERSION 0
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# Paths start at the .pc file, so that any prefix will do.
file(RELATIVE_PATH headers_from_libraries ${CMAKE_INSTALL_FULL_LIBDIR}
     ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(inquest.pc.in inquest.pc @ONLY)

install(TARGETS inquest-library COMPONENT library)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/inquest TYPE INCLUDE COMPONENT library)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/inquest.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig
        COMPONENT library)

# Built here so that it is linted, and by its test as a user would.
add_executable(example-tenure ${PROJECT_SOURCE_DIR}/examples/analysis/tenure.c)
target_link_libraries(example-tenure PRIVATE inquest-core)
