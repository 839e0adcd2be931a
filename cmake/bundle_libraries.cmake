# Runs when the wheel's files are installed: copies in the shared libraries that not every Linux
# has. They get names of our own, as a process loads only one library of a name, and another
# package may need a different TBB.
file(GET_RUNTIME_DEPENDENCIES
     MODULES ${BUILT_MODULE}
     EXECUTABLES ${BUILT_COMMAND}
     RESOLVED_DEPENDENCIES_VAR libraries
     PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|m|dl|rt|pthread|gcc_s|stdc\\+\\+|z)\\.so")

function(patch)
  execute_process(COMMAND ${PATCHELF} ${ARGN} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

set(package ${CMAKE_INSTALL_PREFIX}/graphkeel)
file(MAKE_DIRECTORY ${package}/lib)
foreach(library IN LISTS libraries)
  cmake_path(GET library FILENAME name)
  string(REGEX REPLACE "^lib" "libgraphkeel-" own_name ${name})
  file(COPY_FILE ${library} ${package}/lib/${own_name})
  patch(--set-soname ${own_name} ${package}/lib/${own_name})
  list(APPEND renames --replace-needed ${name} ${own_name})
endforeach()

file(GLOB binaries ${package}/_core*.so ${package}/bin/* ${package}/lib/*)
foreach(binary IN LISTS binaries)
  cmake_path(GET binary PARENT_PATH folder)
  file(RELATIVE_PATH to_libraries ${folder} ${package}/lib)
  patch(${renames} ${binary})
  patch(--set-rpath "$ORIGIN/${to_libraries}" ${binary})
endforeach()
