// Nested keys and values, which is what both JSON and GML are.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "formats/record_table.hpp"

namespace graphkeel {

struct Tree {
  enum class Kind : std::uint8_t { null, plain, text, list, record };

  Kind kind = Kind::null;
  std::string key = {};  ///< within a record
  std::string value =
      {};  ///< text; or a number, True or False as it was written, so no id is rounded
  std::vector<Tree> items = {};

  bool is_list() const { return kind == Kind::list; }
  bool is_record() const { return kind == Kind::record; }
  /// The first item with this key, or null.
  const Tree* find(std::string_view wanted) const;
  /// As a cell of a table. A list is `[1, "a"]`.
  std::string cell() const;
};

/// What a tree costs at most for each byte of its text.
constexpr double kTreeBytesPerByte = 50;

/// Sets the column `key` of the last row. A record gives the columns `key.inner`.
void set_from_tree(RecordTable& table, const std::string& key, const Tree& value);

/// One value, or one a line. Throws InputError with the line.
std::vector<Tree> parse_json(const Bytes& text, const std::string& name);

}  // namespace graphkeel
