#include <algorithm>

#include "core/text.hpp"
#include "core/tokenizer.hpp"
#include "formats/file/limits.hpp"
#include "formats/readers.hpp"
#include "formats/record_table.hpp"
#include "formats/table/numbers.hpp"
#include "formats/text/records.hpp"

namespace graphkeel {
namespace {

class PajekReader {
 public:
  PajekReader(const Bytes& text, const std::string& name, bool directed)
      : lines_(text, ' ', name, /*marks_comment=*/true),
        graph_({name, std::ssize(text)}),
        bytes_(std::ssize(text)),
        directed_(directed) {}

  GraphRecords read() && {
    while (lines_.next()) {
      if (!cell(0).starts_with('*') || lines_.cells()[0].quoted) {
        read_line();
      } else {
        start_section();
      }
    }
    if (section_ == "*vertices") settle_ids();
    return std::move(graph_);
  }

 private:
  Index width() { return std::ssize(lines_.cells()); }
  std::string_view cell(Index at) { return at < width() ? lines_.cells()[at].text : ""; }

  Index number(Index at, Index most) {
    const double value = is_digits(cell(at)) ? plain_number(cell(at)).value_or(0) : 0;
    if (value < 1 || value > static_cast<double>(most))
      lines_.refuse(
          fmt::format("{} is not a number from 1 to {}", excerpt(cell(at)), with_commas(most)));
    return static_cast<Index>(value);
  }
  Index vertex(Index at) { return number(at, std::ssize(vertices_)) - 1; }

  void start_section() {
    static const Line kKnown =
        split_list("*network, *vertices, *edges, *arcs, *edgeslist, *arcslist, *matrix");
    if (section_ == "*vertices") settle_ids();
    section_ = lower_case(cell(0));
    if (!is_among(section_, kKnown) || (section_ == "*vertices" && !vertices_.empty()))
      lines_.refuse(excerpt(cell(0)) +
                    " is not part of one Pajek network. Save the network alone, as .net");
    matrix_row_ = 0;
    relation_ = cell(1).starts_with(':') ? cell(width() - 1) : "";
    if (section_ != "*vertices") return;
    vertices_.resize(number(1, std::min(kMaxIds, max_extent(bytes_ / 4))));
    if (is_digits(cell(2))) first_mode_ = number(2, std::ssize(vertices_));
  }

  /// `label x y z shape key value ...`, of which all may be absent.
  void settle_ids() {
    Names labels;
    for (const Line& vertex : vertices_) {
      if (!vertex.empty() && !vertex[0].empty()) labels.add(vertex[0]);
    }
    const bool by_label = labels.size() == std::ssize(vertices_);
    if (!by_label && labels.size() > 0) graph_.remarks.emplace_back(kNumbersAsIds);
    static const Line kShapes =
        split_list("ellipse, box, diamond, triangle, cross, empty, house, man, woman");
    for (const Line& vertex : vertices_) {
      graph_.add_node(ids_.emplace_back(by_label ? vertex[0] : std::to_string(ids_.size() + 1)));
      std::size_t at = 1;
      while (at < vertex.size() && (looks_numeric(vertex[at]) || is_among(vertex[at], kShapes)))
        ++at;
      for (; at + 1 < vertex.size(); at += 2)
        set_unless_drawing(graph_.nodes, vertex[at], vertex[at + 1]);
    }
  }

  void set_unless_drawing(RecordTable& table, std::string_view key, std::string_view value) {
    static const Line kDrawn = split_list(
        "x_fact, y_fact, s_size, phi, r, q, ic, bc, bw, lc, la, lr, lphi, fos, font, url, w, c, p, "
        "s, a, ap, l, lp, h1, h2, a1, a2, k1, k2");
    if (is_among(key, kDrawn)) {
      graph_.had_drawing = true;
    } else {
      table.set(table.column(key), value);
    }
  }

  /// `data` is where the line's further keys start.
  void add_link(Index source, Index target, std::string_view weight, Index data) {
    const bool both_ways = directed_ && section_.starts_with("*edges") && first_mode_ == 0;
    if (!directed_ && section_.starts_with("*arcs")) graph_.directed = true;
    for (int way = 0; way < (both_ways ? 2 : 1); ++way, std::swap(source, target)) {
      graph_.add_edge(ids_[source], ids_[target]);
      if (!weight.empty()) graph_.edges.set(graph_.edges.column("weight"), weight);
      if (!relation_.empty()) graph_.edges.set(graph_.edges.column("relation"), relation_);
      for (Index at = data; at + 1 < width(); at += 2)
        set_unless_drawing(graph_.edges, cell(at), cell(at + 1));
    }
  }

  /// In a network of two modes, the rows are the first and the columns the second.
  void read_matrix_row() {
    const Index count = std::ssize(ids_);
    if (width() != count - first_mode_ || matrix_row_ >= (first_mode_ > 0 ? first_mode_ : count))
      lines_.refuse("this row does not fit the matrix");
    for (Index j = 0; j < width(); ++j) {
      if (plain_number(cell(j)) != 0) add_link(matrix_row_, first_mode_ + j, cell(j), width());
    }
    ++matrix_row_;
  }

  void read_line() {
    if (section_ == "*vertices") {
      Line& words = vertices_[vertex(0)];
      words.clear();
      for (Index at = 1; at < width(); ++at) words.emplace_back(cell(at));
    } else if (section_ == "*edges" || section_ == "*arcs") {
      const bool weighted = looks_numeric(cell(2));
      add_link(vertex(0), vertex(1), weighted ? cell(2) : "", weighted ? 3 : 2);
    } else if (section_.ends_with("list")) {
      for (Index at = 1; at < width(); ++at) add_link(vertex(0), vertex(at), "", width());
    } else if (section_ == "*matrix") {
      read_matrix_row();
    } else {
      lines_.refuse("a Pajek network starts with *Vertices");
    }
  }

  Records lines_;
  GraphRecords graph_;
  Index bytes_;
  bool directed_;
  std::string section_;
  std::string relation_;
  std::vector<Line> vertices_;  // what follows each one's number
  Line ids_;
  Index first_mode_ = 0;  // its number of vertices, if there are two
  Index matrix_row_ = 0;
};

}  // namespace

Input pajek_input(const Bytes& text, const std::string& name, LinkKind kind) {
  require_memory(20.0 * static_cast<double>(text.size()), name);
  return PajekReader(text, name, kind.directed).read().input("Pajek", kind);
}

}  // namespace graphkeel
