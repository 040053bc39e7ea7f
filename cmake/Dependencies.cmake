# Finds the libraries, and names the package of any that is missing.

function(require found what package)
  if(NOT found)
    message(FATAL_ERROR "${what} is missing (on Debian or Ubuntu, the package ${package})")
  endif()
endfunction()

# Makes the target Dependency::<name> from a header and a library.
function(find_plain_library name header package)
  string(TOUPPER ${name} upper)
  find_path(${upper}_INCLUDE_DIR ${header})
  find_library(${upper}_LIBRARY ${name})
  require("${${upper}_INCLUDE_DIR}" ${header} ${package})
  require("${${upper}_LIBRARY}" "lib${name}" ${package})
  add_library(Dependency::${name} UNKNOWN IMPORTED GLOBAL)
  set_target_properties(Dependency::${name} PROPERTIES
    IMPORTED_LOCATION ${${upper}_LIBRARY} INTERFACE_INCLUDE_DIRECTORIES ${${upper}_INCLUDE_DIR})
endfunction()

if(NOT DEFINED BLA_VENDOR)
  set(BLA_VENDOR OpenBLAS)
endif()
find_package(Threads REQUIRED)
find_package(LAPACK QUIET)
require("${LAPACK_FOUND}" "BLAS and LAPACK from ${BLA_VENDOR}" libopenblas-openmp-dev)
find_package(OpenMP QUIET COMPONENTS C)
require("${OpenMP_C_FOUND}" "OpenMP" "libomp-dev, for clang")
find_plain_library(sleef sleef.h libsleef-dev)
find_plain_library(jansson jansson.h libjansson-dev)
find_plain_library(z zlib.h zlib1g-dev)

if(BELLFIT_IO)
  find_path(FAST_FLOAT_INCLUDE_DIR fast_float/fast_float.h)
  require("${FAST_FLOAT_INCLUDE_DIR}" fast_float libfast-float-dev)
  find_plain_library(zip zip.h libzip-dev)
  find_plain_library(expat expat.h libexpat1-dev)
  find_plain_library(cctz cctz/time_zone.h libcctz-dev)
endif()
if(BELLFIT_TESTS)
  find_plain_library(cmocka cmocka.h libcmocka-dev)
endif()

# Targets to compile against.
set(bellfit_dependencies OpenMP::OpenMP_C Dependency::sleef Dependency::jansson Dependency::z)

# Plain libraries to link, which the installed package and the pkg-config file can repeat.
set(bellfit_link_libraries ${LAPACK_LIBRARIES} ${SLEEF_LIBRARY} ${JANSSON_LIBRARY} ${Z_LIBRARY}
    ${OpenMP_C_LIBRARIES} ${CMAKE_THREAD_LIBS_INIT} -lm)
list(REMOVE_DUPLICATES bellfit_link_libraries)
