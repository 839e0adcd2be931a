#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "core/array.hpp"

namespace graphkeel {

constexpr std::string_view kZipMagic = "PK\x03\x04";

/// A zip file in memory, whose members are unpacked on request and share the limit on that.
class ZipArchive {
 public:
  ZipArchive(Bytes bytes, std::string name);

  const std::string& name() const { return name_; }
  /// In the file's order, without folders and what macOS and Windows add.
  const std::vector<std::string>& members() const { return members_; }
  Index size() const;
  bool has(const std::string& member) const;
  /// Throws, listing the members, if there is none of this name.
  Bytes read(const std::string& member);

 private:
  struct State;
  [[noreturn]] void refuse_damaged() const;

  std::string name_;
  std::vector<std::string> members_;
  std::shared_ptr<State> state_;
};

}  // namespace graphkeel
