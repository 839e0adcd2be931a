// RDF as N-Triples or N-Quads: a subject, a predicate and an object on each line.
#include "core/text.hpp"
#include "formats/readers.hpp"
#include "formats/table/column_block.hpp"

namespace graphkeel {
namespace {

/// Takes an IRI in its angle brackets or a blank node off the line. Empty if neither is next.
std::string_view take_term(std::string_view& line) {
  line.remove_prefix(std::min(line.find_first_not_of(" \t"), line.size()));
  std::size_t length = line.starts_with('<') ? line.find('>') + 1 : 0;
  if (line.starts_with("_:")) {
    length = std::min(line.find_first_of(" \t<"), line.size());
    if (line[length - 1] == '.') --length;
  }
  return std::exchange(line, line.substr(length)).substr(0, length);
}

}  // namespace

Input n_triples_input(const SharedText& text, const std::string& name) {
  RowSource table{.name = name, .header = {"subject", "predicate", "object"}, .width = 3};
  table.relation = 1;
  std::vector<ColumnBlock> blocks;
  Index literals = 0;
  std::string_view rest = *text;
  if (rest.starts_with("\xEF\xBB\xBF")) rest.remove_prefix(3);
  for (Index number = 1; !rest.empty(); ++number) {
    const std::size_t end = std::min(rest.find_first_of("\r\n"), rest.size());
    std::string_view line = rest.substr(0, end);
    rest.remove_prefix(std::min(rest.size(), end + (rest.substr(end, 2) == "\r\n" ? 2 : 1)));
    const Cell cells[] = {{take_term(line)}, {take_term(line)}, {take_term(line)}};
    if (cells[0].empty() && (line.empty() || line[0] == '#')) continue;
    if (cells[1].empty() || (cells[2].empty() && !line.starts_with('"'))) {
      table.fail_at({{}, number},
                    "N-Triples has a subject, a predicate and an object on each line. "
                    "Convert Turtle to it first.");
    }
    literals += cells[2].empty() ? 1 : 0;
    if (cells[2].empty()) continue;
    if (blocks.empty() || blocks.back().is_full())
      blocks.emplace_back(3, 1 << 14, text,
                          std::string_view(cells[0].text.data(), text->data() + text->size()));
    blocks.back().add(cells, number);
  }
  set_blocks(table, std::move(blocks));
  table.record("N-Triples");
  if (literals > 0)
    table.remark(fmt::format("left out {} whose object is a literal, and so no node",
                             counted(literals, "triple")));
  return {std::move(table)};
}

}  // namespace graphkeel
