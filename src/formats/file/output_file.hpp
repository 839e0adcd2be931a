#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace graphkeel {

/// A file that appears whole or not at all: bytes go to a hidden file beside it, which `commit`
/// renames. `-`, pipes and devices cannot be replaced and are written directly.
class OutputFile {
 public:
  explicit OutputFile(std::filesystem::path path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  void write(std::string_view bytes);
  void flush();
  void commit();
  /// Removes the file that `commit` would replace.
  void remove_old() const;

  /// Where the bytes are until `commit`, for a library that writes by name.
  const std::filesystem::path& working_path() const { return hidden_.empty() ? path_ : hidden_; }

  /// Removes the hidden files that killed processes left in `folder`.
  static void remove_abandoned(const std::filesystem::path& folder);

 private:
  void write_through(std::string_view bytes) const;

  std::filesystem::path path_;
  std::filesystem::path hidden_;
  int descriptor_ = -1;
  std::string buffer_;
};

}  // namespace graphkeel
