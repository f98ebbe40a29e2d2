# What src/binary needs beyond its C files.
pkg_check_modules(ELFUTILS REQUIRED IMPORTED_TARGET GLOBAL libdw libelf)
find_library(IBERTY iberty REQUIRED)
target_link_libraries(inquest-core PUBLIC PkgConfig::ELFUTILS ${IBERTY} ${CMAKE_DL_LIBS})
