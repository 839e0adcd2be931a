# Their Debian names are in scripts/debian-packages.txt.

# A conda environment has some of these libraries in other versions, and the system's compiler would
# mix the headers of one with the library of the other. So they are used only with its own compiler.
set(conda_prefixes $ENV{CONDA_PREFIX})
string(REPLACE ":" ";" folders "$ENV{PATH}")
foreach(program IN LISTS folders ITEMS ${CMAKE_COMMAND}/.. ${Python_EXECUTABLE}/..)
  cmake_path(SET prefix NORMALIZE ${program}/..)
  if(EXISTS ${prefix}/conda-meta)
    list(APPEND conda_prefixes ${prefix})
  endif()
endforeach()
foreach(prefix IN LISTS conda_prefixes)
  string(REGEX REPLACE "/$" "" prefix ${prefix})
  cmake_path(IS_PREFIX prefix ${CMAKE_CXX_COMPILER} NORMALIZE has_the_compiler)
  if(NOT has_the_compiler)
    list(APPEND CMAKE_IGNORE_PREFIX_PATH ${prefix})
    list(APPEND CMAKE_IGNORE_PATH ${prefix} ${prefix}/bin ${prefix}/include ${prefix}/lib)
  endif()
endforeach()

find_package(BZip2 REQUIRED)
find_package(CLI11 REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(fmt REQUIRED)
find_package(hwy REQUIRED)
find_package(Iconv REQUIRED)
find_package(LibLZMA REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(pugixml REQUIRED)
find_package(SQLite3 3.37 REQUIRED)
find_package(TBB REQUIRED)
find_package(ZLIB REQUIRED)

# These ship no CMake package, or one that asks for more than they need.
find_path(RANDOM123_INCLUDE_DIR Random123/philox.h REQUIRED)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
find_path(MINIZIP_INCLUDE_DIR minizip/unzip.h REQUIRED)
find_path(TOMLPLUSPLUS_INCLUDE_DIR toml++/toml.h REQUIRED)
find_path(UTF8PROC_INCLUDE_DIR utf8proc.h REQUIRED)
find_library(UTF8PROC_LIBRARY utf8proc REQUIRED)
find_library(MINIZIP_LIBRARY minizip REQUIRED)
find_path(XGBOOST_INCLUDE_DIR xgboost/c_api.h REQUIRED)
find_library(XGBOOST_LIBRARY xgboost REQUIRED)
find_path(ZSTD_INCLUDE_DIR zstd.h REQUIRED)
find_library(ZSTD_LIBRARY zstd REQUIRED)
include_directories(SYSTEM ${ZSTD_INCLUDE_DIR})
include_directories(SYSTEM ${RANDOM123_INCLUDE_DIR} ${XXHASH_INCLUDE_DIR} ${TOMLPLUSPLUS_INCLUDE_DIR}
                    ${MINIZIP_INCLUDE_DIR} ${UTF8PROC_INCLUDE_DIR} ${XGBOOST_INCLUDE_DIR})

set(GRAPHKEEL_DEPENDENCIES
    Eigen3::Eigen fmt::fmt hwy::hwy Iconv::Iconv nlohmann_json::nlohmann_json pugixml::pugixml
    TBB::tbb ${CMAKE_DL_LIBS} ${MINIZIP_LIBRARY} ${UTF8PROC_LIBRARY} ${XGBOOST_LIBRARY} ZLIB::ZLIB
    BZip2::BZip2 LibLZMA::LibLZMA SQLite::SQLite3 ${ZSTD_LIBRARY})

# Python and Arrow may well be conda's.
unset(CMAKE_IGNORE_PREFIX_PATH)
unset(CMAKE_IGNORE_PATH)
