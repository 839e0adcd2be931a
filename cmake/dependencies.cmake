# Their Debian names are in scripts/debian-packages.txt.
find_package(fmt REQUIRED)
find_package(hwy REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(TBB REQUIRED)
find_package(ZLIB REQUIRED)
find_path(RANDOM123_INCLUDE_DIR Random123/philox.h REQUIRED)
include_directories(SYSTEM ${RANDOM123_INCLUDE_DIR})

set(GRAPHKEEL_DEPENDENCIES fmt::fmt hwy::hwy nlohmann_json::nlohmann_json TBB::tbb ZLIB::ZLIB)
