#include <algorithm>
#include <map>
#include <set>

#include "core/errors.hpp"
#include "datasets/datasets.hpp"
#include "datasets/wordnet_files.hpp"
#include "features/tokenizer.hpp"

namespace graphkeel {
namespace {

constexpr Index kMinNodesOfWord = 3;

using Synsets = std::map<Index, Synset>;
using TextRows = std::set<std::pair<std::string, std::string>>;

Synsets tagged_and_their_hypernyms(Synsets all) {
  std::vector<Index> wanted;
  for (const auto& [offset, synset] : all) {
    if (synset.tagged) wanted.push_back(offset);
  }
  Synsets kept;
  while (!wanted.empty()) {
    auto entry = all.extract(wanted.back());
    wanted.pop_back();
    if (entry.empty()) continue;
    wanted.insert(wanted.end(), entry.mapped().hypernyms.begin(), entry.mapped().hypernyms.end());
    kept.insert(std::move(entry));
  }
  return kept;
}

TextRows wordnet_links(const Synsets& nodes) {
  TextRows links;
  for (const auto& [offset, synset] : nodes) {
    for (Index target : synset.pointers) {
      const auto other = nodes.find(target);
      if (target != offset && other != nodes.end()) {
        links.insert(std::minmax(synset.name, other->second.name));
      }
    }
  }
  return links;
}

TextRows wordnet_words(const Synsets& nodes) {
  TextRows words;
  std::map<std::string, Index> node_count;
  for (const auto& [offset, synset] : nodes) {
    for (const std::string& word : words_of(synset.text)) {
      if (words.emplace(synset.name, word).second) ++node_count[word];
    }
  }
  std::erase_if(words, [&](const auto& row) { return node_count[row.second] < kMinNodesOfWord; });
  return words;
}

/// The few most general nouns are in the file Tops, which is no topic.
TextRows wordnet_labels(const Synsets& nodes) {
  TextRows labels;
  for (const auto& [offset, synset] : nodes) {
    if (synset.category != "Tops") labels.emplace(synset.name, synset.category);
  }
  return labels;
}

DatasetFile text_file(std::string file, std::string first_name, std::string second_name,
                      const TextRows& rows) {
  std::vector<std::string> first;
  std::vector<std::string> second;
  for (const auto& row : rows) {
    first.push_back(row.first);
    second.push_back(row.second);
  }
  return two_columns(std::move(file), std::move(first_name), std::move(first),
                     std::move(second_name), std::move(second));
}

std::vector<DatasetFile> wordnet_files(const Settings& settings) {
  const std::string& source = settings.text("source");
  const Synsets nodes = tagged_and_their_hypernyms(read_wordnet_nouns(source));
  if (nodes.empty()) {
    fail("{} holds no tagged nouns. --source must name a folder of WordNet 3.0's database files.",
         source);
  }
  return {text_file("edges.csv", "source", "target", wordnet_links(nodes)),
          text_file("features.csv", "node", "attribute", wordnet_words(nodes)),
          text_file("labels.csv", "node", "label", wordnet_labels(nodes))};
}

}  // namespace

Dataset wordnet_dataset() {
  return {
      "wordnet",
      {{"source", std::string("/usr/share/wordnet"), "The folder with data.noun and index.noun"}},
      wordnet_files};
}

}  // namespace graphkeel
