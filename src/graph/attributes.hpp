#pragma once

#include <cmath>
#include <optional>
#include <string>

#include "core/csr.hpp"
#include "core/shared.hpp"
#include "graph/names.hpp"

namespace graphkeel {

/// Saved in model files: never renumber.
enum class AttributeKind : std::uint8_t {
  presence = 0,  // flags, counts, one-hot categories: entries are positive, absent is 0
  numeric = 1,   // a measurement: an entry may be 0 or negative, absent is unknown
  word = 2,      // a presence that counts a word in a column of text
  piece = 3,     // likewise, a character n-gram
};

/// A category is an attribute `column=value`.
constexpr char kCategoryMark = '=';
/// Between the types that share a column of text, as in `ours+theirs.title`.
constexpr char kSharedMark = '+';
/// A word is `column:word`, and a piece `column:~piece`. Neither holds a mark itself.
constexpr char kWordMark = ':';
constexpr char kPieceMark = '~';

constexpr std::string_view text_column_of(std::string_view term) {
  return term.substr(0, term.rfind(kWordMark));
}

constexpr std::string_view word_of(std::string_view term) {
  return term.substr(term.rfind(kWordMark) + 1);
}

/// Whether an attribute of a graph with types, such as `film.year`, is one of this type's.
bool is_of_type(std::string_view attribute, const std::string& type);

/// Numeric attributes that together are a vector, such as a sentence embedding.
struct DenseBlock {
  Array<Id> attributes;       ///< ascending
  SharedArray<float> values;  ///< n x those; NaN where unknown

  Index width() const { return std::ssize(attributes); }
  const float* row(Id node) const { return values.begin() + node * width(); }
  bool has(Id attribute) const;
};

struct Attributes {
  Names names;
  Array<AttributeKind> kinds;
  Shared<Csr> values;  ///< n x f, as the user gave them, but for those of the block
  /// Only keel reads it. Other methods are given flattened() attributes.
  DenseBlock dense = {};

  Id count() const { return names.size(); }
  bool is_numeric(Id attribute) const { return kinds[attribute] == AttributeKind::numeric; }
  bool is_text(Id attribute) const { return kinds[attribute] >= AttributeKind::word; }
  bool is_piece(Id attribute) const { return kinds[attribute] == AttributeKind::piece; }

  // These take in the block.

  /// Calls visit(attribute, value) for each entry of a node.
  template <class Visit>
  void for_entries(Id node, const Visit& visit) const {
    for (Index at = values->offsets[node]; at < values->offsets[node + 1]; ++at)
      visit(values->columns[at], values->values[at]);
    for (Index k = 0; k < dense.width(); ++k) {
      if (!std::isnan(dense.row(node)[k])) visit(dense.attributes[k], dense.row(node)[k]);
    }
  }
  bool describes(Id node) const;
  Index entry_count() const;
  std::optional<float> value_of(Pair cell) const;
  Attributes rows_at(std::span<const Id> nodes) const;

  /// With the block among the `values`.
  Attributes flattened() const;
  /// "e0 to e383".
  std::string dense_title() const;
};

}  // namespace graphkeel
