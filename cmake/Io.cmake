# libbellfit-io, shared and static. Each has a private copy of common/, and gives a program only the
# names that start with bf_io_.

file(GLOB_RECURSE io_sources CONFIGURE_DEPENDS io/*.c io/*.cpp)
embed_text(io_sources FIGURE_CSS io/pictures/draw/figure.css)
embed_text(io_sources PAGE_CSS io/pictures/page/page.css)
embed_text(io_sources PAGE_JS io/pictures/page/page.js)

# Targets to compile against, and plain libraries to link, as for libbellfit.
set(io_dependencies OpenMP::OpenMP_C Dependency::z Dependency::zip Dependency::expat
    Dependency::cctz Dependency::jansson)
set(io_cxx_runtime ${CMAKE_CXX_IMPLICIT_LINK_LIBRARIES})
list(REMOVE_ITEM io_cxx_runtime ${CMAKE_C_IMPLICIT_LINK_LIBRARIES} m)
list(TRANSFORM io_cxx_runtime PREPEND -l)
set(io_link_libraries ${ZIP_LIBRARY} ${EXPAT_LIBRARY} ${CCTZ_LIBRARY} ${Z_LIBRARY}
    ${OpenMP_C_LIBRARIES} ${io_cxx_runtime} -lm)

add_library(io OBJECT ${io_sources})
target_include_directories(io PRIVATE include .)
target_include_directories(io SYSTEM PRIVATE ${FAST_FLOAT_INCLUDE_DIR})
target_link_libraries(io PRIVATE ${io_dependencies})
# objcopy cannot make GCC's "unique" symbols local.
target_compile_options(io PRIVATE $<$<COMPILE_LANG_AND_ID:CXX,GNU>:-fno-gnu-unique>)
set(io_objects $<TARGET_OBJECTS:io> $<TARGET_OBJECTS:common>)

add_library(bellfit_io SHARED ${io_objects})
set(io_exports ${PROJECT_BINARY_DIR}/bellfit_io.map)
file(GENERATE OUTPUT ${io_exports} CONTENT "{ global: bf_io_*; local: *; };\n")
target_link_options(bellfit_io PRIVATE LINKER:--version-script=${io_exports})
target_link_libraries(bellfit_io PUBLIC bellfit PRIVATE ${io_link_libraries})
set_target_properties(bellfit_io PROPERTIES INSTALL_RPATH $ORIGIN)
if(NOT SKBUILD)
  set_target_properties(bellfit_io PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)
endif()

# An archive has no hidden names, so its objects are first linked into one, whose inner names can
# then be made local. They would otherwise clash with a program's own, and with libbellfit.a's.
set(io_object ${PROJECT_BINARY_DIR}/bellfit_io.o)
add_custom_command(OUTPUT ${io_object}
  COMMAND ${CMAKE_C_COMPILER} -r -nostdlib -Wl,--force-group-allocation ${io_objects} -o ${io_object}
  COMMAND ${CMAKE_OBJCOPY} --wildcard --keep-global-symbol=bf_io_* ${io_object}
  DEPENDS io common ${io_objects} COMMAND_EXPAND_LISTS VERBATIM)
add_library(bellfit_io_static STATIC ${io_object})
target_link_libraries(bellfit_io_static PUBLIC bellfit_static PRIVATE ${io_link_libraries})

foreach(library bellfit_io bellfit_io_static)
  add_library(bellfit::${library} ALIAS ${library})
  set_target_properties(${library} PROPERTIES OUTPUT_NAME bellfit-io LINKER_LANGUAGE C)
endforeach()
