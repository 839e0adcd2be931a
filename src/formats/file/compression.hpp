// gzip, bzip2, xz and Zstandard. libarchive would do all four, but it skips gzip's checksum and
// brings libxml2 and ICU into the wheel.
#pragma once

#include <string>
#include <string_view>

#include "core/types.hpp"

namespace graphkeel {

/// `bytes` as they are, unless they start as one of those formats does. `name` is for errors.
std::string decompressed(std::string bytes, const std::string& name);

/// Whether it is `.gz` or the like.
bool is_compression_extension(std::string_view extension);

/// Refuses `unpacked` bytes that came from `packed` ones, if that is over the limits.
void check_unpacked_size(Index unpacked, Index packed, const std::string& name);

}  // namespace graphkeel
