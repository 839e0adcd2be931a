// From a path to bytes, and from bytes to text.
#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

#include "core/array.hpp"
#include "core/types.hpp"

namespace graphkeel {

/// Throws FileError for `errno`: "Cannot `verb` `path`: reason."
[[noreturn]] void fail_on_file(std::string_view verb, const std::filesystem::path& path);

/// The path as messages give it.
std::string display_name(const std::filesystem::path& path);

/// False also where that cannot be found out.
bool file_exists(const std::filesystem::path& path);

/// The extension in lower case, with its dot; that before `.gz` or the like, if there is one.
std::string format_extension(const std::filesystem::path& path);

/// All of a file or, for `-`, of standard input. It is decompressed().
Bytes read_bytes(const std::filesystem::path& path);

struct HeldBytes {
  std::shared_ptr<const void> owner;
  std::string_view bytes;
};
/// A file's bytes without a copy. None unless it is a regular file.
HeldBytes map_file(const std::filesystem::path& path);

/// A copy of them in the work's Storage, which nothing that happens to the file can change.
HeldBytes copy_of_file(const std::filesystem::path& path);

/// `data.zip/ratings.csv` names a member of an archive, and `book.xlsx/Links` a sheet.
struct FileAndPart {
  std::filesystem::path file;
  std::string part;  // empty for an ordinary path
};
FileAndPart file_and_part(const std::filesystem::path& path);

/// `bytes` from one encoding to another. `complete` is false if it stopped at an invalid sequence.
struct Converted {
  Bytes bytes;
  bool complete;
};
Converted convert_text(std::string_view bytes, const std::string& from, const std::string& to);

/// `bytes` as UTF-8 without NUL. `name` is for the error.
Bytes decode_text(Bytes bytes, const std::string& encoding, const std::string& name);

/// `bytes` as they are, unless they start as gzip, bzip2, xz or Zstandard does. `name` is for
/// errors.
Bytes decompressed(Bytes bytes, const std::string& name);

/// Whether it is `.gz` or the like.
bool is_compression_extension(std::string_view extension);

/// Refuses `unpacked` bytes that came from `packed` ones, if that is over the limits.
void check_unpacked_size(Index unpacked, Index packed, const std::string& name);

}  // namespace graphkeel
