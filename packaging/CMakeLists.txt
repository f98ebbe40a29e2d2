# What is installed, and where. libinquest's own rules are in src/heap.
install(TARGETS inquest)
install(TARGETS inquest-agent inquest-launch DESTINATION ${CMAKE_INSTALL_LIBDIR}/inquest)
install(FILES copyright ../LICENSE ../README.md ../CHANGELOG.md TYPE DOC)
install(DIRECTORY ../docs ../examples ../include TYPE DOC) # the manual links to the headers

add_custom_target(installable ALL)
add_dependencies(installable inquest inquest-agent inquest-launch inquest-library)

if(INQUEST_BUNDLE)
  # An RPATH, unlike a RUNPATH, also serves the libraries that the bundled ones need.
  target_link_options(inquest PRIVATE LINKER:--disable-new-dtags)
  target_link_options(inquest-library PRIVATE LINKER:--disable-new-dtags)
  set_target_properties(inquest PROPERTIES INSTALL_RPATH $ORIGIN/${agent_from_program}/bundled)
  set_target_properties(inquest-library PROPERTIES INSTALL_RPATH $ORIGIN/inquest/bundled)
endif()

if(CMAKE_CROSSCOMPILING AND NOT CMAKE_CROSSCOMPILING_EMULATOR)
  message(WARNING "Leaving out the man page and completions: set CMAKE_CROSSCOMPILING_EMULATOR")
  return()
endif()

file(GLOB describe_sources CONFIGURE_DEPENDS describe/*.c)
add_executable(inquest-describe ${describe_sources})
target_link_libraries(inquest-describe PRIVATE inquest-commands)

function(describe form name destination)
  set(template ${CMAKE_CURRENT_SOURCE_DIR}/inquest.${form})
  add_custom_command(OUTPUT ${name} COMMAND inquest-describe ${form} ${template} ${name}
                     DEPENDS inquest-describe ${template})
  target_sources(installable PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${name})
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${name} DESTINATION ${destination})
endfunction()

set(INQUEST_ZSH_DIR ${CMAKE_INSTALL_DATADIR}/zsh/site-functions CACHE STRING "For zsh's completion")
describe(man inquest.1 ${CMAKE_INSTALL_MANDIR}/man1)
describe(bash inquest ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
describe(zsh _inquest ${INQUEST_ZSH_DIR})
