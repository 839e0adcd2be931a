#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>

#include "graphkeel/error.hpp"

namespace graphkeel {

/// Matches a callable that throws `Kind` with `part` in its message.
template <class Kind = InputError>
auto fails_with(const std::string& part) {
  return testing::ThrowsMessage<Kind>(testing::HasSubstr(part));
}

/// A folder that lasts as long as the object.
class Scratch {
 public:
  Scratch() {
    std::string pattern = testing::TempDir() + "graphkeel-XXXXXX";
    folder_ = mkdtemp(pattern.data());
  }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() {
    std::error_code ignored;
    std::filesystem::remove_all(folder_, ignored);
  }

  std::filesystem::path operator/(const std::string& name) const { return folder_ / name; }

  std::filesystem::path write(const std::string& name, const std::string& contents) const {
    std::ofstream(folder_ / name, std::ios::binary) << contents;
    return folder_ / name;
  }

 private:
  std::filesystem::path folder_;
};

inline std::string contents_of(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

}  // namespace graphkeel
