# The way is relative, so that an installation can be moved, or given its prefix late.
file(RELATIVE_PATH agent_from_program ${CMAKE_INSTALL_FULL_BINDIR}
     ${CMAKE_INSTALL_FULL_LIBDIR}/inquest)
set_source_files_properties(
  agent_directory.c TARGET_DIRECTORY inquest-core
  PROPERTIES COMPILE_DEFINITIONS AGENT_FROM_PROGRAM="${agent_from_program}")
