# `cmake --install`: the tool, the libraries, their headers, a CMake package and pkg-config files.

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/bellfit)

# Paths are relative to the file, so that `cmake --install --prefix` may put it anywhere.
file(RELATIVE_PATH include_from_pkgconfig
     ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})

# Installs `target`, its static twin, its header and its pkg-config file. Further arguments are the
# libraries that a static link needs.
function(install_library target description requires)
  install(TARGETS ${target} ${target}_static EXPORT bellfit
          INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  install(FILES include/${target}.h TYPE INCLUDE)
  string(REPLACE _ - name ${target})
  # By folder and name, so that a static link finds the archives.
  set(private_libraries ${ARGN})
  list(TRANSFORM private_libraries REPLACE "^(.*)/lib([^/]+)\\.(so|a)$" "-L\\1 -l\\2")
  list(JOIN private_libraries " " private_libraries)
  configure_file(cmake/bellfit.pc.in ${name}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

install_library(bellfit "Bayesian linear regression and Gaussian-process regression" ""
                ${bellfit_link_libraries})
if(BELLFIT_IO)
  install_library(bellfit_io "Bellfit's reading of files, reports and plots" bellfit
                  ${io_link_libraries})
endif()
if(BELLFIT_TOOL)
  install(TARGETS tool)
endif()
install(EXPORT bellfit NAMESPACE bellfit:: FILE bellfitConfig.cmake DESTINATION ${package_folder})

# No release breaks a program written against an earlier one.
write_basic_package_version_file(bellfitConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/bellfitConfigVersion.cmake DESTINATION ${package_folder})
