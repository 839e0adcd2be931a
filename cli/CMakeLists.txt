find_package(CLI11 REQUIRED)

add_executable(graphkeel_command)
graphkeel_add_sources(graphkeel_command .)
target_include_directories(graphkeel_command PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(graphkeel_command PRIVATE graphkeel CLI11::CLI11 fmt::fmt)
set_target_properties(graphkeel_command PROPERTIES OUTPUT_NAME graphkeel
                                                   RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
# Nothing here is hot, and CLI11 takes long to optimise.
target_compile_options(graphkeel_command PRIVATE -O1)
