#include "ingest/graph/links/link_checks.hpp"

#include <algorithm>
#include <cmath>

#include "core/text.hpp"
#include "formats/table/column_names.hpp"
#include "formats/table/name_words.hpp"
#include "formats/table/numbers.hpp"

namespace graphkeel {
namespace {

/// The rows that each node is the source of, and the target of.
std::array<Array<Id>, 2> end_counts(const LinkRows& rows, Id nodes) {
  std::array counts = {Array<Id>(nodes), Array<Id>(nodes)};
  for (const auto [source, target] : rows.ends) {
    ++counts[0][source];
    ++counts[1][target];
  }
  return counts;
}

/// Two spaces of ids put a number beside itself by chance. Within one, that is rare or else usual.
double loops_by_chance(const std::array<Array<Id>, 2>& counts, Index rows) {
  double loops = 0;
  for (std::size_t node = 0; node < counts[0].size(); ++node)
    loops += static_cast<double>(counts[0][node]) * counts[1][node] / static_cast<double>(rows);
  return loops;
}

/// Whether a side's ids are whole numbers that start near 1.
bool counts_from_one(std::span<const Id> rows_of_node, const Names& nodes) {
  double least = INFINITY;
  double most = 0;
  for (Id node = 0; node < nodes.size(); ++node) {
    if (rows_of_node[node] == 0) continue;
    if (!is_digits(nodes[node])) return false;
    least = std::min(least, plain_number(nodes[node]).value_or(0));
    most = std::max(most, plain_number(nodes[node]).value_or(0));
  }
  return least <= std::max(1.0, most / 20);
}

/// Nothing names the columns, so only the numbers can show two kinds of node. Each kind then fills
/// a range of its own, a number meets itself as often as chance has it, and either may be the
/// larger. Empty if they do not show that.
std::string doubt_about_sides(const LinkRows& rows, const Names& nodes) {
  const auto loops = static_cast<double>(
      std::ranges::count_if(rows.ends, [](Pair ends) { return ends.first == ends.second; }));
  if (loops == 0) return "";
  const auto counts = end_counts(rows, nodes.size());
  const double by_chance = loops_by_chance(counts, std::ssize(rows.ends));
  if (std::abs(loops - by_chance) > 3 * std::sqrt(by_chance) + by_chance / 4) return "";
  std::array<double, 2> most = {};
  for (const int side : {0, 1}) {
    if (!counts_from_one(counts[side], nodes)) return "";
    double used = 0;
    for (Id node = 0; node < nodes.size(); ++node) {
      if (counts[side][node] > 0)
        most[side] = std::max(most[side], plain_number(nodes[node]).value_or(0));
      used += counts[side][node] > 0 ? 1 : 0;
    }
    if (used < 0.8 * most[side] || used < 5) return "";
  }
  const auto descends = [&](Pair ends) {
    return plain_number(nodes[ends.first]) > plain_number(nodes[ends.second]);
  };
  const auto ascends = [&](Pair ends) { return descends(reversed(ends)); };
  if (std::ranges::min(most) > 0.8 * std::ranges::max(most) ||
      std::ranges::none_of(rows.ends, descends) || std::ranges::none_of(rows.ends, ascends))
    return "";
  return fmt::format(
      "the sources count up to {} and the targets up to {}, as two kinds of node would, such as "
      "users and items",
      most[0], most[1]);
}

void split_into_sides(LinkRows& rows, ReadContext& reader) {
  const Names joint = reader.nodes.names();
  reader.nodes = {};
  reader.options.use_side_prefixes();
  Array<Id> numbers[] = {Array<Id>(joint.size(), kNone), Array<Id>(joint.size(), kNone)};
  const auto on_side = [&](int side, Id node) {
    Id& number = numbers[side][node];
    if (number == kNone)
      number = reader.nodes.add(std::string(kSidePrefixes[side]).append(joint[node]));
    return number;
  };
  for (Pair& ends : rows.ends) ends = {on_side(0, ends.first), on_side(1, ends.second)};
}

}  // namespace

void doubt_first_link(RowSource& table, const LinkRows& rows, const Names& nodes) {
  if (!table.header_in_doubt || rows.ends.size() < 3) return;
  const Pair first = rows.ends[0];
  const auto touches = [&](Pair ends) {
    return ends.first == first.first || ends.first == first.second || ends.second == first.first ||
           ends.second == first.second;
  };
  if (std::none_of(rows.ends.begin() + 1, rows.ends.end(), touches)) {
    table.warn(fmt::format(
        "took the first row for a link, though {} and {} are in no other. Settle it with --header "
        "or --no-header",
        excerpt(nodes[first.first]), excerpt(nodes[first.second])));
  }
}

void doubt_missing_ends(RowSource& table, const LinkColumns& columns, const LinkRows& rows,
                        const Names& nodes) {
  for (const std::string_view mark : kNoNodeMarks) {
    const Id node =
        std::max({nodes.find(mark), nodes.find(fmt::format("{}{}", kSidePrefixes[0], mark)),
                  nodes.find(fmt::format("{}{}", kSidePrefixes[1], mark))});
    if (node == kNone) continue;
    Index count = 0;
    table.scan([&](const Row& row) {
      const auto is_it = [&](const Cell& cell) { return cell.text == mark && !cell.quoted; };
      count += is_it(row[columns.source]) || is_it(row[columns.target]) ? 1 : 0;
    });
    if (count == 0) continue;
    const auto counts = end_counts(rows, nodes.size());
    const bool like_any_node = counts[0][node] == 1 && counts[1][node] == 1;
    const std::string text = fmt::format(
        "took {} for a node, in {}. If it stands for none, --drop-missing-ends drops them; in "
        "double quotes it is a name",
        excerpt(mark), counted(count, "row"));
    like_any_node ? table.remark(text) : table.warn(text);
  }
}

void doubt_unused_flags(RowSource& table, const LinkColumns& columns) {
  const auto is_flag = [](std::string_view cell) { return flag_value(cell).has_value(); };
  Array<Index> flags = table.filled_columns();
  std::erase_if(flags, [&](Index column) {
    const bool is_key = !table.header.empty() && is_among(table.header[column], Line{"", "key"});
    return columns.uses(column) || is_key || table.type_of(column) == Declared::spread ||
           !std::ranges::all_of(cells_in(table.sample, column), is_flag);
  });
  if (flags.empty()) return;
  // The links may all come first.
  Array<std::array<Index, 3>> counts(flags.size());  // of 0, of 1 and of other values
  std::string buffer;
  table.scan([&](const Row& row) {
    for (std::size_t k = 0; k < flags.size(); ++k) {
      const std::optional<bool> flag = flag_value(row[flags[k]].spelled(buffer));
      ++counts[k][flag ? (*flag ? 1 : 0) : 2];
    }
  });
  for (std::size_t k = 0; k < flags.size(); ++k) {
    if (counts[k][0] == 0 || counts[k][1] == 0 || counts[k][2] > 0) continue;
    table.warn(
        fmt::format("column {0} holds only 0 and 1 and is not used, so the {1} with 0 are links "
                    "too. If they are not, give "
                    "--columns {2},{3},{4}; if they are, --columns {2},{3}{5}",
                    table.column_name(flags[k]), counted(counts[k][0], "row"),
                    column_option(table, columns.source), column_option(table, columns.target),
                    column_option(table, flags[k]),
                    columns.weight ? "," + column_option(table, *columns.weight) : ""));
    return;
  }
}

std::string_view declared_id_space(std::string_view name) {
  const std::size_t open = name.find("ID(");
  if (open == std::string_view::npos || name.find(':') > open || !name.ends_with(')')) return "";
  return name.substr(open + 3, name.size() - open - 4);
}

void settle_id_spaces(RowSource& table, const LinkColumns& columns, LinkRows& rows,
                      ReadContext& reader) {
  if (table.header.empty() || table.unnamed_ends) {
    const std::string doubt = doubt_about_sides(rows, reader.nodes.names());
    if (doubt.empty()) return;
    if (reader.options.in_schema)
      return table.warn(doubt + ". Give `source` and `target` their types, or both the same");
    fail("{}: {}. If they are, give --prefix-sides; if a number is one node, --same-ids.",
         table.name, doubt);
  }
  if (reader.options.in_schema) return;
  const std::string& source = table.header[columns.source];
  const std::string& target = table.header[columns.target];
  const bool declared = declared_id_space(source) != declared_id_space(target);
  if (!declared && name_one_kind(source, target)) return;

  const Names& nodes = reader.nodes.names();
  const auto counts = end_counts(rows, nodes.size());
  const double by_chance = loops_by_chance(counts, std::ssize(rows.ends));
  if (by_chance == 0) return;
  const std::string both = fmt::format("columns {} and {}", excerpt(source), excerpt(target));
  constexpr std::string_view kResult = "as two kinds of node, 'source:1' and 'target:1'";
  if (declared) {
    table.remark(fmt::format("{} declare two spaces of ids, so they are read {}", both, kResult));
    return split_into_sides(rows, reader);
  }
  if (!counts_from_one(counts[0], nodes) || !counts_from_one(counts[1], nodes)) return;
  const auto loops = static_cast<double>(
      std::ranges::count_if(rows.ends, [](Pair ends) { return ends.first == ends.second; }));
  const bool as_by_chance = loops <= 4 * by_chance + 5 && (4 * loops >= by_chance || by_chance < 5);
  const bool items = names_an_item(source) != names_an_item(target);
  if (as_by_chance && (items || (loops > 0 && says_id(source) && says_id(target)))) {
    table.warn(fmt::format(
        "{} both count from 1, and are read {}. Settle it with --prefix-sides or --same-ids", both,
        kResult));
    return split_into_sides(rows, reader);
  }
  table.warn(
      fmt::format("{} both count from 1, and the same number in both is read as one node. Settle "
                  "it with --prefix-sides or --same-ids",
                  both));
}

}  // namespace graphkeel
