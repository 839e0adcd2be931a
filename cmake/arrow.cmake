# Parquet and Feather for the command and the C++ library, as a plug-in. The Python package uses
# pyarrow itself. Debian has no Arrow, so the scripts install pyarrow, which brings its C++ library.
find_program(GRAPHKEEL_ARROW_PYTHON python3 HINTS ${PROJECT_SOURCE_DIR}/.venv/bin NO_CACHE)
execute_process(
  COMMAND ${GRAPHKEEL_ARROW_PYTHON} -c "import pyarrow; print(pyarrow.__path__[0], end='')"
  OUTPUT_VARIABLE pyarrow_folder ERROR_QUIET)
file(GLOB arrow_libraries CONFIGURE_DEPENDS ${pyarrow_folder}/libarrow.so.*[0-9]
     ${pyarrow_folder}/libparquet.so.*[0-9])
if(NOT pyarrow_folder OR NOT arrow_libraries)
  find_package(Parquet CONFIG QUIET)
  if(NOT Parquet_FOUND)
    message(WARNING "Neither pyarrow nor Arrow was found, so this build has no Parquet or Feather")
    return()
  endif()
  set(arrow_libraries Parquet::parquet_shared)
endif()

add_library(graphkeel_arrow MODULE plugins/arrow/arrow_plugin.cpp)
target_include_directories(graphkeel_arrow PRIVATE src)
if(NOT Parquet_FOUND)
  target_include_directories(graphkeel_arrow SYSTEM PRIVATE ${pyarrow_folder}/include)
endif()
target_link_libraries(graphkeel_arrow PRIVATE ${arrow_libraries})
target_compile_options(graphkeel_arrow PRIVATE -O1)
set_target_properties(graphkeel_arrow PROPERTIES OUTPUT_NAME graphkeel-arrow UNITY_BUILD OFF
                                                 INSTALL_RPATH_USE_LINK_PATH ON)
add_dependencies(graphkeel_command graphkeel_arrow)
install(TARGETS graphkeel_arrow DESTINATION ${CMAKE_INSTALL_LIBDIR})
