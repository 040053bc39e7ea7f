file(GLOB test_sources CONFIGURE_DEPENDS test_*.c)
foreach(source ${test_sources})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(${name} PRIVATE bellfit_static Dependency::cmocka Dependency::z
                        OpenMP::OpenMP_C)
  add_test(NAME ${name} COMMAND ${name})
endforeach()

target_link_libraries(test_tool_allocation PRIVATE tool_parts)
target_link_libraries(test_tool_numbers PRIVATE tool_parts)
foreach(name test_allocation test_tool_allocation)
  target_link_options(${name} PRIVATE -Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc)
endforeach()

# The gradients again on each vector path. Where the CPU lacks one, the test skips itself.
foreach(path baseline avx2 avx512 neon)
  add_test(NAME test_gradients_${path} COMMAND test_gradients)
  set_tests_properties(test_gradients_${path} PROPERTIES ENVIRONMENT BELLFIT_SIMD=${path}
                       SKIP_RETURN_CODE 77)
endforeach()

add_executable(fit_arrays ${PROJECT_SOURCE_DIR}/examples/fit_arrays.c)
target_link_libraries(fit_arrays PRIVATE bellfit)
