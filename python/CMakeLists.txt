find_package(Python 3.10 COMPONENTS Interpreter Development.Module)
if(NOT Python_FOUND)
  message(FATAL_ERROR "The module needs Python 3.10 or later with its headers. On Debian or "
                      "Ubuntu: sudo apt-get install python3-dev")
endif()
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(_core NB_SUPPRESS_WARNINGS)
graphkeel_add_sources(_core bindings)
target_link_libraries(_core PRIVATE graphkeel_cli)
# Our copies of Eigen and the like must not meet those of PyTorch or other modules.
target_link_options(_core PRIVATE LINKER:--disable-new-dtags
                    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/bindings/exports.map)

if(SKBUILD)
  include(${PROJECT_SOURCE_DIR}/cmake/wheel.cmake)
else()
  # PYTHONPATH=python then gives a working package.
  set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY
                                         ${CMAKE_CURRENT_SOURCE_DIR}/graphkeel)
endif()
