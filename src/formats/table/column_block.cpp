#include "formats/table/column_block.hpp"

#include <algorithm>
#include <array>

#include "core/matrix.hpp"
#include "formats/table/numbers.hpp"

namespace graphkeel {
namespace {

// A number's word is its digits, then from bit 57 its decimals, then its sign. So a whole number
// from 0 up is its own word. A text's word is its offset, then from bit 32 its length.
constexpr int kDecimalsShift = 57;
constexpr std::uint64_t kNegativeBit = std::uint64_t{1} << 62;
constexpr std::uint64_t kTextBit = std::uint64_t{1} << 63;
constexpr std::uint64_t kQuotedBit = std::uint64_t{1} << 62;
constexpr std::uint64_t kCopiedBit = std::uint64_t{1} << 61;
constexpr std::size_t kMaxTextBytes = (std::size_t{1} << 29) - 1;

/// So many digits are exact in a double, and their quotient by a power of ten is rounded once.
constexpr int kMaxDigits = 15;
constexpr std::array<double, kMaxDigits> kPowersOfTen = {1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6, 1e7,
                                                         1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14};

/// kTextBit unless it is written as -12.50 is, with no sign or zero to spare.
std::uint64_t number_word(std::string_view text) {
  const char* at = text.data();
  const char* end = at + text.size();
  const bool negative = at != end && *at == '-';
  const char* first = at += negative ? 1 : 0;
  std::uint64_t digits = 0;
  const auto take_digits = [&] {
    const char* from = at;
    for (; at != end && static_cast<unsigned>(*at - '0') < 10; ++at)
      digits = 10 * digits + *at - '0';
    return at - from;
  };
  const Index whole = take_digits();
  if (whole == 0 || (whole > 1 && *first == '0')) return kTextBit;
  Index decimals = 0;
  if (at + 1 < end && *at == '.') {
    ++at;
    decimals = take_digits();
  }
  if (at != end || whole + decimals > kMaxDigits || (negative && digits == 0)) return kTextBit;
  return digits | static_cast<std::uint64_t>(decimals) << kDecimalsShift |
         (negative ? kNegativeBit : 0);
}

}  // namespace

ColumnBlock::ColumnBlock(Index width, Index capacity, std::shared_ptr<const void> owner,
                         std::string_view source)
    : width_(width),
      capacity_(capacity),
      words_(allocate_host(width * capacity * Index{sizeof(Word)})),
      bits_(width),
      odd_(width),
      owner_(std::move(owner)),
      source_(source.substr(0, UINT32_MAX)) {}

ColumnBlock::ColumnBlock(const Tensors& sent)
    : width_(std::ssize(sent.span<Index>("bits"))),
      capacity_(std::ssize(sent.span<Index>("words")) / width_),
      rows_(sent.span<Index>("rows", 1)[0]),
      words_(std::const_pointer_cast<void>(sent.shared<Index>("words").storage())),
      odd_(sent.vector<std::uint8_t>("odd")),
      owner_(sent.shared<std::uint8_t>("source").storage()),
      source_(static_cast<const char*>(owner_.get()), sent.span<std::uint8_t>("source").size()),
      used_source_(source_.size()),
      copied_(sent.text("copied")) {
  for (const Index bits : sent.span<Index>("bits")) bits_.push_back(bits);
  const auto skips = sent.span<Index>("skips");
  for (std::size_t k = 0; k < skips.size(); k += 2) skips_.emplace_back(skips[k], skips[k + 1]);
}

Tensors ColumnBlock::tensors() const {
  Tensors sent;
  sent.set("words", Tensor{ElementType::i64, {width_ * capacity_}, words_});
  sent.set("rows", Array{rows_});
  sent.set("bits", Array<Index>(bits_.begin(), bits_.end()));
  sent.set("odd", odd_);
  sent.set_text("source", source_.substr(0, used_source_));
  sent.set_text("copied", copied_);
  Array<Index> skips;
  for (const auto& [row, skipped] : skips_) skips.insert(skips.end(), {row, skipped});
  sent.set("skips", std::move(skips));
  return sent;
}

ColumnBlock::Word ColumnBlock::text_word(const Cell& cell, Index column) {
  const std::string_view text = cell.text;
  const bool marked = text.empty() || (!cell.quoted && (text[0] == '#' || text[0] == '%'));
  if (marked || (text.size() <= 4 && !cell.quoted && std::ranges::count(kNoNodeMarks, text) > 0))
    odd_[column] = 1;
  const Word word = kTextBit | (cell.quoted ? kQuotedBit : 0) | Word{text.size()} << 32;
  const Word offset = reinterpret_cast<std::uintptr_t>(text.data()) -
                      reinterpret_cast<std::uintptr_t>(source_.data());
  if (!text.empty() && offset < source_.size()) {
    used_source_ = std::max(used_source_, offset + text.size());
    return word | offset;
  }
  if (text.size() > kMaxTextBytes || copied_.size() > UINT32_MAX)
    fail("A few rows hold more text than the limit of 4 GB.");
  copied_ += text;
  return word | kCopiedBit | (copied_.size() - text.size());
}

void ColumnBlock::add(std::span<const Cell> cells, Index line) {
  if (skips_.empty() || skips_.back().second != line - rows_)
    skips_.emplace_back(rows_, line - rows_);
  for (Index j = 0; j < width_; ++j) {
    Word word = cells[j].quoted ? kTextBit : number_word(cells[j].text);
    if (word == kTextBit) word = text_word(cells[j], j);
    bits_[j] |= words(j)[rows_] = word;
  }
  ++rows_;
}

void ColumnBlock::finish(Index lines_before) {
  for (auto& [row, skipped] : skips_) skipped += lines_before;
  if (used_source_ == 0) owner_ = {};
}

inline Cell ColumnBlock::cell_of(Word word) const {
  if ((word & kTextBit) != 0) {
    const char* text = (word & kCopiedBit) != 0 ? copied_.data() : source_.data();
    return {{text + (word & UINT32_MAX), word >> 32 & kMaxTextBytes},
            kMissing,
            (word & kQuotedBit) != 0};
  }
  const auto decimals = static_cast<std::int8_t>(word >> kDecimalsShift & 31);
  auto number = static_cast<double>(static_cast<Index>(word & ((Word{1} << kDecimalsShift) - 1)));
  if (decimals > 0) number /= kPowersOfTen[decimals];
  return {{}, (word & kNegativeBit) != 0 ? -number : number, false, decimals};
}

void ColumnBlock::scan(const RowVisitor& visit) const {
  std::vector<Cell> cells(width_);
  auto skip = skips_.begin();
  for (Index row = 0, skipped = 0; row < rows_; ++row) {
    if (skip != skips_.end() && skip->first == row) skipped = skip++->second;
    for (Index j = 0; j < width_; ++j) cells[j] = cell_of(words(j)[row]);
    visit({cells, row + skipped});
  }
}

bool ColumnBlock::holds_integers(Index column) const {
  return bits_[column] >> kDecimalsShift == 0;
}

std::span<const Index> ColumnBlock::integers(Index column) const {
  return {reinterpret_cast<const Index*>(words(column)), static_cast<std::size_t>(rows_)};
}

void ColumnBlock::scan_texts(Index column, const TextVisitor& visit) const {
  constexpr Index kAtOnce = 1 << 15;
  Array<std::string_view> texts;
  std::string buffer;
  std::string numbers;
  for (Index first = 0; first < rows_; first += kAtOnce, numbers.clear()) {
    texts.resize(std::min(kAtOnce, rows_ - first));
    numbers.reserve(texts.size() * (kMaxDigits + 2));  // so that it never moves
    for (Index k = 0; k < std::ssize(texts); ++k) {
      const Cell cell = cell_of(words(column)[first + k]);
      texts[k] = cell.text;
      if (!cell.text.empty()) continue;
      numbers += cell.spelled(buffer);
      texts[k] = std::string_view(numbers).substr(numbers.size() - buffer.size());
    }
    visit(texts);
  }
}

void set_blocks(RowSource& table, std::vector<ColumnBlock> blocks,
                const std::exception_ptr& error) {
  std::erase_if(blocks, [](const ColumnBlock& block) { return block.rows() == 0; });
  const auto all = std::make_shared<const std::vector<ColumnBlock>>(std::move(blocks));
  table.expected_rows = 0;
  for (const ColumnBlock& block : *all) table.expected_rows += block.rows();
  table.scan = [all, error](const RowVisitor& visit) {
    for (const ColumnBlock& block : *all) block.scan(visit);
    if (error) std::rethrow_exception(error);
  };
  if (error) return;
  table.blocks = all;
  table.scan_integers = [all](Index column, const IntegerVisitor& visit) {
    if (!std::ranges::all_of(*all, [&](auto& block) { return block.holds_integers(column); }))
      return false;
    for (std::size_t k = 0; k < all->size() && visit; ++k) visit((*all)[k].integers(column));
    return true;
  };
  table.scan_texts = [all](Index column, const TextVisitor& visit) {
    if (!std::ranges::all_of(*all, [&](auto& block) { return block.holds_ids(column); }))
      return false;
    for (std::size_t k = 0; k < all->size() && visit; ++k) (*all)[k].scan_texts(column, visit);
    return true;
  };
  take_sample(table);
}

}  // namespace graphkeel
