# The CUDA backend, as a library that is loaded only for `--device cuda`.
find_program(CMAKE_CUDA_COMPILER nvcc PATHS /usr/local/cuda/bin)
if(NOT CMAKE_CUDA_COMPILER)
  message(STATUS "nvcc was not found, so this build has no --device cuda")
  unset(CMAKE_CUDA_COMPILER CACHE)
  return()
endif()

# enable_language() would stop the whole build at an nvcc that is too old, or that refuses the host's
# compiler. Only CUDA 12 and later take C++20.
if(NOT GRAPHKEEL_WORKING_NVCC STREQUAL CMAKE_CUDA_COMPILER)
  separate_arguments(flags UNIX_COMMAND "$ENV{CUDAFLAGS} ${CMAKE_CUDA_FLAGS}")
  if(DEFINED ENV{CUDAHOSTCXX} OR CMAKE_CUDA_HOST_COMPILER)
    set(hosts $ENV{CUDAHOSTCXX} ${CMAKE_CUDA_HOST_COMPILER})
    list(GET hosts 0 host)
    list(APPEND flags -ccbin ${host})
  endif()
  file(WRITE ${PROJECT_BINARY_DIR}/trial.cu "__global__ void trial() {}\n")
  execute_process(
    COMMAND ${CMAKE_CUDA_COMPILER} ${flags} -std=c++20 -c trial.cu
    WORKING_DIRECTORY ${PROJECT_BINARY_DIR}
    RESULT_VARIABLE failure
    OUTPUT_VARIABLE complaint
    ERROR_VARIABLE complaint)
  if(failure)
    message(WARNING "This build has no --device cuda, which needs CUDA 12 or later and a host "
                    "compiler that it accepts. ${CMAKE_CUDA_COMPILER} said:\n${complaint}")
    unset(CMAKE_CUDA_COMPILER CACHE)
    return()
  endif()
  set(GRAPHKEEL_WORKING_NVCC ${CMAKE_CUDA_COMPILER} CACHE INTERNAL "")
endif()

# Machine code for Turing, for Ampere and Ada, and for Hopper. A driver compiles the PTX for later
# cards.
if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES)
  set(CMAKE_CUDA_ARCHITECTURES 75 80-real 90-real)
endif()
# A manylinux wheel may need no library of NVIDIA's to load. So the runtime is linked in, and cuBLAS
# is opened when a device is.
set(CMAKE_CUDA_RUNTIME_LIBRARY Static)
enable_language(CUDA)
find_package(CUDAToolkit REQUIRED)
if(CMAKE_VERSION VERSION_LESS 3.25.2)  # which is when CMake learned this flag
  set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
  set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
endif()

add_library(graphkeel_cuda MODULE src/device/cuda/cuda_device.cu)
target_include_directories(graphkeel_cuda PRIVATE include src)
target_link_libraries(graphkeel_cuda PRIVATE ${CMAKE_DL_LIBS})
target_compile_definitions(graphkeel_cuda PRIVATE GRAPHKEEL_CUDA_LIBRARIES="${CUDAToolkit_LIBRARY_DIR}")
# Its options replace those of the host compiler, which nvcc does not take.
set_target_properties(
  graphkeel_cuda
  PROPERTIES OUTPUT_NAME graphkeel-cuda
             CUDA_STANDARD 20
             # Where pip and conda put cuBLAS and the C++ runtime, as seen from the package or lib/.
             INSTALL_RPATH "$ORIGIN;$ORIGIN/../nvidia/cublas/lib;$ORIGIN/../nvidia/cu13/lib;$ORIGIN/../../.."
             BUILD_WITH_INSTALL_RPATH ON
             COMPILE_OPTIONS "-Xcompiler=-Wall;-diag-suppress=554"  # a View of const converts to itself
             UNITY_BUILD OFF)
add_dependencies(graphkeel_command graphkeel_cuda)
install(TARGETS graphkeel_cuda DESTINATION ${CMAKE_INSTALL_LIBDIR})
if(SKBUILD)
  add_dependencies(_core graphkeel_cuda)
  install(TARGETS graphkeel_cuda DESTINATION graphkeel COMPONENT wheel)
elseif(GRAPHKEEL_PYTHON)
  add_custom_command(TARGET graphkeel_cuda POST_BUILD
                     COMMAND ${CMAKE_COMMAND} -E copy $<TARGET_FILE:graphkeel_cuda>
                             ${PROJECT_SOURCE_DIR}/python/graphkeel)
endif()
