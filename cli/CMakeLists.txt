# The program and the Python module both hold the command.
add_library(graphkeel_cli OBJECT)
graphkeel_add_sources(graphkeel_cli .)
get_target_property(sources graphkeel_cli SOURCES)
list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
set_target_properties(graphkeel_cli PROPERTIES SOURCES "${sources}")
target_include_directories(graphkeel_cli PUBLIC ${PROJECT_SOURCE_DIR}/src .)
target_link_libraries(graphkeel_cli PUBLIC graphkeel fmt::fmt PRIVATE CLI11::CLI11)
# Nothing here is hot, and CLI11 takes long to optimise.
target_compile_options(graphkeel_cli PRIVATE -O1)

add_executable(graphkeel_command main.cpp)
target_link_libraries(graphkeel_command PRIVATE graphkeel_cli)
set_target_properties(graphkeel_command PROPERTIES OUTPUT_NAME graphkeel
                                                   RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
