// Named tensors in the safetensors format, with a format version and a checksum in its metadata.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <string>

#include "core/tensors.hpp"

namespace graphkeel {

/// Raised when a later release could misread the file. Every older version must still open.
constexpr int kFormatVersion = 3;

struct TensorFile {
  Tensors tensors;
  std::map<std::string, std::string> metadata;
  int version = kFormatVersion;  // as it was read; files are always written in the newest
};

/// The file appears whole or not at all, and equal contents give equal bytes.
void write_tensor_file(const TensorFile& file, const std::filesystem::path& path);

/// Refuses, by name, a file that is cut short, damaged or of a newer format version.
/// `meanwhile` is given the file while its checksum is being taken.
TensorFile read_tensor_file(const std::filesystem::path& path,
                            const std::function<void(const TensorFile&)>& meanwhile = {});

/// A hash of the names, shapes and contents.
std::string fingerprint(const Tensors& tensors);

}  // namespace graphkeel
