#include "ingest/schema/schema_file.hpp"

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>

#include "core/settings.hpp"
#include "core/text.hpp"
#include "formats/file/limits.hpp"
#include "formats/table/row_source.hpp"
#include "graphkeel/graph.hpp"
#include "ingest/schema/toml.hpp"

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
    return node == nullptr ? std::vector<SchemaValue>() : values_of(*node, key);
  }

  /// A column, or a list of several that are read as one: "a,b".
  SchemaValue column(std::string_view key) {
    const std::vector<SchemaValue> parts = values(key);
    SchemaValue joined = {"", parts.empty() ? line() : parts[0].line};
    for (const SchemaValue& part : parts) joined.text += (joined.empty() ? "" : ",") + part.text;
    return joined;
  }

  /// `{ COLUMN = VALUE, COLUMN = [VALUE, VALUE] }`, in the order in which it is written.
  std::vector<std::pair<SchemaValue, std::vector<SchemaValue>>> by_column(std::string_view key,
                                                                          std::string_view form) {
    const toml::node* node = take(key);
    if (node == nullptr) return {};
    if (!node->is_table())
      file_.fail_at(node->source().begin.line, "write {} = {{ {} }}.", key, form);
    std::map<toml::source_position, std::pair<SchemaValue, std::vector<SchemaValue>>> entries;
    for (const auto& [column, given] : *node->as_table()) {
      const SchemaValue name = {std::string(column.str()), column.source().begin.line};
      const std::vector<SchemaValue> own = values_of(given, key);
      if (name.empty() || own.empty()) file_.fail_at(name.line, "write {} = {{ {} }}.", key, form);
      entries[column.source().begin] = {name, own};
    }
    std::vector<std::pair<SchemaValue, std::vector<SchemaValue>>> all;
    for (auto& [position, entry] : entries) all.push_back(std::move(entry));
    return all;
  }

  std::vector<LinkEndSpec> references() {
    std::vector<LinkEndSpec> all;
    for (const auto& [column, types] : by_column("references", "COLUMN = \"TYPE\"")) {
      if (types.size() > 1) file_.fail_at(column.line, "a column refers to one type.");
      all.push_back({types[0], column});
    }
    return all;
  }

  /// `kind` is the name of the section.
  TableSpec table_spec(std::string_view kind) {
    TableSpec spec = {value("file"),   by_column("where", "COLUMN = [\"VALUE\"]"),
                      values("text"),  values("categories"),
                      values("lists"), values("numeric"),
                      values("dates"), values("ignore"),
                      column("time"),  options(option_keys(kind)),
                      line()};
    const SchemaValue part = value("table");
    if (!part.empty() && !spec.file.empty()) spec.file.text += "/" + part.text;
    return spec;
  }

  /// `{ type = "user", column = "userId" }`, or only the column.
  LinkEndSpec end(std::string_view key) {
    const toml::node* node = table_.get(key);
    if (node == nullptr || !node->is_table()) return {{"", line()}, column(key)};
    SchemaSection inner(file_, *take(key)->as_table(), fmt::format("`{}`", key));
    LinkEndSpec spec = {inner.value("type"), inner.column("column")};
    inner.refuse_other_keys();
    return spec;
  }

  /// Each key is a reading option, with `_` for `-`.
  Options options(const Line& keys) {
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

  /// That of `[key]`.
  std::optional<SchemaSection> section(std::string_view key) {
    const toml::node* node = take(key);
    if (node == nullptr) return {};
    if (!node->is_table())
      file_.fail_at(node->source().begin.line, "start the one table of {0} with [{0}].", key);
    return SchemaSection(file_, *node->as_table(), fmt::format("[{}]", key));
  }

  void refuse_other_keys() const {
    for (const auto& [key, node] : table_) {
      if (std::ranges::count(asked_, key.str()) > 0) continue;
      file_.fail_at(key.source().begin.line, "{} has no key {}.{} Its keys are {}.", title_,
                    excerpt(key.str()),
                    suggestion(key.str(), Array<std::string_view>(asked_.begin(), asked_.end())),
                    join(asked_));
    }
  }

 private:
  const toml::node* take(std::string_view key) {
    asked_.emplace_back(key);
    return table_.get(key);
  }

  std::vector<SchemaValue> values_of(const toml::node& node, std::string_view key) const {
    if (!node.is_array()) return {value_of(node, key)};
    std::vector<SchemaValue> all;
    for (const toml::node& item : *node.as_array()) all.push_back(value_of(item, key));
    return all;
  }

  SchemaValue value_of(const toml::node& node, std::string_view key) const {
    const Index at = node.source().begin.line;
    if (node.is_integer()) return {std::to_string(node.value_or(Index{0})), at};
    if (node.is_floating_point() && (key == "horizon" || key == "active"))
      return {fmt::format("{}", node.value_or(0.0)), at};
    if (key == "where" && node.is_boolean()) return {node.value_or(false) ? "true" : "false", at};
    const std::string text = node.value_or(std::string());
    if (text.empty() && !(key == "where" && node.is_string()))
      file_.fail_at(at, "`{}` needs a name in quotes.", key);
    return {text, at};
  }

  const SchemaFile& file_;
  const toml::table& table_;
  std::string title_;
  Line asked_;
};

NodeTableSpec node_table_in(SchemaSection section, const SchemaFile& file) {
  NodeTableSpec spec = {section.table_spec("nodes"), section.value("type"),  section.column("id"),
                        section.value("label"),      section.value("split"), section.references(),
                        section.value("name")};
  section.refuse_other_keys();
  if (spec.file.empty() && (spec.type.empty() || !spec.id.empty() || !spec.label.empty()))
    file.fail_at(spec.line, "[[nodes]] needs a `file`.");
  if (spec.id.empty() && !(spec.references.empty() && spec.time.empty()))
    file.fail_at(spec.line, "[[nodes]] with `references` or a `time` needs its `id`.");
  if (spec.options.contains("label-kind") && spec.label.empty())
    file.fail_at(spec.line, "`label_kind` needs `label`, the column to predict.");
  return spec;
}

LinkTableSpec link_table_in(SchemaSection section, const SchemaFile& file) {
  LinkTableSpec spec = {
      section.table_spec("links"), section.value("relation"), section.value("relation_column"),
      section.value("weight"),     section.end("source"),     section.end("target")};
  section.refuse_other_keys();
  if (spec.file.empty()) file.fail_at(spec.line, "[[links]] needs a `file`.");
  if (!spec.relation.empty() && !spec.relation_column.empty())
    file.fail_at(spec.relation_column.line, "give `relation` or `relation_column`, not both.");
  if (spec.source.column.empty() != spec.target.column.empty())
    file.fail_at(spec.line, "name the columns of both `source` and `target`, or of neither.");
  return spec;
}

EventTableSpec event_table_in(SchemaSection section, const SchemaFile& file) {
  EventTableSpec spec = {section.table_spec("events"), section.value("type"),
                         section.column("id"),         section.value("relation"),
                         section.value("weight"),      section.references(),
                         section.values("outcomes")};
  section.refuse_other_keys();
  if (spec.file.empty() || spec.type.empty() || spec.references.empty())
    file.fail_at(spec.line, "[[events]] needs a `type`, a `file` and `references`.");
  if (file.names_events(spec.type.text) ||
      std::ranges::any_of(file.nodes, [&](const NodeTableSpec& nodes) {
        return nodes.type.text == spec.type.text;
      }))
    file.fail_at(spec.type.line, "another table has the type {}. Give these events their own.",
                 excerpt(spec.type.text));
  return spec;
}

LabelTableSpec label_table_in(SchemaSection section, const SchemaFile& file) {
  LabelTableSpec spec = {section.table_spec("labels"), section.value("type"), section.column("id"),
                         section.value("label")};
  const SchemaValue kind = section.value("kind");
  section.refuse_other_keys();
  if (!kind.empty() && kind.text != "class" && kind.text != "number")
    file.fail_at(kind.line, "`kind` is \"class\" or \"number\".");
  if (!kind.empty()) spec.options["label-kind"] = kind.text;
  return spec;
}

/// Puts each table of events after those that it refers to.
void order_events(SchemaFile& file) {
  std::vector<EventTableSpec>& all = file.events;
  for (auto next = all.begin(); next != all.end(); ++next) {
    const auto is_ready = [&](const EventTableSpec& spec) {
      return std::ranges::none_of(spec.references, [&](const LinkEndSpec& end) {
        const auto is_it = [&](const EventTableSpec& other) {
          return other.type.text == end.type.text;
        };
        return !is_it(spec) && std::any_of(next, all.end(), is_it);
      });
    };
    const auto ready = std::find_if(next, all.end(), is_ready);
    if (ready == all.end())
      file.fail_at(next->line,
                   "tables of events refer to each other in a circle. Drop one reference.");
    std::rotate(next, ready, ready + 1);
    bool dated = !next->time.empty();
    for (const LinkEndSpec& end : next->references) {
      const auto other = std::find_if(all.begin(), next + 1,
                                      [&](auto& each) { return each.type.text == end.type.text; });
      if (other == next + 1) continue;
      if (other->id.empty())
        file.fail_at(end.type.line, "the events of {} need an `id` to be referred to.",
                     excerpt(end.type.text));
      dated |= other != next;
    }
    if (!dated)
      file.fail_at(next->line,
                   "[[events]] needs a `time`, or a reference to other events. Rows without times "
                   "are [[links]].");
  }
}

/// A type needs no table of nodes, but one that is nearly the name of such a table is a slip.
void settle_types(SchemaFile& file) {
  std::vector<SchemaValue*> uses;
  Array<std::string_view> declared;
  for (NodeTableSpec& table : file.nodes) {
    uses.push_back(&table.type);
    if (std::ranges::count(declared, table.type.text) == 0) declared.push_back(table.type.text);
  }
  for (LinkTableSpec& table : file.links)
    uses.insert(uses.end(), {&table.source.type, &table.target.type});
  for (NodeTableSpec& table : file.nodes) {
    for (LinkEndSpec& end : table.references) uses.push_back(&end.type);
  }
  for (EventTableSpec& table : file.events) {
    declared.push_back(table.type.text);
    for (LinkEndSpec& end : table.references) {
      if (!file.names_events(end.type.text)) uses.push_back(&end.type);
    }
  }
  Line types;
  for (const SchemaValue* type : uses) {
    if (file.names_events(type->text))
      file.fail_at(type->line, "{} is a type of events, which only other [[events]] can refer to.",
                   excerpt(type->text));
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

bool SchemaFile::names_events(const std::string& type) const {
  return std::ranges::any_of(events,
                             [&](const EventTableSpec& spec) { return spec.type.text == type; });
}

std::vector<std::string> option_keys(std::string_view section) {
  if (section == "labels")
    return split_list(
        "predict, horizon, active, link_label, date_order, header, encoding, decimal");
  const std::string own = section == "nodes"   ? "label_kind, multi_label"
                          : section == "links" ? "directed, repeats, drop_negative, link_format"
                                               : "directed, drop_negative";
  return split_list(
      own + ", drop_missing_ends, min_frequency, max_terms, date_order, header, encoding, decimal");
}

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
  const std::vector<SchemaSection> events = top.sections("events");
  const std::optional<SchemaSection> labels = top.section("labels");
  top.refuse_other_keys();
  if (labels) file.labels = label_table_in(*labels, file);
  for (const SchemaSection& section : nodes) file.nodes.push_back(node_table_in(section, file));
  for (const SchemaSection& section : links) file.links.push_back(link_table_in(section, file));
  for (const SchemaSection& section : events) file.events.push_back(event_table_in(section, file));
  const auto refers = [](const NodeTableSpec& table) { return !table.references.empty(); };
  if (file.links.empty() && file.events.empty() && std::ranges::none_of(file.nodes, refers))
    fail("{} has no [[links]], [[events]] or `references`, so it describes no graph.", name);
  order_events(file);
  settle_types(file);
  require_one_of(file, &NodeTableSpec::label, "label");
  require_one_of(file, &NodeTableSpec::split, "split");
  return file;
}

// JSON's escapes are all TOML's too, which also wants one for the delete character.
std::string toml_string(const std::string& text) {
  const bool in_ascii = text.find('\x7F') != std::string::npos;
  return nlohmann::json(text).dump(-1, ' ', in_ascii, nlohmann::json::error_handler_t::replace);
}

}  // namespace graphkeel
