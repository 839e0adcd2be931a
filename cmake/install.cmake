# What `cmake --install` gives: the command, the headers, and a package for find_package().
# The installed library is a shared one, so its users need none of our -dev packages.
include(CMakePackageConfigHelpers)


add_library(graphkeel_shared SHARED $<TARGET_OBJECTS:graphkeel>)
target_link_libraries(graphkeel_shared PRIVATE ${GRAPHKEEL_DEPENDENCIES})
target_include_directories(graphkeel_shared
                           INTERFACE $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_features(graphkeel_shared INTERFACE cxx_std_20)
set_target_properties(
  graphkeel_shared
  PROPERTIES OUTPUT_NAME graphkeel
             EXPORT_NAME graphkeel
             LINKER_LANGUAGE CXX
             VERSION ${PROJECT_VERSION}
             SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/graphkeel)
write_basic_package_version_file(graphkeelConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(TARGETS graphkeel_command)
install(TARGETS graphkeel_shared EXPORT graphkeel)
install(DIRECTORY include/graphkeel TYPE INCLUDE)
install(EXPORT graphkeel NAMESPACE graphkeel:: FILE graphkeelConfig.cmake
        DESTINATION ${package_folder})
install(FILES ${PROJECT_BINARY_DIR}/graphkeelConfigVersion.cmake DESTINATION ${package_folder})
install(FILES LICENSE TYPE DOC)
