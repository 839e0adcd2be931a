#include <algorithm>
#include <set>

#include "formats/table/column_names.hpp"
#include "formats/table/numbers.hpp"
#include "formats/text/delimited.hpp"
#include "formats/text/records.hpp"

namespace graphkeel {
namespace {

/// "adjacency-list" or "sif" if the lines have many lengths and name each other, else "".
std::string format_shown(const DialectSample& dialect) {
  std::set<std::size_t> lengths;
  std::set<std::string> heads, seconds, others;
  std::size_t count = 0;
  for (Line line : dialect.lines) {
    while (line.back().empty()) line.pop_back();
    if (starts_with_mark(line[0])) continue;
    if (has_usual_names(line, Role::links) || is_among("", line)) return "";
    ++count;
    lengths.insert(line.size());
    heads.insert(line[0].substr(0, line[0].size() - (line[0].ends_with(':') ? 1 : 0)));
    for (std::size_t j = 1; j < line.size(); ++j) (j == 1 ? seconds : others).insert(line[j]);
  }
  const auto shared = [](const std::set<std::string>& some, const std::set<std::string>& all) {
    return std::ranges::count_if(some, [&](const std::string& id) { return all.contains(id); });
  };
  if (lengths.size() < 2 || shared(others, heads) + shared(others, seconds) == 0) return "";
  const bool relations = !lengths.contains(2) && 2 * seconds.size() <= count &&
                         shared(seconds, heads) + shared(seconds, others) == 0 &&
                         std::ranges::none_of(seconds, looks_numeric);
  if (relations && lengths.size() > 2) return "sif";
  return lengths.size() > 2 && heads.size() == count ? "adjacency-list" : "";
}

/// The lines of a text, each without its empty cells.
struct ListLines {
  SharedText text;
  std::string name;
  char separator;
  Index first_line;

  void operator()(const RowVisitor& visit) const {
    Records records(*text, separator, name, /*marks_comment=*/true);
    while (records.next()) {
      if (records.line() < first_line) continue;
      std::vector<Cell>& cells = records.cells();
      // As in "a: b c" and "a : b c".
      if (!cells[0].quoted && cells[0].text.ends_with(':')) cells[0].text.remove_suffix(1);
      std::erase_if(cells, [](const Cell& cell) { return cell.empty() || cell.text == ":"; });
      if (!cells.empty()) visit({cells, records.line()});
    }
  }
};

/// Lone nodes can outnumber the lines that show a separator.
char separator_of_lists(const Bytes& text, const DialectSample& dialect) {
  if (dialect.separator != ' ' && dialect.width > 1) return dialect.separator;
  for (const char separator : {'\t', ';', ','}) {
    if (sample_dialect(text, separator, "").split_share >= dialect.split_share / 2 + 1e-9)
      return separator;
  }
  return ' ';
}

}  // namespace

std::optional<Input> neighbour_lists(const SharedText& text, const std::string& name,
                                     const DialectSample& dialect, const Expected& expected) {
  const bool told = expected.link_format != "auto";
  const std::string format = told ? expected.link_format : format_shown(dialect);
  const bool sif = format == "sif";
  if (!sif && format != "adjacency-list") return {};
  if (dialect.lines.empty()) fail("{} is empty.", name);

  const Line& top = dialect.lines[0];
  const bool has_header = expected.header.value_or(
      has_usual_names(top, Role::links) || (top.size() > 1 && means(top[0], Meaning::node)));
  const ListLines lines{text, name, separator_of_lists(*text, dialect),
                        dialect.numbers[0] + (has_header ? 1 : 0)};
  RowSource file{.name = name, .separator = lines.separator};
  const std::string title = sif ? "SIF: a node, an interaction and its targets on each line"
                                : "an adjacency list: a node and its neighbours on each line";
  if (told) {
    file.record(title);
  } else {
    file.remark(title + " (--link-format table reads it otherwise)");
  }
  const auto links = [file, lines, sif](const RowVisitor& visit) {
    lines([&](const Row& row) {
      if (sif && row.cells.size() == 2)
        file.fail_at(row, "{} has an interaction and no target.", excerpt(row[0]));
      for (Index j = sif ? 2 : 1; j < std::ssize(row.cells); ++j) {
        const Cell cells[] = {row[0], row[j], row[1]};
        visit({std::span(cells).first(sif ? 3 : 2), row.line});
      }
    });
  };
  const auto heads = [lines](const RowVisitor& visit) {
    lines([&](const Row& row) {
      if (row.cells.size() == 1) visit(row);
    });
  };
  Input input{derived_table(
      file, sif ? Line{"source", "target", "interaction"} : Line{"source", "target"}, links)};
  input.table.unnamed_ends = true;
  RowSource lone = derived_table({.name = name}, {"node"}, heads);
  if (!lone.sample.empty()) input.nodes = std::move(lone);
  return input;
}

}  // namespace graphkeel
