# What src/binary needs beyond its C files.
pkg_check_modules(ELFUTILS REQUIRED IMPORTED_TARGET GLOBAL libdw libelf zlib)
find_library(IBERTY iberty REQUIRED)
target_link_libraries(inquest-core PUBLIC PkgConfig::ELFUTILS ${IBERTY} ${CMAKE_DL_LIBS})

# LLVM is not linked, since loading it takes longer than most commands do: see disassembler.c.
find_program(LLVM_CONFIG NAMES llvm-config llvm-config-14 REQUIRED)
execute_process(COMMAND ${LLVM_CONFIG} --version --includedir OUTPUT_VARIABLE llvm
                COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCH "^([0-9]+)[^\n]*\n([^\n]+)" llvm "${llvm}")
target_include_directories(inquest-core SYSTEM PRIVATE ${CMAKE_MATCH_2})
set_source_files_properties(disassembler.c TARGET_DIRECTORY inquest-core
                            PROPERTIES COMPILE_DEFINITIONS LLVM_MAJOR="${CMAKE_MATCH_1}")
