#include "ingest/draft/schema_writer.hpp"

#include <algorithm>
#include <set>

#include "core/text.hpp"
#include "formats/table/column_names.hpp"
#include "formats/table/name_words.hpp"
#include "ingest/graph/attribute_columns.hpp"
#include "ingest/graph/links/time_columns.hpp"
#include "ingest/schema/schema_file.hpp"

namespace graphkeel {
namespace {

using Columns = std::vector<const ProfiledColumn*>;

std::string spelled(const ProfiledColumn& column) {
  return column.name.empty() || column.shares_name ? std::to_string(column.place + 1)
                                                   : toml_string(column.name);
}

std::string spelled(const Columns& columns) {
  Line names;
  for (const ProfiledColumn* column : columns) names.push_back(spelled(*column));
  return join(names);
}

/// The columns that hold neither ids nor the time.
Columns rest_of(const TableRole& role) {
  const RowSource& source = role.table->source;
  const Array<Index> finer =
      role.time == nullptr ? Array<Index>() : finer_columns(source, role.time->place);
  Columns rest;
  for (const ProfiledColumn& column : role.table->columns) {
    const bool is_key = &column == role.key.column && role.kind != TableKind::links;
    if (!is_key && &column != role.time && std::ranges::count(finer, column.place) == 0 &&
        !column.in_key && std::ranges::count(role.references, &column, &IdColumn::column) == 0)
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
      "similar, other, know");
  static const Line kOneWay = split_list(
      "follow, cite, citation, transaction, transfer, payment, vote, trust, reply, message, email, "
      "call");
  const ProfiledColumn& target = *role.references[1].column;
  const auto has = [](const Line& words, const Line& wanted) {
    return std::ranges::find_first_of(words, wanted) != words.end();
  };
  if (has(role.table->words, kOneWay) ||
      (role.kind == TableKind::events && !has(role.table->words, kMutual) &&
       !has(target.words, kMutual)))
    return true;
  if (has(target.words, kMutual) || has(role.table->words, kMutual)) return false;
  return names_a_part(target) && !target.name.empty() && !means(target.name, Meaning::target);
}

class SchemaWriter {
 public:
  SchemaWriter(std::span<const TableRole> roles, const ReadOptions& options)
      : roles_(roles), options_(options) {}

  std::string write(const Line& remarks) && {
    text_ = "# A draft. Check each line that has a comment; docs/tables.md explains the keys.\n";
    for (const std::string& remark : remarks) comment(remark);
    std::set<std::string> types;
    for (const TableRole& role : roles_) {
      if (role.kind == TableKind::left_out)
        comment(fmt::format("{} is left out. {}", role.table->source.name, role.remark));
      if (role.has_key() && (role.kind == TableKind::nodes || role.kind == TableKind::events))
        types.insert(role.key.type);
    }
    std::vector<const IdColumn*> used;
    for (const TableRole& role : roles_) {
      const std::size_t count = role.kind == TableKind::left_out ? 0
                                : role.kind == TableKind::links  ? 2
                                                                 : role.references.size();
      for (const IdColumn& ids : std::span(role.references).first(count)) used.push_back(&ids);
    }
    if (used.empty()) {
      fail(
          "No column of these tables holds the ids of another, so they make no graph. Add a table "
          "of links.{}",
          text_.substr(text_.find('\n'), text_.size() - text_.find('\n') - 1));
    }
    const auto has_two_ends = [](const TableRole& role) {
      return role.kind != TableKind::events || role.references.size() == 2;
    };
    untyped_ = types.empty() && std::ranges::all_of(roles_, has_two_ends) &&
               std::ranges::all_of(used, [](auto* ids) { return ids->type == "node"; });
    for (const TableRole& role : roles_) {
      if (role.kind == TableKind::nodes) write_nodes(role);
    }
    if (!options_.label_column.empty() && !labelled_)
      fail<UsageError>("No table of nodes has the column {}, which --label-column names.",
                       excerpt(options_.label_column));
    for (const IdColumn* ids : used) {
      if (!untyped_ && types.insert(ids->type).second)
        text_ += fmt::format("\n[[nodes]]\ntype = {}  # has no table of its own\n",
                             toml_string(ids->type));
    }
    for (const TableRole& role : roles_) {
      if (role.kind == TableKind::events && !untyped_) write_events(role, types);
      if (role.kind == TableKind::links || (role.kind == TableKind::events && untyped_))
        write_links(role);
    }
    if (options_.request.is_dated()) write_labels();
    return std::move(text_);
  }

 private:
  void write_labels() {
    const auto& [type, rule, horizon, active, link_column] = options_.request;
    const std::string kind = options_.number_labels ? "number" : "";
    text_ += "\n[labels]\n";
    for (const auto& [key, value] : {std::pair("type", type),
                                     {"predict", rule},
                                     {"link_label", link_column},
                                     {"kind", kind},
                                     {"horizon", horizon},
                                     {"active", active}}) {
      if (!value.empty()) line(key, toml_string(value));
    }
  }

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
  /// `section` is "nodes", "links" or "events".
  void file_lines(const TableRole& role, std::string_view section) {
    const TableProfile& table = *role.table;
    line("file", toml_string(table.file));
    if (!table.table.empty()) line("table", toml_string(table.table));
    if (table.source.header.empty()) line("header", "false", "the first row is taken for data");
    if (!table.source.header.empty() &&
        std::ranges::any_of(table.columns, &ProfiledColumn::shares_name))
      line("header", "true");
    for (const std::string& key : option_keys(section)) {
      std::string name = key;
      std::ranges::replace(name, '_', '-');
      const auto given = options_.changed.find(name);
      if (given == options_.changed.end() || key == "header" || key == "label_kind") continue;
      line(key, given->second == "true" ? "true" : toml_string(given->second));
    }
    if (!role.remark.empty()) comment(role.remark);
  }

  /// `wanted`, with a number if `taken` has it.
  static std::string new_name(const std::string& wanted, std::set<std::string>& taken) {
    std::string name = wanted;
    for (int k = 2; !taken.insert(name).second; ++k) name = fmt::format("{}_{}", wanted, k);
    return toml_string(name);
  }

  void write_time(const TableRole& role, std::string why) {
    if (role.time == nullptr) return;
    const RowSource& source = role.table->source;
    const bool is_joined = !finer_columns(source, role.time->place).empty();
    line("time",
         is_joined ? toml_string(time_option(source, role.time->place)) : spelled(*role.time),
         std::move(why));
  }

  void write_references(const TableRole& role) {
    Line entries;
    for (const IdColumn& ids : role.references) {
      if (!ids.doubt.empty()) comment(ids.doubt);
      const std::string& name = ids.column->name;
      const bool is_bare = std::ranges::all_of(name, [](unsigned char letter) {
        return letter < 0x80 && (std::isalnum(letter) != 0 || letter == '_');
      });
      entries.push_back(
          (is_bare && !name.empty() && !ids.column->shares_name ? name : spelled(*ids.column)) +
          " = " + toml_string(ids.type));
    }
    if (!entries.empty()) line("references", "{ " + join(entries) + " }");
  }

  /// How to read those that the reader would leave out, or take for something else.
  void write_columns(const Columns& rest, const TableRole& role) {
    Columns text, categories, lists, ignored;
    Line reasons;
    const auto ignore = [&](const ProfiledColumn* column, const std::string& reason) {
      ignored.push_back(column);
      if (!is_among(reason, reasons)) reasons.push_back(reason);
    };
    const bool of_nodes = role.kind == TableKind::nodes;
    for (const ProfiledColumn* column : rest) {
      const bool names_rows = too_many_values(column->values.size(), column->filled);
      if (column->filled == 0 || (column->all_numbers() && !column->says_id) ||
          role.table->source.type_of(column->place) == Declared::tokens)
        continue;
      if (column->dates == column->filled) {
        if (role.time != nullptr || !of_nodes)
          ignore(column, "a further time may not have been known when the row was written");
      } else if (!column->says_id && 2 * column->numbers > column->filled &&
                 !column->first_text.empty()) {
        ignore(column, fmt::format("{} has numbers, but also {}", column->title(),
                                   excerpt(column->first_text)));
      } else if (column->says_id && !names_rows &&
                 (names_a_kind(column->name) || column->has_few_values())) {
        categories.push_back(column);
      } else if (column->says_id) {
        ignore(column, "other ids would mean nothing as numbers");
      } else if (10 * column->lists > column->filled &&
                 (2 * column->phrases < column->filled || !names_rows ||
                  2 * column->lists > column->filled)) {
        lists.push_back(column);
      } else if (names_rows && 2 * column->phrases > column->filled &&
                 role.kind != TableKind::links) {
        text.push_back(column);
      } else if (names_rows) {
        ignore(column,
               "nearly every row has its own value; to use their letters, list them under `text`");
      }
    }
    list("text", text);
    list("categories", categories);
    list("lists", lists);
    list("ignore", ignored, join(reasons, "; "));
  }

  void write_nodes(const TableRole& role) {
    text_ += "\n[[nodes]]\n";
    line("type", toml_string(role.key.type));
    file_lines(role, "nodes");
    line("id", spelled(*role.key.column), role.key.doubt);
    write_time(role, "from when the node exists");
    write_references(role);
    Columns rest = rest_of(role);
    const auto lists_attributes = [](auto* column) {
      return means(column->name, Meaning::attribute);
    };
    if (std::ranges::any_of(rest, lists_attributes)) return;
    write_label_and_split(role, rest);
    write_columns(rest, role);
    const auto refers_to_it = [&](const TableRole& other) {
      return std::ranges::count(other.references, role.key.type, &IdColumn::type) > 0;
    };
    if (role.references.size() != 2 || role.time != nullptr ||
        std::ranges::any_of(roles_, refers_to_it))
      return;
    comment(
        fmt::format("Each {} is a node. To predict links from {} to {} instead, make this table "
                    "[[links]] between those columns.",
                    role.key.type, role.references[0].type, role.references[1].type));
  }

  void write_label_and_split(const TableRole& role, Columns& rest) {
    const std::string& wanted = options_.label_column;
    const ProfiledColumn* label = labelled_ ? nullptr : label_column(*role.table, wanted);
    if (std::erase(rest, label) > 0) {
      labelled_ = true;
      line("label", spelled(*label),
           wanted.empty() ? "what to predict; without this line, it is an attribute" : "");
      if (options_.number_labels || (label->all_numbers() && !label->all_whole()))
        line("label_kind", toml_string("number"));
      if (options_.multi_label) line("multi_label", "true");
    }
    const ProfiledColumn* split =
        split_ ? nullptr : take_first(rest, [](const ProfiledColumn& column) {
          return means(column.name, Meaning::split) && column.values.size() <= 5;
        });
    if (split != nullptr) line("split", spelled(*split));
    split_ |= split != nullptr;
    if (!labelled_ && wanted.empty() && !rest.empty())
      comment("To predict one of its columns: label = \"COLUMN\"");
  }

  /// The weight and the direction of the links between a table's first two references.
  void write_weight_and_direction(const TableRole& role, Columns rest, bool has_relations) {
    std::erase_if(
        rest, [](const ProfiledColumn* column) { return column->says_id || column->is_time(); });
    const auto may_weigh = [&](const ProfiledColumn& column) {
      return column.all_numbers() && column.filled == role.table->rows && column.least > 0;
    };
    if (const ProfiledColumn* named = take_first(rest, [&](const ProfiledColumn& column) {
          return may_weigh(column) && means(column.name, Meaning::weight);
        })) {
      line("weight", spelled(*named));
    } else if (rest.size() == 1 && may_weigh(*rest[0]) && !is_among("price", rest[0]->words)) {
      line("weight", spelled(*rest[0]), "taken for the strength of a link");
    }
    if (role.references[0].type == role.references[1].type && !has_relations)
      line("directed", seems_directed(role) ? "true" : "false",
           "does the order of the two ends matter?");
  }

  void write_events(const TableRole& role, std::set<std::string>& types) {
    text_ += "\n[[events]]\n";
    const std::string subject = subject_of(*role.table);
    const std::string own =
        subject == "node" || types.contains(subject) ? join(role.table->words, "_") : subject;
    line("type", role.has_key() ? toml_string(role.key.type)
                                : new_name(own.empty() ? "event" : own, types));
    const auto names_nodes = [&](const IdColumn& ids) {
      return std::ranges::none_of(roles_, [&](const TableRole& other) {
        return other.kind == TableKind::events && other.key.type == ids.type;
      });
    };
    const bool has_two_ends =
        role.references.size() == 2 && std::ranges::all_of(role.references, names_nodes);
    if (has_two_ends) line("relation", new_name(role.table->title, relations_));
    file_lines(role, "events");
    if (role.has_key()) line("id", spelled(*role.key.column), role.key.doubt);
    write_time(role, has_two_ends ? "the next events are predicted" : "");
    write_references(role);
    if (has_two_ends) write_weight_and_direction(role, rest_of(role), false);
    write_columns(rest_of(role), role);
  }

  void write_links(const TableRole& role) {
    const TableProfile& table = *role.table;
    Columns rest = rest_of(role);
    text_ += "\n[[links]]\n";
    const ProfiledColumn* kinds = take_first(
        rest, [&](const ProfiledColumn& column) { return column.place == table.relation; });
    if (kinds != nullptr) {
      line("relation_column", spelled(*kinds), "a relation for each of its values");
    } else {
      line("relation", new_name(table.title, relations_));
    }
    file_lines(role, "links");
    end("source", role.references[0]);
    end("target", role.references[1]);
    const Index least =
        std::min(role.references[0].column->filled, role.references[1].column->filled);
    if (least < table.rows && !options_.drop_missing_ends)
      line("drop_missing_ends", "true",
           fmt::format("an end is missing in {} or more", counted(table.rows - least, "row")));
    write_weight_and_direction(role, rest, kinds != nullptr);
    write_time(role, "rows are events, and the next ones are predicted");
    for (const IdColumn& other : std::span(role.references).subspan(2)) {
      comment(fmt::format("{} holds ids of {} too. Another [[links]] on this file can link them.",
                          spelled(*other.column), other.type));
      rest.push_back(other.column);
    }
    write_columns(rest, role);
  }

  std::span<const TableRole> roles_;
  const ReadOptions& options_;
  bool labelled_ = false;
  bool split_ = false;
  bool untyped_ = false;  // no table or column names a type
  std::set<std::string> relations_;
  std::string text_;
};

}  // namespace

std::string schema_text(std::span<const TableRole> roles, const ReadOptions& options,
                        const Line& remarks) {
  return SchemaWriter(roles, options).write(remarks);
}

}  // namespace graphkeel
