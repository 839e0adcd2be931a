// A schema as its TOML says it: which tables hold which nodes, links and events. See
// docs/tables.md.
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

/// A column of ids, and their type.
struct LinkEndSpec {
  SchemaValue type, column;
};

/// What every kind of table has.
struct TableSpec {
  SchemaValue file;  ///< with its `table`, as in shop.db/orders
  std::vector<std::pair<SchemaValue, std::vector<SchemaValue>>> where;
  std::vector<SchemaValue> text, categories, lists, numeric, dates, ignore;
  SchemaValue time;
  Options options;  ///< those of read_options() that a table may set
  Index line = 0;
};

struct NodeTableSpec : TableSpec {
  SchemaValue type, id, label, split;
  std::vector<LinkEndSpec> references;
  SchemaValue name;
};

struct LinkTableSpec : TableSpec {
  SchemaValue relation, relation_column, weight;
  LinkEndSpec source, target;
};

struct EventTableSpec : TableSpec {
  SchemaValue type, id, relation, weight;
  std::vector<LinkEndSpec> references;  ///< as they are written
  std::vector<SchemaValue> outcomes;
};

/// [labels]. Its `options` may be `predict`, `horizon`, `active`, `link-label` and `label-kind`.
struct LabelTableSpec : TableSpec {
  SchemaValue type, id, label;
};

struct SchemaFile {
  std::string name;  ///< for messages
  std::vector<NodeTableSpec> nodes;
  std::vector<LinkTableSpec> links;
  std::vector<EventTableSpec> events;  ///< each after those that it refers to
  LabelTableSpec labels;

  bool names_events(const std::string& type) const;

  template <class... Args>
  [[noreturn]] void fail_at(Index line, fmt::format_string<Args...> message, Args&&... args) const {
    fail("{}, line {}: {}", name, line, fmt::format(message, std::forward<Args>(args)...));
  }
};

/// Checks all that needs no table. Afterwards either every type is named, or none.
SchemaFile parse_schema(std::string_view text, const std::string& name);

/// The reading options that a schema gives for each of these kinds of table, with `_` for `-`.
std::vector<std::string> option_keys(std::string_view section);

/// In quotes, as TOML writes it.
std::string toml_string(const std::string& text);

}  // namespace graphkeel
