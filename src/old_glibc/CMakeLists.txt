# Lets the agent and the launcher's library load on glibc 2.28, though they are built on a later one.
#
# By 2.34 glibc had moved these functions into libc and given them new versions, so whatever is
# linked against it asks for those versions. Linked first against these stand-ins, it asks instead
# for any version, and for the libraries that used to have them. Every later glibc keeps those
# libraries, empty. The stand-ins are never loaded or installed.
#
# install_test names any function that is missing here.
function(add_stand_in name soversion)
  list(TRANSFORM ARGN REPLACE "(.+)" "void \\1(void) {}\n" OUTPUT_VARIABLE definitions)
  string(CONCAT source ${definitions})
  file(CONFIGURE OUTPUT ${name}.c CONTENT "${source}")
  add_library(old-lib${name} SHARED ${CMAKE_CURRENT_BINARY_DIR}/${name}.c)
  target_compile_options(old-lib${name} PRIVATE -w)
  set_target_properties(old-lib${name} PROPERTIES OUTPUT_NAME ${name} SOVERSION ${soversion}
                                                  C_VISIBILITY_PRESET default)
endfunction()

add_stand_in(dl 2 dladdr dlopen dlsym)
add_stand_in(
  pthread 0
  pthread_attr_getstack pthread_condattr_setclock pthread_create pthread_detach pthread_getattr_np
  pthread_getspecific pthread_join pthread_key_create pthread_mutex_timedlock pthread_mutex_trylock
  pthread_setname_np pthread_setspecific pthread_sigmask sem_init sem_post sem_trywait sem_wait)
