# A project of its own, since libFuzzer needs Clang. The script `run` builds it.
cmake_minimum_required(VERSION 3.22)
project(graphkeel_fuzz LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
add_compile_options(-O1 -gline-tables-only -fsanitize=fuzzer-no-link,address,undefined
                    -fno-sanitize-recover=all)
add_subdirectory(../.. graphkeel EXCLUDE_FROM_ALL)

# The SIMD kernels would take many minutes to compile for every instruction set with all checks.
file(GLOB kernels ../../src/device/cpu/simd_*.cpp)
set_source_files_properties(
  ${kernels} TARGET_DIRECTORY graphkeel
  PROPERTIES COMPILE_OPTIONS "-DHWY_COMPILE_ONLY_STATIC;-fno-sanitize=undefined,fuzzer-no-link")

foreach(target text formats schema model)
  add_executable(fuzz_${target} fuzz_${target}.cpp)
  target_include_directories(fuzz_${target} PRIVATE ../../src)
  target_link_libraries(fuzz_${target} PRIVATE graphkeel)
  target_link_options(fuzz_${target} PRIVATE -fsanitize=fuzzer,address,undefined)
endforeach()
