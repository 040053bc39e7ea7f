# `cmake --install`: the tool, both libraries, the header, a CMake package and a pkg-config file.

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/bellfit)

if(BELLFIT_TOOL)
  install(TARGETS tool)
endif()
install(TARGETS bellfit bellfit_static EXPORT bellfit INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(FILES include/bellfit.h TYPE INCLUDE)
install(EXPORT bellfit NAMESPACE bellfit:: FILE bellfitConfig.cmake DESTINATION ${package_folder})

# No release breaks a program written against an earlier one.
write_basic_package_version_file(bellfitConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/bellfitConfigVersion.cmake DESTINATION ${package_folder})

# Paths are relative to the file, so that `cmake --install --prefix` may put it anywhere.
file(RELATIVE_PATH include_from_pkgconfig
     ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
# By folder and name, so that a static link finds the archives.
list(TRANSFORM bellfit_link_libraries REPLACE "^(.*)/lib([^/]+)\\.(so|a)$" "-L\\1 -l\\2"
     OUTPUT_VARIABLE private_libraries)
list(JOIN private_libraries " " private_libraries)
configure_file(cmake/bellfit.pc.in bellfit.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/bellfit.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
