# The man page and the bash completion, which a program prints from the tool's own tables.

file(GLOB reference_sources CONFIGURE_DEPENDS cli/reference/*.c)
add_executable(bellfit_reference ${reference_sources})
target_link_libraries(bellfit_reference PRIVATE tool_parts)
add_custom_command(OUTPUT bellfit.1 bellfit.bash
  COMMAND bellfit_reference man > bellfit.1
  COMMAND bellfit_reference bash > bellfit.bash
  DEPENDS bellfit_reference)
add_custom_target(reference ALL DEPENDS bellfit.1 bellfit.bash)

include(GNUInstallDirs)
if(SKBUILD)
  set(data_root ${SKBUILD_DATA_DIR}/)
endif()
install(FILES ${PROJECT_BINARY_DIR}/bellfit.1 DESTINATION ${data_root}${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${PROJECT_BINARY_DIR}/bellfit.bash RENAME bellfit
        DESTINATION ${data_root}${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
