// Rows of cells: the one form in which every file format and every Table reaches the readers.
#pragma once

#include <cmath>
#include <functional>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/array.hpp"
#include "core/errors.hpp"
#include "core/types.hpp"
#include "graphkeel/table.hpp"

namespace graphkeel {

constexpr double kMissing = std::numeric_limits<double>::quiet_NaN();

class ColumnBlock;

/// Text, or a number.
struct Cell {
  std::string_view text;
  double number = kMissing;
  bool quoted = false;       // then `NA` is text, not a missing value
  std::int8_t decimals = 0;  // of a number that was written with some, so that 2.50 stays so

  bool empty() const { return text.empty() && std::isnan(number); }
  /// Whole numbers are spelled as integers. The result may live in `buffer`.
  std::string_view spelled(std::string& buffer) const;
};

/// Valid only while it is being visited.
struct Row {
  std::span<const Cell> cells;
  Index line = 0;
  std::string_view part = {};  // its file, if the table is a folder of them

  const Cell& operator[](Index column) const { return cells[column]; }
};

/// Something decided about an input.
struct Finding {
  enum class Level {
    fact,    // shown by `inspect`
    remark,  // also said while reading
    warning  // also an error under `strict`
  };
  Level level;
  std::string text;
};

using Line = std::vector<std::string>;

bool is_among(std::string_view word, std::span<const std::string> list);

/// The cell that each line has in `column`.
Array<std::string_view> cells_in(std::span<const Line> lines, Index column);

/// What a format says about a column, which delimited text cannot.
enum class Declared : std::uint8_t {
  nothing,
  text,
  category,
  tokens,   // categories with blanks between them
  drawing,  // where and how a program drew the node
  spread    // vectors or the parts of a key, which further columns stand for
};

using RowVisitor = std::function<void(const Row&)>;
using IntegerVisitor = std::function<void(std::span<const Index>)>;
using TextVisitor = std::function<void(std::span<const std::string_view>)>;

/// The keys that a database declares for a table. A key of several columns is "a,b".
struct DeclaredKeys {
  struct Foreign {
    std::string columns;
    std::string table;
    std::string to;  ///< the columns of that table; empty for its primary key
  };
  std::string primary;
  std::vector<Foreign> foreign;
};

struct RowSource {
  std::string name;
  std::string unit = "line";  // what Row::line counts
  Line header;                // empty, or a name for each column
  Index width = 0;
  Index expected_rows = 0;   // a guess, for reserving memory
  std::vector<Line> sample;  // the first rows
  char separator = 0;        // 0 unless it is delimited text
  bool header_in_doubt = false;
  std::vector<Finding> findings;
  /// Visits every row, each with `width` cells. May be called again.
  std::function<void(const RowVisitor&)> scan;
  /// Quicker ways, if they are set. Each visits a whole column in blocks, or returns false at once
  /// unless all its cells are stored so and none is empty. An empty visitor only asks.
  std::function<bool(Index column, const IntegerVisitor&)> scan_integers;
  std::function<bool(Index column, const TextVisitor&)> scan_texts;
  std::shared_ptr<const std::vector<ColumnBlock>> blocks;  // if those are all that the scans read
  std::vector<Declared> declared;                          // may end before the last column
  std::vector<std::pair<std::string, Index>> joined;       // the columns that join others, by name
  DeclaredKeys keys;
  // What else the format says.
  bool row_per_node = false;      // so it is no long table
  bool several_labels = false;    // a node may well have several rows of labels
  bool unnamed_ends = false;      // the header is the reader's own
  std::optional<Index> relation;  // the column of the links' relations

  Line first_rows;  // as their reader understood them

  Declared type_of(Index column) const {
    return column < std::ssize(declared) ? declared[column] : Declared::nothing;
  }

  /// Its cell in the header, or "" if there is no header.
  std::string title(Index column) const { return header.empty() ? "" : header[column]; }
  /// "'age'", or "3" for the third column if it has no name.
  std::string column_name(Index column) const;
  /// The columns that have a name or, in the sample, a value.
  Array<Index> filled_columns() const;

  void record(std::string text) { findings.push_back({Finding::Level::fact, std::move(text)}); }
  void remark(std::string text) { findings.push_back({Finding::Level::remark, std::move(text)}); }
  void warn(std::string text) { findings.push_back({Finding::Level::warning, std::move(text)}); }

  template <class... Args>
  [[noreturn]] void fail_at(const Row& row, fmt::format_string<Args...> message,
                            Args&&... args) const {
    fail("{}, {} {}: {}", row.part.empty() ? name : row.part, unit, row.line,
         fmt::format(message, std::forward<Args>(args)...));
  }

  /// Returns work(), and puts the row's place before the message of an InputError from it.
  template <class Work>
  auto citing(const Row& row, const Work& work) const {
    try {
      return work();
    } catch (const InputError& error) {
      fail_at(row, "{}", error.what());
    }
  }
};

constexpr Index kShownRows = 3;
constexpr Index kSampleRows = 200;
constexpr Index kSampleCells = 200'000;

RowSource table_rows(std::shared_ptr<const Table> table, std::string name);
RowSource table_rows(Table table, std::string name);

/// Declares the column Declared::spread, so that it is not read as values. kNone is ignored.
void mark_as_key(RowSource& table, Index column);

/// Fills the sample by scanning no more rows than it needs.
void take_sample(RowSource& table);

/// Gives the table other rows, of its present width.
void replace_scan(RowSource& table, std::function<void(const RowVisitor&)> scan);

/// Rows that `scan` makes from those of `from`, whose name and findings they keep.
RowSource derived_table(const RowSource& from, Line header,
                        std::function<void(const RowVisitor&)> scan);

/// The column names, with a column of Vectors spread out. Throws unless all have one length.
Line table_header(const Table& table);

/// In quotes, on one line and cut to a length that suits a message.
std::string excerpt(std::string_view text);
std::string excerpt(const Cell& cell);

/// The first few as excerpts: "'a', 'b', 'c', ...".
std::string excerpts(std::span<const std::string> texts, std::size_t most = 3);

}  // namespace graphkeel
