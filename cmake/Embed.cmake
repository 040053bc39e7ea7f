# Adds to `sources` a generated C file that holds the text of `path` as `const char name[]`.
function(embed_text sources name path)
  file(READ ${path} hex HEX)
  string(REGEX REPLACE "(..)" "'\\\\x\\1'," bytes "${hex}")
  set(generated ${CMAKE_CURRENT_BINARY_DIR}/embedded/${name}.c)
  file(GENERATE OUTPUT ${generated} CONTENT "const char ${name}[] = {${bytes} 0};\n")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
  set(${sources} ${${sources}} ${generated} PARENT_SCOPE)
endfunction()
