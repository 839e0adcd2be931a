#include "core/text.hpp"
#include "core/tokenizer.hpp"
#include "formats/readers.hpp"
#include "formats/table/numbers.hpp"
#include "formats/text/records.hpp"

namespace graphkeel {
namespace {

/// The lines after the banner and the comments, each a fixed count of numbers.
class NumberLines : Records {
 public:
  NumberLines(const Bytes& text, const std::string& name)
      : Records(text, ' ', name, /*marks_comment=*/true) {}

  bool next(Index count) {
    if (!Records::next()) return false;
    if (std::ssize(cells()) != count) refuse("this line needs " + counted(count, "number"));
    return true;
  }

  double number(Index at) {
    const std::optional<double> value = plain_number(cells()[at].text);
    if (!value) refuse(excerpt(cells()[at]) + " is not a finite number");
    return *value;
  }

  Index whole(Index at) {
    const std::string_view text = cells()[at].text;
    if (!is_digits(text) || text.size() > 15) refuse(excerpt(text) + " is not a size or position");
    return static_cast<Index>(number(at));
  }
};

}  // namespace

SparseMatrix parse_matrix_market(const Bytes& text, const std::string& name) {
  const std::size_t start = text.find('%');
  const std::string banner =
      lower_case(text.substr(start, text.find_first_of("\r\n", start) - start));
  const auto says = [&](std::string_view word) { return banner.find(word) != std::string::npos; };
  if (says("complex") || says("skew") || says("hermitian") || says("coordinate") == says("array")) {
    fail(
        "{} starts with {}. Only real, integer and pattern matrices, general or symmetric, are "
        "read.",
        name, excerpt(banner));
  }
  const bool dense = says("array");
  const bool pattern = says("pattern");

  NumberLines lines(text, name);
  if (!lines.next(dense ? 2 : 3)) fail("{} ends before the line that gives its size.", name);
  SparseMatrix matrix{
      .rows = lines.whole(0), .cols = lines.whole(1), .mirrored = says("symmetric"), .first_id = 1};
  bool complete = false;
  if (dense) {
    Index row = 0;
    Index column = 0;
    while (lines.next(1)) {
      matrix.add(row, column, lines.number(0));
      if (++row < matrix.rows) continue;
      ++column;
      row = matrix.mirrored ? column : 0;
    }
    complete = column == matrix.cols;
  } else {
    const Index declared = lines.whole(2);
    while (lines.next(pattern ? 2 : 3)) {
      matrix.add(lines.whole(0) - 1, lines.whole(1) - 1, pattern ? 1 : lines.number(2));
    }
    complete = std::ssize(matrix.values) == declared;
  }
  if (!complete) {
    fail("{} has {} entries, which is not what its size line says. It may be cut short.", name,
         with_commas(std::ssize(matrix.values)));
  }
  return matrix;
}

}  // namespace graphkeel
