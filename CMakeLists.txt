cmake_minimum_required(VERSION 3.20)
project(inquest VERSION 0.4.0 LANGUAGES C)

option(INQUEST_SANITIZE "Build the program and its tests with ASan and UBSan" OFF)
option(INQUEST_WERROR "Treat the compiler's warnings as errors" ON)
option(BUILD_TESTING "Build the tests and the benchmark" ON)
option(INQUEST_BUNDLE "Link for the tarball, which brings its own libraries" OFF)

# Relative, so that an installation can be moved, or given its prefix late.
include(GNUInstallDirs)
file(RELATIVE_PATH agent_from_program ${CMAKE_INSTALL_FULL_BINDIR}
     ${CMAKE_INSTALL_FULL_LIBDIR}/inquest)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo)
endif()
set(CMAKE_C_STANDARD 17)
set(CMAKE_C_EXTENSIONS ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_compile_definitions(_GNU_SOURCE INQUEST_VERSION="${PROJECT_VERSION}")
add_compile_options(-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat=2
                    -Wundef $<$<BOOL:${INQUEST_WERROR}>:-Werror>)
include_directories(include src)

find_package(PkgConfig REQUIRED)
pkg_check_modules(GLIB REQUIRED IMPORTED_TARGET glib-2.0 gio-2.0)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
pkg_check_modules(ARCHIVE REQUIRED IMPORTED_TARGET libarchive)
pkg_check_modules(ZLIB REQUIRED IMPORTED_TARGET zlib)
pkg_check_modules(ZSTD REQUIRED IMPORTED_TARGET libzstd libxxhash)
if(INQUEST_BUNDLE)
  # The shared libarchive would bring libxml2 and 30 MB of ICU, for formats that we do not read.
  find_library(STATIC_ARCHIVE libarchive.a REQUIRED)
  set_target_properties(PkgConfig::ARCHIVE PROPERTIES INTERFACE_LINK_LIBRARIES
                        "${STATIC_ARCHIVE};nettle;lzma;bz2;zstd;z")
endif()
find_package(Java 17 REQUIRED COMPONENTS Development)

# Sets `variable` to the C files of the given directories under src/.
function(sources_of variable)
  list(TRANSFORM ARGN REPLACE "(.+)" "${PROJECT_SOURCE_DIR}/src/\\1/*.c" OUTPUT_VARIABLE patterns)
  file(GLOB found CONFIGURE_DEPENDS ${patterns})
  set(${variable} ${found} PARENT_SCOPE)
endfunction()

# Everything that the program and the tests share.
sources_of(core_sources trace classfile input report process binary heap snapshot leaks gc
           exchange exchange/* jit crash crash/* threads redact asmdiff lint
           stress stress/* bisect bisect/*)
add_library(inquest-core STATIC ${core_sources})
target_compile_options(inquest-core PRIVATE -fPIC -fno-semantic-interposition) # for libinquest
# Packing small structures into vectors stalls on the stores that have just filled them.
target_compile_options(inquest-core PRIVATE -fno-tree-slp-vectorize)
target_link_libraries(inquest-core PUBLIC PkgConfig::GLIB PkgConfig::JANSSON PkgConfig::ZSTD
                                          PkgConfig::ZLIB PkgConfig::ARCHIVE m)
if(INQUEST_SANITIZE)
  set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
  # Their reports need only lines, and such a build is much quicker.
  target_compile_options(inquest-core PUBLIC ${sanitizers} -O1 -g1)
  target_link_options(inquest-core PUBLIC ${sanitizers})
endif()

sources_of(cli_sources cli)
list(FILTER cli_sources EXCLUDE REGEX "/main\\.c$")
add_library(inquest-commands STATIC ${cli_sources})
target_link_libraries(inquest-commands PUBLIC inquest-core)
add_executable(inquest src/cli/main.c)
target_link_libraries(inquest PRIVATE inquest-commands)

foreach(part report binary heap gc process old_glibc agent launch)
  add_subdirectory(src/${part})
endforeach()
add_subdirectory(packaging)
if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(examples/fibers)
  add_subdirectory(tests)
  add_subdirectory(bench)
endif()
