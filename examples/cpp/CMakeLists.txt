cmake_minimum_required(VERSION 3.22)
project(graphkeel_example LANGUAGES CXX)

find_package(graphkeel 0.1 REQUIRED)
add_executable(missing_links missing_links.cpp)
target_link_libraries(missing_links PRIVATE graphkeel::graphkeel)
