// A schema as its TOML says it: which tables hold which nodes and links. See docs/tables.md.
#pragma once

#include <string>
#include <vector>

#include "core/errors.hpp"
#include "core/types.hpp"
#include "graphkeel/options.hpp"

namespace graphkeel {

/// A name, and where it stands. It is empty if the key is absent.
struct SchemaValue {
  std::string text;
  Index line = 0;

  bool empty() const { return text.empty(); }
};

struct NodeTableSpec {
  SchemaValue type, file, id, label, split;
  std::vector<SchemaValue> text, categories, lists, numeric, dates, ignore;
  Options options;  ///< those of read_options() that a table may set
  Index line = 0;
};

struct LinkEndSpec {
  SchemaValue type, column;
};

struct LinkTableSpec {
  SchemaValue file, relation, relation_column, weight, time;
  LinkEndSpec source, target;
  Options options;
  Index line = 0;
};

struct SchemaFile {
  std::string name;  ///< for messages
  std::vector<NodeTableSpec> nodes;
  std::vector<LinkTableSpec> links;

  template <class... Args>
  [[noreturn]] void fail_at(Index line, fmt::format_string<Args...> message, Args&&... args) const {
    fail("{}, line {}: {}", name, line, fmt::format(message, std::forward<Args>(args)...));
  }
};

/// Checks all that needs no table. Afterwards either every type is named, or none.
SchemaFile parse_schema(std::string_view text, const std::string& name);

/// In quotes, as TOML writes it.
std::string toml_string(const std::string& text);

}  // namespace graphkeel
