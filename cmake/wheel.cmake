# The compiled contents of the wheel: the module, which holds the command too, its libraries and the licences.
install(TARGETS _core DESTINATION graphkeel COMPONENT wheel)

find_program(PATCHELF patchelf REQUIRED NO_CACHE)
install(
  CODE "set(PATCHELF [[${PATCHELF}]])
        set(NM [[${CMAKE_NM}]])
        set(BUILT_MODULE [[$<TARGET_FILE:_core>]])
        include([[${PROJECT_SOURCE_DIR}/cmake/bundle_libraries.cmake]])"
  COMPONENT wheel)

# Header-only libraries are in the wheel too, so every package's notice goes in, with the licence
# texts that the notices refer to.
set(licences ${SKBUILD_METADATA_DIR}/licenses)
file(GLOB common_licences /usr/share/common-licenses/*)
foreach(package IN LISTS GRAPHKEEL_DEBIAN_PACKAGES)
  set(notice /usr/share/doc/${package}/copyright)
  if(NOT EXISTS ${notice})
    message(WARNING "${notice} is missing. Add its licence before you pass this wheel on.")
    continue()
  endif()
  file(REAL_PATH ${notice} notice)
  install(FILES ${notice} DESTINATION ${licences} RENAME ${package}.txt COMPONENT wheel)
  file(READ ${notice} text)
  foreach(licence IN LISTS common_licences)
    cmake_path(GET licence FILENAME name)
    if(text MATCHES "[ /]${name}" AND NOT IS_SYMLINK ${licence})
      install(FILES ${licence} DESTINATION ${licences}/common-licenses COMPONENT wheel)
    endif()
  endforeach()
endforeach()
file(GLOB nanobind_licence ${nanobind_ROOT}/../../nanobind-*.dist-info/licenses/LICENSE)
install(FILES ${nanobind_licence} DESTINATION ${licences} RENAME nanobind.txt COMPONENT wheel)
