# Reads the list of Debian packages, and names the missing ones before a find_package() fails on
# the first. It is no error: the libraries may come from elsewhere.
file(STRINGS ${PROJECT_SOURCE_DIR}/scripts/debian-packages.txt GRAPHKEEL_DEBIAN_PACKAGES
     REGEX "^[a-z]")

find_program(DPKG_QUERY dpkg-query)
if(DPKG_QUERY)
  set(missing "")
  foreach(package IN LISTS GRAPHKEEL_DEBIAN_PACKAGES)
    execute_process(COMMAND ${DPKG_QUERY} --show "--showformat=\${db:Status-Status}" ${package}
                    OUTPUT_VARIABLE state ERROR_QUIET)
    if(NOT state MATCHES "^installed")
      string(APPEND missing " ${package}")
    endif()
  endforeach()
  if(missing)
    message(WARNING "graphkeel needs libraries that are not installed. To get them:\n"
                    "  sudo apt-get install${missing}")
  endif()
endif()
