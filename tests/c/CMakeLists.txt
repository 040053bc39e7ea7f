file(GLOB test_sources CONFIGURE_DEPENDS test_*.c)
if(NOT BELLFIT_TOOL)
  list(FILTER test_sources EXCLUDE REGEX "/test_tool_")
endif()
list(FILTER test_sources EXCLUDE REGEX "/test_io_")
foreach(source ${test_sources})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(${name} PRIVATE bellfit_static Dependency::cmocka Dependency::z
                        OpenMP::OpenMP_C)
  if(name MATCHES "_tool_")
    target_link_libraries(${name} PRIVATE tool_parts)
  endif()
  if(name MATCHES "_allocation")
    target_link_options(${name} PRIVATE -Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc)
  endif()
  if(name STREQUAL "test_system")
    target_link_options(${name} PRIVATE -Wl,--wrap=fopen)
  endif()
  if(name STREQUAL "test_select_monitor")
    target_link_options(${name} PRIVATE -Wl,--wrap=bf_cholesky,--wrap=bf_krylov_span)
  endif()
  add_test(NAME ${name} COMMAND ${name})
endforeach()

# libbellfit-io, as a program outside the project gets it: the shared library and its header.
if(BELLFIT_IO)
  foreach(name test_io_reading test_io_pictures)
    add_executable(${name} ${name}.c)
    target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR})
    target_link_libraries(${name} PRIVATE bellfit_io Dependency::cmocka Threads::Threads m)
    add_test(NAME ${name} COMMAND ${name})
  endforeach()
  add_executable(report_from_file ${PROJECT_SOURCE_DIR}/examples/report_from_file.c)
  target_link_libraries(report_from_file PRIVATE bellfit_io)
endif()

# The gradients again on each vector path. Where the CPU lacks one, the test skips itself.
foreach(path baseline avx2 avx512 neon)
  add_test(NAME test_gradients_${path} COMMAND test_gradients)
  set_tests_properties(test_gradients_${path} PROPERTIES ENVIRONMENT BELLFIT_SIMD=${path}
                       SKIP_RETURN_CODE 77)
endforeach()

add_executable(fit_arrays ${PROJECT_SOURCE_DIR}/examples/fit_arrays.c)
target_link_libraries(fit_arrays PRIVATE bellfit)
add_executable(load_model ${PROJECT_SOURCE_DIR}/examples/load_model.c)
target_link_libraries(load_model PRIVATE bellfit)
# Not linked, since it calls a model that its guide exports.
add_library(call_export OBJECT ${PROJECT_SOURCE_DIR}/examples/call_export.c)
add_executable(shared_model ${PROJECT_SOURCE_DIR}/examples/shared_model.cpp)
target_link_libraries(shared_model PRIVATE bellfit Threads::Threads)

# A program that knows only release 0.1's header, and runs with today's shared library.
set(releases ${PROJECT_SOURCE_DIR}/tests/releases)
add_executable(test_release_0_1 ${releases}/test_0_1.c)
target_include_directories(test_release_0_1 PRIVATE ${PROJECT_SOURCE_DIR})
# As a system header, it is left alone by the linter.
target_include_directories(test_release_0_1 SYSTEM PRIVATE ${releases})
target_compile_definitions(test_release_0_1 PRIVATE HEADER_PATH="${releases}/0.1.0/bellfit.h"
                           MODEL_PATH="${CMAKE_CURRENT_BINARY_DIR}/release_0_1.bf")
target_link_libraries(test_release_0_1 PRIVATE bellfit Dependency::cmocka m ${CMAKE_DL_LIBS})
add_test(NAME test_release_0_1 COMMAND test_release_0_1)

# The longest tests start first, so that no core idles at the end.
set_tests_properties(test_families test_allocation test_calibration PROPERTIES COST 100)
if(BELLFIT_TOOL)
  set_tests_properties(test_tool_allocation PROPERTIES COST 100)
endif()
