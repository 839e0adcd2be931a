#include "ingest/graph/text_columns.hpp"

#include <algorithm>

#include "core/errors.hpp"
#include "core/text.hpp"
#include "core/tokenizer.hpp"

namespace graphkeel {

void TextColumn::count_terms(int version, bool with_pieces, const Visit& visit) {
  std::ranges::sort(texts_);
  texts_.erase(std::unique(texts_.begin(), texts_.end()), texts_.end());
  const std::string stem = name_ + kWordMark;
  std::vector<std::string> terms;
  for (std::size_t k = 0; k < texts_.size(); ++k) {
    const auto& [node, text] = texts_[k];
    for (std::string& word : version == 1 ? words_of(text) : tokens_of(text)) {
      if (with_pieces) {
        for (const std::string& piece : pieces_of(word)) terms.push_back(kPieceMark + piece);
      }
      if (!is_stop_word(word) && !is_lone_letter(word)) terms.push_back(std::move(word));
    }
    if (k + 1 < texts_.size() && texts_[k + 1].first == node) continue;
    std::ranges::sort(terms);
    for (auto first = terms.begin(); first != terms.end();) {
      const auto last = std::upper_bound(first, terms.end(), *first);
      visit(node, stem + *first,
            first->front() == kPieceMark ? AttributeKind::piece : AttributeKind::word,
            version == 1 ? 1 : static_cast<float>(last - first));
      first = last;
    }
    terms.clear();
  }
}

std::string TextColumn::kept_terms(const VocabularyConfig& config, const Visit& visit) {
  Index words = 0;
  for (const auto& [node, text] : texts_) words += std::ssize(tokens_of(text));
  const bool with_pieces = words <= config.max_words_with_pieces * std::ssize(texts_);

  struct Entry {
    Id node;
    Id term;
    float count;
  };
  Array<Entry> entries;
  Names terms;
  Array<AttributeKind> kinds;
  Array<Index> holders;
  count_terms(kTokenizerVersion, with_pieces,
              [&](Id node, const std::string& name, AttributeKind kind, float count) {
                const Id term = terms.add(name);
                kinds.resize(terms.size(), kind);
                holders.resize(terms.size());
                ++holders[term];
                entries.push_back({node, term, count});
              });

  const Index usual = std::ssize(texts_) < config.few_texts ? 1 : 2;
  const Index least = config.min_frequency > 0 ? config.min_frequency : usual;
  Array<Id> order = all_ids(terms.size());
  std::erase_if(order, [&](Id term) { return holders[term] < least; });
  std::ranges::sort(order, {}, [&](Id term) { return std::pair(-holders[term], terms[term]); });
  order.resize(std::min(std::ssize(order), config.max_terms));
  std::vector<std::string> kept(terms.size());
  for (Id term : order) kept[term] = terms[term];
  for (const auto& [node, term, count] : entries) {
    if (!kept[term].empty()) visit(node, kept[term], kinds[term], count);
  }
  const Index pieces =
      std::ranges::count_if(order, [&](Id term) { return kinds[term] == AttributeKind::piece; });
  return fmt::format("{} and {} kept, {} left out", counted(std::ssize(order) - pieces, "word"),
                     counted(pieces, "piece"),
                     counted(terms.size() - std::ssize(order), "rarer term"));
}

}  // namespace graphkeel
