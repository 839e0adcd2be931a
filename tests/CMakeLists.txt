find_package(GTest REQUIRED)

add_executable(graphkeel_tests)
graphkeel_add_sources(graphkeel_tests .)
target_include_directories(graphkeel_tests PRIVATE . ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(graphkeel_tests PRIVATE graphkeel ${GRAPHKEEL_DEPENDENCIES} GTest::gmock
                                              GTest::gtest_main)
target_compile_definitions(graphkeel_tests PRIVATE GRAPHKEEL_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
# Test code is compiled for a quick build, not a quick run.
target_compile_options(graphkeel_tests PRIVATE -O0)
foreach(shard 0 1)
  add_test(NAME unit-${shard} COMMAND graphkeel_tests)
  set_tests_properties(unit-${shard} PROPERTIES
    ENVIRONMENT "GTEST_TOTAL_SHARDS=2;GTEST_SHARD_INDEX=${shard}")
endforeach()

# The fuzz targets without libFuzzer, which run their seeds. fuzz/run builds them to search further.
add_custom_target(fuzz_targets)
foreach(name text formats schema model)
  add_executable(replay_${name} EXCLUDE_FROM_ALL fuzz/fuzz_${name}.cpp fuzz/replay.cpp)
  target_include_directories(replay_${name} PRIVATE ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(replay_${name} PRIVATE graphkeel ${GRAPHKEEL_DEPENDENCIES})
  target_compile_options(replay_${name} PRIVATE -O0)
  add_dependencies(fuzz_targets replay_${name})
endforeach()
