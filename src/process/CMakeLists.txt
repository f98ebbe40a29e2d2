set_source_files_properties(
  agent_directory.c TARGET_DIRECTORY inquest-core
  PROPERTIES COMPILE_DEFINITIONS AGENT_FROM_PROGRAM="${agent_from_program}")
