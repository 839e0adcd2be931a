#include "ingest/schema/schema_file.hpp"

#define TOML_ENABLE_FORMATTERS 0
#include <toml++/toml.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/settings.hpp"
#include "core/text.hpp"
#include "formats/file/limits.hpp"
#include "formats/table/row_source.hpp"
#include "graphkeel/graph.hpp"

namespace graphkeel {
namespace {

/// A TOML table that remembers which keys were asked for, so that any other is a mistake.
class SchemaSection {
 public:
  SchemaSection(const SchemaFile& file, const toml::table& table, std::string title)
      : file_(file), table_(table), title_(std::move(title)) {}

  Index line() const { return table_.source().begin.line; }

  SchemaValue value(std::string_view key) {
    const toml::node* node = take(key);
    return node == nullptr ? SchemaValue{"", line()} : value_of(*node, key);
  }

  std::vector<SchemaValue> values(std::string_view key) {
    const toml::node* node = take(key);
    if (node == nullptr) return {};
    if (!node->is_array()) return {value_of(*node, key)};
    std::vector<SchemaValue> all;
    for (const toml::node& item : *node->as_array()) all.push_back(value_of(item, key));
    return all;
  }

  /// `{ type = "user", column = "userId" }`, or only the column.
  LinkEndSpec end(std::string_view key) {
    const toml::node* node = table_.get(key);
    if (node == nullptr || !node->is_table()) return {{"", line()}, value(key)};
    SchemaSection inner(file_, *take(key)->as_table(), fmt::format("`{}`", key));
    LinkEndSpec spec = {inner.value("type"), inner.value("column")};
    inner.refuse_other_keys();
    return spec;
  }

  /// Each key is a reading option, with `_` for `-`.
  Options options(std::initializer_list<std::string_view> keys) {
    Options found;
    for (const std::string_view key : keys) {
      const toml::node* node = take(key);
      if (node == nullptr) continue;
      std::string name(key);
      std::ranges::replace(name, '_', '-');
      const OptionValue given = node->is_boolean() ? OptionValue(node->value_or(false))
                                                   : OptionValue(value_of(*node, key).text);
      try {
        found[name] = checked(given, *std::ranges::find(read_options(), name, &OptionSpec::name));
      } catch (const UsageError& error) {
        std::string message = error.what();
        if (const std::size_t at = message.find("--" + name); at != std::string::npos)
          message.replace(at, 2 + name.size(), fmt::format("`{}`", key));
        file_.fail_at(node->source().begin.line, "{}", message);
      }
    }
    if (found.contains("header") && !std::get<bool>(found["header"])) found["no-header"] = true;
    return found;
  }

  /// Those of `[[key]]`.
  std::vector<SchemaSection> sections(std::string_view key) {
    const toml::node* node = take(key);
    std::vector<SchemaSection> all;
    if (node == nullptr) return all;
    if (!node->is_array_of_tables())
      file_.fail_at(node->source().begin.line, "start each table of {0} with [[{0}]].", key);
    for (const toml::node& item : *node->as_array())
      all.emplace_back(file_, *item.as_table(), fmt::format("[[{}]]", key));
    return all;
  }

  void refuse_other_keys() const {
    for (const auto& [key, node] : table_) {
      if (std::ranges::count(asked_, key.str()) > 0) continue;
      file_.fail_at(key.source().begin.line, "{} has no key {}.{} Its keys are {}.", title_,
                    excerpt(key.str()), suggestion(key.str(), asked_),
                    join(Line(asked_.begin(), asked_.end())));
    }
  }

 private:
  const toml::node* take(std::string_view key) {
    asked_.push_back(key);
    return table_.get(key);
  }

  SchemaValue value_of(const toml::node& node, std::string_view key) const {
    const Index at = node.source().begin.line;
    if (node.is_integer()) return {std::to_string(node.value_or(Index{0})), at};
    const std::string text = node.value_or(std::string());
    if (text.empty()) file_.fail_at(at, "`{}` needs a name in quotes.", key);
    return {text, at};
  }

  const SchemaFile& file_;
  const toml::table& table_;
  std::string title_;
  std::vector<std::string_view> asked_;
};

NodeTableSpec node_table_in(SchemaSection section, const SchemaFile& file) {
  NodeTableSpec spec = {section.value("type"),
                        section.value("file"),
                        section.value("id"),
                        section.value("label"),
                        section.value("split"),
                        section.values("text"),
                        section.values("categories"),
                        section.values("lists"),
                        section.values("numeric"),
                        section.values("dates"),
                        section.values("ignore"),
                        section.options({"label_kind", "min_frequency", "max_terms", "date_order",
                                         "header", "encoding", "decimal"}),
                        section.line()};
  section.refuse_other_keys();
  if (spec.file.empty() && (spec.type.empty() || !spec.id.empty() || !spec.label.empty()))
    file.fail_at(spec.line, "[[nodes]] needs a `file`.");
  if (spec.options.contains("label-kind") && spec.label.empty())
    file.fail_at(spec.line, "`label_kind` needs `label`, the column to predict.");
  return spec;
}

LinkTableSpec link_table_in(SchemaSection section, const SchemaFile& file) {
  LinkTableSpec spec = {
      section.value("file"),
      section.value("relation"),
      section.value("relation_column"),
      section.value("weight"),
      section.value("time"),
      section.end("source"),
      section.end("target"),
      section.options({"directed", "repeats", "drop_negative", "drop_missing_ends", "link_format",
                       "date_order", "header", "encoding", "decimal"}),
      section.line()};
  section.refuse_other_keys();
  if (spec.file.empty()) file.fail_at(spec.line, "[[links]] needs a `file`.");
  if (!spec.relation.empty() && !spec.relation_column.empty())
    file.fail_at(spec.relation_column.line, "give `relation` or `relation_column`, not both.");
  if (spec.source.column.empty() != spec.target.column.empty())
    file.fail_at(spec.line, "name the columns of both `source` and `target`, or of neither.");
  return spec;
}

/// A type needs no table of nodes, but one that is nearly the name of such a table is a slip.
void settle_types(SchemaFile& file) {
  std::vector<SchemaValue*> uses;
  std::vector<std::string_view> declared;
  for (NodeTableSpec& table : file.nodes) {
    uses.push_back(&table.type);
    if (std::ranges::count(declared, table.type.text) == 0) declared.push_back(table.type.text);
  }
  for (LinkTableSpec& table : file.links)
    uses.insert(uses.end(), {&table.source.type, &table.target.type});
  Line types;
  for (const SchemaValue* type : uses) {
    if (type->empty() || is_among(type->text, types)) continue;
    if (type->text.find_first_of(":=.") != std::string::npos)
      file.fail_at(type->line, "the name of a type cannot hold ':', '=' or '.', as {} does.",
                   excerpt(type->text));
    const std::string near = std::ranges::count(declared, type->text) > 0 || type->text.size() < 3
                                 ? ""
                                 : suggestion(type->text, declared);
    if (!near.empty()) {
      file.fail_at(type->line,
                   "no [[nodes]] has the type {}.{} For a type without a table, add [[nodes]] with "
                   "only its `type`.",
                   excerpt(type->text), near);
    }
    types.push_back(type->text);
    if (std::ssize(types) > kMaxNodeTypes)
      file.fail_at(type->line, "the limit is {} types.", kMaxNodeTypes);
  }
  for (SchemaValue* type : uses) {
    if (!type->empty() || types.empty()) continue;
    if (types.size() > 1)
      file.fail_at(type->line, "a `type` is missing. The others are {}.", excerpts(types, 8));
    type->text = types[0];
  }
}

/// A model predicts one thing.
void require_one_of(const SchemaFile& file, SchemaValue NodeTableSpec::*key, const char* name) {
  const SchemaValue* first = nullptr;
  for (const NodeTableSpec& table : file.nodes) {
    if ((table.*key).empty()) continue;
    if (first != nullptr)
      file.fail_at((table.*key).line, "only one table can have a `{}`, and line {} has one.", name,
                   first->line);
    first = &(table.*key);
  }
}

}  // namespace

SchemaFile parse_schema(std::string_view text, const std::string& name) {
  SchemaFile file{name};
  toml::table root;
  try {
    root = toml::parse(text);
  } catch (const toml::parse_error& error) {
    file.fail_at(error.source().begin.line, "this is not TOML. {}.", error.description());
  }
  SchemaSection top(file, root, "a schema");
  const std::vector<SchemaSection> nodes = top.sections("nodes");
  const std::vector<SchemaSection> links = top.sections("links");
  top.refuse_other_keys();
  for (const SchemaSection& section : nodes) file.nodes.push_back(node_table_in(section, file));
  for (const SchemaSection& section : links) file.links.push_back(link_table_in(section, file));
  if (file.links.empty()) fail("{} has no [[links]], so it describes no graph.", name);
  settle_types(file);
  require_one_of(file, &NodeTableSpec::label, "label");
  require_one_of(file, &NodeTableSpec::split, "split");
  return file;
}

// JSON's escapes are all TOML's too.
std::string toml_string(const std::string& text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

}  // namespace graphkeel
