# Runs when the wheel's files are installed: copies in the shared libraries that not every Linux
# has. They get names of our own, as a process loads only one library of a name, and another
# package may need a different TBB.
file(GET_RUNTIME_DEPENDENCIES
     MODULES ${BUILT_MODULE}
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

# The loader keeps one copy of a "unique" symbol for the whole process, whatever its library is
# called. Our XGBoost would share its state with the user's, which is laid out differently.
file(GLOB boosting_libraries ${package}/lib/*xgboost* ${package}/lib/*dmlc*)
execute_process(COMMAND ${NM} --dynamic ${boosting_libraries} OUTPUT_VARIABLE symbols
                COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL " u [^\n]*(xgboost|dmlc)[^\n]*" unique "${symbols}")
list(REMOVE_DUPLICATES unique)
list(TRANSFORM unique REPLACE "^ u (.*)$" "\\1 \\1.graphkeel\n")
file(WRITE ${BUILT_MODULE}.renames ${unique})
foreach(library IN LISTS boosting_libraries)
  patch(--rename-dynamic-symbols ${BUILT_MODULE}.renames ${library})
endforeach()

file(GLOB binaries ${package}/_core*.so ${package}/lib/*)
foreach(binary IN LISTS binaries)
  cmake_path(GET binary PARENT_PATH folder)
  file(RELATIVE_PATH to_libraries ${folder} ${package}/lib)
  patch(${renames} ${binary})
  # With DT_RUNPATH in place of DT_RPATH, the loader would pass over a conda Python's own path, and
  # load the system's older libstdc++ for the whole process.
  patch(--force-rpath --set-rpath "$ORIGIN/${to_libraries}" ${binary})
endforeach()
