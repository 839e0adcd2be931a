#include "formats/table/column_names.hpp"

#include <algorithm>
#include <cctype>
#include <map>

#include "core/text.hpp"
#include "core/tokenizer.hpp"
#include "formats/table/name_words.hpp"
#include "formats/table/numbers.hpp"

namespace graphkeel {
namespace {

/// The usual names first.
const std::map<Meaning, Line>& names_by_meaning() {
  static const std::map<Meaning, Line> names = {
      {Meaning::source, split_list("source, sourceid, sourcenode, sourcenodeid, startid, src, "
                                   "srcid, from, fromid, fromnode, fromnodeid, startnode, node1, "
                                   "id1, nodea, vertex1, head")},
      {Meaning::target, split_list("target, targetid, targetnode, targetnodeid, endid, dst, dstid, "
                                   "dest, destination, to, toid, tonode, tonodeid, endnode, node2, "
                                   "id2, nodeb, vertex2, tail")},
      {Meaning::weight,
       split_list("weight, weights, edgeweight, linkweight, strength, count, value, rating, w")},
      {Meaning::node, split_list("node, nodeid, id, nodes, vertex, vertexid")},
      {Meaning::attribute,
       split_list("attribute, feature, attributeid, featureid, attr, variable")},
      {Meaning::value, split_list("value, values, count, weight")},
      {Meaning::label, split_list("label, labels, class, classlabel, category, target")},
      {Meaning::split, split_list("split, set, subset, partition")},
      {Meaning::relation, split_list("relation, relationtype, relationship, rel, reltype, "
                                     "predicate, edgetype, linktype, etype, interaction")},
      {Meaning::other, split_list("name, user, userid, item, itemid, type, time, timestamp, date, "
                                  "year, score, group, index, candidate")}};
  return names;
}

/// "Node ID" -> "nodeid", "weight:float" -> "weight", "person:START_ID(People)" -> "startid".
std::string bare_name(std::string_view name) {
  std::string bare = lower_case(name.substr(0, name.find_first_of("([")));
  if (bare == "_start" || bare == "_end") bare += "id";
  if (const std::size_t colon = bare.rfind(':'); colon != std::string::npos) {
    const std::string type = bare.substr(colon + 1);
    const bool is_role = type == "id" || type == "start_id" || type == "end_id" || colon == 0;
    bare = is_role ? type : bare.substr(0, colon);
  }
  std::erase_if(bare, [](unsigned char c) { return c < 0x80 && std::isalnum(c) == 0; });
  return bare;
}

}  // namespace

bool means(std::string_view name, Meaning meaning) {
  return is_among(bare_name(name), names_by_meaning().at(meaning));
}

bool is_column_word(std::string_view name) {
  const std::string bare = bare_name(name);
  const auto has_it = [&](const auto& entry) { return is_among(bare, entry.second); };
  return bare.size() > 1 && std::ranges::any_of(names_by_meaning(), has_it);
}

bool names_a_time(std::string_view name) {
  name = without_declared_type(name);
  static const Line whole = split_list(
      "time, times, date, datetime, ts, year, month, day, when, created, unixtime, asof");
  static const Line endings = split_list("timestamp, _time, _date, _year, _at, _ts");
  const std::string lower = lower_case(name);
  const auto ends_it = [&](const std::string& ending) { return lower.ends_with(ending); };
  return is_among(bare_name(name), whole) || std::ranges::any_of(endings, ends_it) ||
         name.ends_with("Time") || name.ends_with("Date") || name.ends_with("At");
}

std::optional<Index> column_meaning(const RowSource& table, std::span<const Index> columns,
                                    Meaning meaning) {
  if (table.header.empty()) return {};
  const Line& names = names_by_meaning().at(meaning);
  std::optional<Index> best;
  auto best_name = names.end();
  for (Index column : columns) {
    const auto name = std::find(names.begin(), best_name, bare_name(table.header[column]));
    if (name != best_name) best = column;
    best_name = name;
  }
  return best;
}

std::optional<Index> column_called(const RowSource& table, const std::string& wanted) {
  if (wanted.empty()) return {};
  for (const auto& [name, column] : table.joined) {
    if (name == wanted) return column;
  }
  auto found = std::ranges::find(table.header, wanted);
  if (found == table.header.end()) {
    found = std::ranges::find(table.header, lower_case(wanted), lower_case);
  }
  if (found == table.header.end()) {
    found = std::ranges::find(table.header, lower_case(wanted), [](const std::string& name) {
      return lower_case(without_declared_type(name));
    });
  }
  if (found != table.header.end()) return found - table.header.begin();
  const double position = is_digits(wanted) ? plain_number(wanted).value_or(0) : 0;
  if (position < 1 || position > static_cast<double>(table.width)) return {};
  return static_cast<Index>(position) - 1;
}

Index require_column(const RowSource& table, const std::string& wanted, std::string_view flag) {
  if (const auto column = column_called(table, wanted)) return *column;
  fail("{} has no column {}, which --{} names. Its columns are {}.", table.name, excerpt(wanted),
       flag,
       table.header.empty() ? fmt::format("1 to {}", table.width) : excerpts(table.header, 12));
}

std::string column_option(const RowSource& table, Index column) {
  const auto is_plain = [](unsigned char letter) {
    return letter >= 0x80 || std::isalnum(letter) != 0 ||
           std::string_view("_-.:").find(static_cast<char>(letter)) != std::string_view::npos;
  };
  const std::string title = table.title(column);
  const bool named = column_called(table, title) == column && std::ranges::all_of(title, is_plain);
  return named ? title : std::to_string(column + 1);
}

bool counts_rows(std::span<const Line> lines, Index column) {
  if (lines.empty()) return false;
  Index next = lines[0][column] == "0" ? 0 : 1;
  return std::ranges::all_of(
      lines, [&](const Line& line) { return line[column] == std::to_string(next++); });
}

bool is_index_column(const RowSource& table, Index column) {
  if (table.header.empty()) return false;
  const std::string bare = bare_name(table.header[column]);
  return bare.empty() || bare == "unnamed" || bare == "index";
}

bool holds_numbers(std::span<const Line> lines, Index column) {
  Array<std::string_view> cells = cells_in(lines, column);
  std::erase_if(cells, is_missing_mark);
  return !cells.empty() && std::ranges::all_of(cells, looks_numeric);
}

}  // namespace graphkeel
