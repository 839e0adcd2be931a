// A column of text as counts of words and of pieces of them.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "graph/graph_data.hpp"

namespace graphkeel {

struct VocabularyConfig {
  Index min_frequency = 0;  ///< the nodes that must have a term; 0 for two, or one of few texts
  Index few_texts = 100;
  Index max_terms = 20000;  ///< the commonest are kept
  /// Prose has words enough, and its pieces would only multiply the work.
  Index max_words_with_pieces = 12;
};

class TextColumn {
 public:
  explicit TextColumn(std::string name) : name_(std::move(name)) {}

  /// A node may have several texts. One that repeats counts once.
  void add(Id node, std::string_view text) { texts_.emplace_back(node, text); }

  using Visit =
      std::function<void(Id node, const std::string& attribute, AttributeKind kind, float count)>;

  /// Visits each term of each node once, as this version of the tokeniser finds them.
  void count_terms(int version, bool with_pieces, const Visit& visit);

  /// Visits those that are worth keeping. Returns a line about them for the user.
  std::string kept_terms(const VocabularyConfig& config, const Visit& visit);

 private:
  std::string name_;
  std::vector<std::pair<Id, std::string>> texts_;
};

}  // namespace graphkeel
