// The typed columns that text is parsed into, once.
#pragma once

#include <exception>
#include <memory>

#include "core/tensors.hpp"
#include "formats/table/row_source.hpp"

namespace graphkeel {

/// Some consecutive rows of a table, column by column, in eight bytes a cell. A plain number of up
/// to 15 digits is held as one, with its count of decimals, so every cell can be spelled as it was.
class ColumnBlock {
 public:
  /// Text that lies in `source`, which `owner` keeps alive, is not copied.
  ColumnBlock(Index width, Index capacity, std::shared_ptr<const void> owner = {},
              std::string_view source = {});

  /// A finished block, as another rank of the same program sent it.
  explicit ColumnBlock(const Tensors& sent);
  Tensors tensors() const;

  Index rows() const { return rows_; }
  bool is_full() const { return rows_ == capacity_; }

  /// `cells` are text, one for each column. Those in quotes stay text.
  void add(std::span<const Cell> cells, Index line);
  /// Adds to every row's line, and lets go of the source if no cell lies in it.
  void finish(Index lines_before);

  void scan(const RowVisitor& visit) const;
  /// Whether all are whole numbers from 0 up.
  bool holds_integers(Index column) const;
  std::span<const Index> integers(Index column) const;
  /// Whether none is empty, or could be a comment or stand for a missing value.
  bool holds_ids(Index column) const { return odd_[column] == 0; }
  void scan_texts(Index column, const TextVisitor& visit) const;

 private:
  using Word = std::uint64_t;

  Word* words(Index column) const { return static_cast<Word*>(words_.get()) + column * capacity_; }
  Word text_word(const Cell& cell, Index column);
  Cell cell_of(Word word) const;

  Index width_;
  Index capacity_;
  Index rows_ = 0;
  std::shared_ptr<void> words_;           // width x capacity
  Array<Word> bits_;                      // the union of each column's words
  Array<std::uint8_t> odd_;               // a column each
  Array<std::pair<Index, Index>> skips_;  // (row, line - row), wherever that changes
  std::shared_ptr<const void> owner_;
  std::string_view source_;
  std::size_t used_source_ = 0;  // no cell lies beyond so many of its bytes
  Bytes copied_;
};

/// Makes these the rows of the table. Its scans end in `error`, if there is one.
void set_blocks(RowSource& table, std::vector<ColumnBlock> blocks,
                const std::exception_ptr& error = {});

}  // namespace graphkeel
