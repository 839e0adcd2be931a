cmake_minimum_required(VERSION 3.22)
project(graphkeel VERSION 0.2.0 LANGUAGES CXX)

option(GRAPHKEEL_TESTS "Build the tests" OFF)
option(GRAPHKEEL_PYTHON "Build the Python module" OFF)
option(GRAPHKEEL_CUDA "Build the CUDA backend if nvcc is found" ON)
option(GRAPHKEEL_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -fno-math-errno
                    -fno-semantic-interposition)
set(kernel_optimisation -O3)
if(GRAPHKEEL_SANITIZE)
  # Optimising instrumented code takes far longer than the tests then save.
  set(kernel_optimisation -O1)
  add_compile_options(-Og -fsanitize=address,undefined -fno-sanitize-recover=all)
  add_compile_definitions(XXH_NO_INLINE_HINTS=1)  # its forced inlining fails under -Og
  add_link_options(-fsanitize=address,undefined)
endif()

include(cmake/debian_packages.cmake)
include(cmake/dependencies.cmake)
include(cmake/sources.cmake)

add_library(graphkeel)
add_library(graphkeel::graphkeel ALIAS graphkeel)
graphkeel_add_sources(graphkeel src)
target_include_directories(graphkeel PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                     PRIVATE src)
target_compile_features(graphkeel PUBLIC cxx_std_20)
target_link_libraries(graphkeel PRIVATE ${GRAPHKEEL_DEPENDENCIES})
include(GNUInstallDirs)
target_compile_definitions(graphkeel PRIVATE GRAPHKEEL_VERSION="${PROJECT_VERSION}"
                                             GRAPHKEEL_LIBRARY_FOLDER="${CMAKE_INSTALL_LIBDIR}")
include(cmake/report_assets.cmake)

# Highway includes a kernel file again for each instruction set, so it cannot share a unit.
file(GLOB kernels CONFIGURE_DEPENDS src/device/cpu/simd_*.cpp)
set_source_files_properties(${kernels} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
                                                  COMPILE_OPTIONS ${kernel_optimisation})

# These let the compiler vectorise the sums and the comparisons of the cell functors.
set_property(SOURCE src/device/cpu/simd_cells.cpp APPEND PROPERTY COMPILE_OPTIONS -fopenmp-simd
                                                                   -fno-trapping-math)

# Eigen takes long to compile, so its users are not compiled again with their neighbours.
set_source_files_properties(src/learn/statistics/linear_algebra.cpp src/core/half.cpp
                            PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

add_subdirectory(cli)
if(GRAPHKEEL_PYTHON)
  add_subdirectory(python)
endif()
include(cmake/install.cmake)
if(NOT SKBUILD)
  include(cmake/arrow.cmake)
endif()
include(cmake/mpi.cmake)
if(GRAPHKEEL_CUDA AND NOT GRAPHKEEL_SANITIZE)
  include(cmake/cuda.cmake)
endif()

if(GRAPHKEEL_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
