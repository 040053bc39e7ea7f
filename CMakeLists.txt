cmake_minimum_required(VERSION 3.18)

file(STRINGS include/bellfit.h version_line REGEX "^#define BF_VERSION ")
string(REGEX MATCH "[0-9.]+" version "${version_line}")
project(bellfit VERSION ${version} LANGUAGES C CXX)

option(BELLFIT_TOOL "Build the bellfit command" ON)
option(BELLFIT_IO "Build libbellfit-io even without the command, which needs it" OFF)
option(BELLFIT_TESTS "Build the C tests and the benchmark programs" OFF)
option(BELLFIT_FUZZ "Build the fuzzers among the tests; needs clang" OFF)
option(BELLFIT_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# Double-double arithmetic needs every operation rounded as written.
add_compile_options(-ffp-contract=off -fno-math-errno -Wall -Wextra -Wshadow)
add_compile_definitions(_DEFAULT_SOURCE _XOPEN_SOURCE=700)
if(BELLFIT_SANITIZE)
  add_compile_options(-fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all
                      -fno-omit-frame-pointer $<$<C_COMPILER_ID:Clang>:-Wno-pass-failed>)
  add_link_options(-fsanitize=address,undefined)
endif()

if(BELLFIT_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()

if(BELLFIT_TOOL)
  set(BELLFIT_IO ON)
endif()

include(cmake/Dependencies.cmake)

# ---- The library ----

file(GLOB common_sources CONFIGURE_DEPENDS common/*.c)
file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS src/*.c)
list(FILTER library_sources EXCLUDE REGEX "/simd/loops.c$")
set(library_objects "")

function(add_library_part name)
  add_library(${name} OBJECT ${ARGN})
  target_include_directories(${name} PRIVATE include src .)
  target_link_libraries(${name} PRIVATE ${bellfit_dependencies})
  set(library_objects ${library_objects} $<TARGET_OBJECTS:${name}> PARENT_SCOPE)
endfunction()

add_library_part(common ${common_sources})
add_library_part(core ${library_sources})
add_library_part(loops_baseline src/simd/loops.c)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64|amd64")
  add_library_part(loops_avx2 src/simd/loops.c)
  target_compile_options(loops_avx2 PRIVATE -DBF_PATH_AVX2 -mavx2 -mfma)
  add_library_part(loops_avx512 src/simd/loops.c)
  target_compile_options(loops_avx512 PRIVATE -DBF_PATH_AVX512 -mavx512f -mfma)
elseif(NOT CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
  message(FATAL_ERROR "Bellfit has vector paths for x86-64 and AArch64 only")
endif()

add_library(bellfit SHARED ${library_objects})
add_library(bellfit_static STATIC ${library_objects})
if(NOT SKBUILD) # a wheel cannot hold the symbolic links
  set_target_properties(bellfit PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)
endif()
set_target_properties(bellfit_static PROPERTIES OUTPUT_NAME bellfit)
foreach(library bellfit bellfit_static)
  add_library(bellfit::${library} ALIAS ${library})
  target_include_directories(${library} INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
  target_link_libraries(${library} PRIVATE ${bellfit_link_libraries})
endforeach()

if(BELLFIT_IO)
  include(cmake/Io.cmake)
endif()

# ---- The tool: linked statically, so that it starts quickly and runs from anywhere ----

if(BELLFIT_TOOL)
  file(GLOB_RECURSE tool_sources CONFIGURE_DEPENDS cli/*.c)
  list(FILTER tool_sources EXCLUDE REGEX "/cli/(main.c$|reference/)")
  add_library(tool_parts STATIC ${tool_sources} $<TARGET_OBJECTS:io>)
  target_include_directories(tool_parts PUBLIC .)
  target_link_libraries(tool_parts PUBLIC bellfit_static ${io_dependencies})
  add_executable(tool cli/main.c)
  set_target_properties(tool PROPERTIES OUTPUT_NAME bellfit)
  target_link_libraries(tool PRIVATE tool_parts)
  if(NOT CMAKE_CROSSCOMPILING)
    include(cmake/Reference.cmake)
  endif()
endif()

if(BELLFIT_TESTS)
  enable_testing()
  add_subdirectory(tests/c)
  if(BELLFIT_TOOL)
    add_subdirectory(tests/fuzz)
    add_subdirectory(bench)
  endif()
endif()

if(SKBUILD)
  install(TARGETS bellfit bellfit_io DESTINATION bellfit/_native)
  install(TARGETS tool DESTINATION ${SKBUILD_SCRIPTS_DIR})
else()
  include(cmake/Install.cmake)
endif()
