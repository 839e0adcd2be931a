#include "ingest/schema/draft_schema.hpp"

#include <algorithm>
#include <filesystem>
#include <set>

#include "core/settings.hpp"
#include "core/text.hpp"
#include "core/tokenizer.hpp"
#include "formats/table/column_names.hpp"
#include "ingest/graph/attribute_columns.hpp"
#include "ingest/graph/open_input.hpp"
#include "ingest/schema/schema_file.hpp"
#include "ingest/schema/table_roles.hpp"

namespace graphkeel {
namespace {

using Columns = std::vector<const ProfiledColumn*>;

std::string spelled(const ProfiledColumn& column) {
  return column.name.empty() ? std::to_string(column.place + 1) : toml_string(column.name);
}

std::string spelled(const Columns& columns) {
  Line names;
  for (const ProfiledColumn* column : columns) names.push_back(spelled(*column));
  return join(names);
}

/// The columns that hold no ids.
Columns rest_of(const TableRole& role) {
  Columns rest;
  for (const ProfiledColumn& column : role.table->columns) {
    if (&column != role.key.column &&
        std::ranges::count(role.references, &column, &IdColumn::column) == 0)
      rest.push_back(&column);
  }
  return rest;
}

/// Takes the first that passes the test out of `columns`, or returns null.
template <class Test>
const ProfiledColumn* take_first(Columns& columns, const Test& test) {
  const auto found =
      std::ranges::find_if(columns, [&](const ProfiledColumn* column) { return test(*column); });
  if (found == columns.end()) return nullptr;
  const ProfiledColumn* column = *found;
  columns.erase(found);
  return column;
}

/// Whether the names suggest that a link between two nodes of one type has a direction.
bool seems_directed(const TableRole& role) {
  static const Line kMutual = split_list(
      "friend, friendship, neighbour, neighbor, contact, partner, spouse, sibling, related, "
      "similar, other");
  static const Line kOneWay = split_list(
      "follow, cite, citation, transaction, transfer, payment, vote, trust, reply, message, email, "
      "call");
  const ProfiledColumn& target = *role.references[1].column;
  const auto has = [](const Line& words, const Line& wanted) {
    return std::ranges::find_first_of(words, wanted) != words.end();
  };
  if (has(role.table->words, kOneWay)) return true;
  if (has(target.words, kMutual) || has(role.table->words, kMutual)) return false;
  return names_a_part(target) && !target.name.empty() && !means(target.name, Meaning::target);
}

class SchemaWriter {
 public:
  SchemaWriter(std::string label, std::string label_kind)
      : label_(std::move(label)), label_kind_(std::move(label_kind)) {}

  std::string write(std::span<const TableRole> roles) && {
    text_ = "# A draft. Check each line that has a comment; docs/tables.md explains the keys.\n";
    std::set<std::string> types;
    for (const TableRole& role : roles) {
      if (role.holds_nodes()) write_nodes(role);
      if (role.holds_nodes()) types.insert(role.key.type);
    }
    if (!label_.empty() && !labelled_)
      fail<UsageError>("No table of nodes has the column {}, which --label-column names.",
                       excerpt(label_));
    const auto is_unnamed = [](const IdColumn& ids) { return ids.type == "node"; };
    untyped_ = types.empty() && std::ranges::all_of(roles, [&](const TableRole& role) {
                 return is_unnamed(role.references[0]) && is_unnamed(role.references[1]);
               });
    for (const TableRole& role : untyped_ ? roles.first(0) : roles) {
      for (std::size_t k = 0; k < (role.holds_nodes() ? role.references.size() : 2); ++k) {
        if (types.insert(role.references[k].type).second)
          text_ += fmt::format("\n[[nodes]]\ntype = {}  # has no table of its own\n",
                               toml_string(role.references[k].type));
      }
    }
    for (const TableRole& role : roles)
      role.holds_nodes() ? write_foreign_keys(role) : write_links(role);
    if (relations_.empty())
      fail(
          "No column of these tables holds the ids of another, so they make no graph. Add a table "
          "of links.");
    return std::move(text_);
  }

 private:
  void line(std::string_view key, const std::string& value, std::string comment = {}) {
    text_ += fmt::format("{} = {}{}\n", key, value,
                         comment.empty() ? "" : "  # " + printable(std::move(comment)));
  }
  void comment(std::string text) { text_ += "# " + printable(std::move(text)) + "\n"; }
  static std::string printable(std::string text) {
    std::ranges::replace_if(
        text, [](unsigned char letter) { return letter < ' ' || letter == 127; }, ' ');
    return text;
  }
  void list(std::string_view key, const Columns& columns, std::string why = {}) {
    if (!columns.empty()) line(key, "[" + spelled(columns) + "]", std::move(why));
  }
  void end(std::string_view key, const IdColumn& ids) {
    if (untyped_) return line(key, spelled(*ids.column));
    line(key,
         fmt::format("{{ type = {}, column = {} }}", toml_string(ids.type), spelled(*ids.column)),
         ids.doubt);
  }
  void file_lines(const TableProfile& table) {
    line("file", toml_string(table.file));
    if (table.columns.back().name.empty())
      line("header", "false", "the first row is taken for data");
  }
  void relation(const std::string& wanted) {
    std::string name = wanted;
    for (int k = 2; !relations_.insert(name).second; ++k) name = fmt::format("{}_{}", wanted, k);
    line("relation", toml_string(name));
  }

  void write_nodes(const TableRole& role) {
    text_ += "\n[[nodes]]\n";
    line("type", toml_string(role.key.type));
    file_lines(*role.table);
    line("id", spelled(*role.key.column), role.key.doubt);
    Columns rest = rest_of(role);
    const auto lists_attributes = [](auto* column) {
      return means(column->name, Meaning::attribute);
    };
    if (std::ranges::any_of(rest, lists_attributes)) return;
    write_label_and_split(rest);
    Columns text;
    Columns lists;
    Columns ignored;
    for (const ProfiledColumn* column : rest) {
      const bool names_rows = too_many_values(column->values.size(), column->filled);
      if (column->all_numbers() && !column->says_id) continue;
      if (10 * column->lists > column->filled &&
          (2 * column->phrases < column->filled || !names_rows ||
           2 * column->lists > column->filled)) {
        lists.push_back(column);
      } else if (names_rows && 2 * column->phrases > column->filled) {
        text.push_back(column);
      } else if (names_rows || column->says_id) {
        ignored.push_back(column);
      }
    }
    list("text", text);
    list("lists", lists);
    list("ignore", ignored,
         "nearly every row has its own value; to use their letters, list them under `text`");
  }

  void write_label_and_split(Columns& rest) {
    const ProfiledColumn* label =
        labelled_ ? nullptr : take_first(rest, [&](const ProfiledColumn& column) {
          return label_.empty() ? means(column.name, Meaning::label) && column.stem() != "category"
                                : lower_case(column.name) == lower_case(label_);
        });
    if (label != nullptr) {
      labelled_ = true;
      line("label", spelled(*label),
           label_.empty() ? "what to predict; without this line, it is an attribute" : "");
      const bool measured = label->all_numbers() && !label->all_whole();
      if (!label_kind_.empty() || measured)
        line("label_kind", toml_string(label_kind_.empty() ? "number" : label_kind_));
    }
    const ProfiledColumn* split =
        split_ ? nullptr : take_first(rest, [](const ProfiledColumn& column) {
          return means(column.name, Meaning::split) && column.values.size() <= 5;
        });
    if (split != nullptr) line("split", spelled(*split));
    split_ |= split != nullptr;
    if (!labelled_ && label_.empty() && !rest.empty())
      comment("To predict one of its columns: label = \"COLUMN\"");
  }

  void write_foreign_keys(const TableRole& role) {
    for (const IdColumn& target : role.references) {
      text_ += "\n[[links]]\n";
      relation(role.key.type + "_" +
               (target.column->words.empty() ? target.type : target.column->stem()));
      file_lines(*role.table);
      end("source", {role.key.column, role.key.type});
      end("target", target);
      if (target.type == role.key.type) line("directed", "true");
    }
    if (role.references.size() != 2) return;
    comment(
        fmt::format("Each {} is a node. To predict links from {} to {} instead, make these two one "
                    "[[links]] between those columns.",
                    role.key.type, role.references[0].type, role.references[1].type));
  }

  void write_links(const TableRole& role) {
    const TableProfile& table = *role.table;
    Columns rest = rest_of(role);
    text_ += "\n[[links]]\n";
    const ProfiledColumn* kinds = take_first(
        rest, [&](const ProfiledColumn& column) { return column.place == table.relation; });
    const std::string file = std::filesystem::path(table.file).filename();
    if (kinds != nullptr) {
      line("relation_column", spelled(*kinds), "a relation for each of its values");
      relations_.insert("");
    } else {
      relation(file.substr(0, file.find('.', 1)));
    }
    file_lines(table);
    end("source", role.references[0]);
    end("target", role.references[1]);
    const auto is_full = [&](const ProfiledColumn& column) { return column.filled == table.rows; };
    std::erase_if(rest, [](const ProfiledColumn* column) { return column->says_id; });
    const ProfiledColumn* time = take_first(
        rest, [&](const ProfiledColumn& column) { return column.is_time() && is_full(column); });
    const auto may_weigh = [&](const ProfiledColumn& column) {
      return column.all_numbers() && is_full(column) && column.least > 0;
    };
    if (const ProfiledColumn* named = take_first(rest, [&](const ProfiledColumn& column) {
          return may_weigh(column) && means(column.name, Meaning::weight);
        })) {
      line("weight", spelled(*named));
    } else if (rest.size() == 1 && may_weigh(*rest[0])) {
      line("weight", spelled(*take_first(rest, may_weigh)), "taken for the strength of a link");
    }
    if (time != nullptr)
      line("time", spelled(*time), "rows are events, and the next ones are predicted");
    if (role.references[0].type == role.references[1].type && kinds == nullptr)
      line("directed", seems_directed(role) ? "true" : "false",
           "does the order of the two ends matter?");
    for (const IdColumn& other : std::span(role.references).subspan(2))
      comment(fmt::format("{} holds ids of {} too. Another [[links]] on this file can link them.",
                          spelled(*other.column), other.type));
    if (!rest.empty()) comment("Not used: " + spelled(rest));
  }

  std::string label_;
  std::string label_kind_;
  bool labelled_ = false;
  bool split_ = false;
  bool untyped_ = false;  // no table or column names a type
  std::set<std::string> relations_;
  std::string text_;
};

}  // namespace

std::string draft_schema(const std::vector<std::pair<std::string, Source>>& tables,
                         Options& options, const Context& context) {
  const ReadOptions reading(options);
  take_options(options, {{"label-column", ""}, {"label-kind", ""}});
  const auto open = [&](const Source& source, std::optional<bool> header) {
    context.stop_if_cancelled();
    ReadOptions own = reading;
    own.header = header;
    return open_input(source, Role::attributes, own, [](std::string_view) { return false; }).table;
  };
  std::vector<RowSource> opened;
  std::multiset<Line> names;  // of the files and of their first cells
  for (const auto& [name, source] : tables) {
    const RowSource& table = opened.emplace_back(open(source, reading.header));
    if (table.sample.empty()) fail("{} has no rows.", name);
    for (const std::string& cell : table.header.empty() ? table.sample[0] : table.header)
      names.insert(words_of_name(cell));
    for (const std::string& word : words_of_name(std::filesystem::path(name).stem().string()))
      names.insert({word});
  }
  // Among text, a header shows only by sharing a name with a file or another header.
  const auto is_shared_name = [&](const std::string& cell) {
    const Line words = words_of_name(cell);
    return !words.empty() && cell.find_first_of("0123456789") == std::string::npos &&
           (names.count(words) > 1 || words.back() == "id");
  };
  std::vector<TableProfile> profiles;
  for (std::size_t t = 0; t < tables.size(); ++t) {
    const bool missed = !reading.header && opened[t].header.empty() &&
                        std::ranges::any_of(opened[t].sample[0], is_shared_name);
    profiles.emplace_back(missed ? open(tables[t].second, true) : std::move(opened[t]),
                          tables[t].first);
    opened[t] = {};
  }
  return SchemaWriter(reading.label_column, reading.number_labels ? "number" : "")
      .write(table_roles(profiles));
}

}  // namespace graphkeel
