#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

#include "formats/file/output_file.hpp"

namespace graphkeel {

/// A zip file that appears whole or not at all. It has no dates, so equal contents give equal
/// bytes.
class ZipWriter {
 public:
  enum class Packing {
    stored,    ///< in Zip64, for any size
    deflated,  ///< without Zip64, which some spreadsheets refuse; so of under 4 GB
  };

  explicit ZipWriter(std::filesystem::path path);

  /// Ends the member before, if any.
  void start_member(const std::string& name, Packing packing);
  void write(std::string_view bytes);
  void commit();

 private:
  void require(bool written) const;

  std::filesystem::path path_;
  OutputFile file_;
  std::unique_ptr<void, int (*)(void*)> zip_;
};

}  // namespace graphkeel
