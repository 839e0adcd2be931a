#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "core/errors.hpp"
#include "core/tokenizer.hpp"
#include "ingest/datasets/datasets.hpp"
#include "ingest/datasets/wordnet_files.hpp"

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

Synsets common_nouns(const Settings& settings) {
  const std::string& source = settings.text("source");
  Synsets nodes = tagged_and_their_hypernyms(read_wordnet_nouns(source));
  if (nodes.empty()) {
    fail("{} holds no tagged nouns. --source must name a folder of WordNet 3.0's database files.",
         source);
  }
  return nodes;
}

std::vector<DatasetFile> wordnet_files(const Settings& settings) {
  const Synsets nodes = common_nouns(settings);
  return {text_file("edges.csv", "source", "target", wordnet_links(nodes)),
          text_file("features.csv", "node", "attribute", wordnet_words(nodes)),
          text_file("labels.csv", "node", "label", wordnet_labels(nodes))};
}

constexpr const char* kWordnetSchema = R"([[nodes]]
type = "sense"
file = "senses.csv"
id = "sense"
text = ["gloss"]
label = "topic"

[[links]]
relation_column = "relation"
file = "pointers.csv"
source = { type = "sense", column = "source" }
target = { type = "sense", column = "target" }

[[links]]
relation = "means"
file = "words.csv"
source = { type = "word", column = "word" }
target = { type = "sense", column = "sense" }
)";

std::vector<DatasetFile> wordnet_tables(const Settings& settings) {
  // The other symbols are these turned round, or join few nouns.
  static const std::map<std::string, std::string> kRelations = {
      {"@", "kind_of"},    {"@i", "instance_of"}, {"#p", "part_of"},
      {"#m", "member_of"}, {";c", "in_field"},    {"!", "opposite_of"}};
  using Texts = std::vector<std::string>;
  const Synsets nodes = common_nouns(settings);
  std::array<Texts, 3> senses;
  std::array<Texts, 3> pointers;
  const auto add_row = [](std::array<Texts, 3>& columns,
                          const std::array<std::string_view, 3>& cells) {
    for (std::size_t k = 0; k < cells.size(); ++k) columns[k].emplace_back(cells[k]);
  };
  TextRows words;
  for (const auto& [offset, synset] : nodes) {
    add_row(senses, {synset.name, synset.category == "Tops" ? "" : synset.category, synset.gloss});
    for (const std::string& lemma : synset.lemmas) words.emplace(lemma, synset.name);
    for (std::size_t k = 0; k < synset.pointers.size(); ++k) {
      if (synset.pointers[k] != offset && nodes.contains(synset.pointers[k]) &&
          kRelations.contains(synset.symbols[k]))
        add_row(pointers,
                {synset.name, kRelations.at(synset.symbols[k]), nodes.at(synset.pointers[k]).name});
    }
  }
  return {{"senses.csv", {{{"sense", senses[0]}, {"topic", senses[1]}, {"gloss", senses[2]}}}},
          {"pointers.csv",
           {{{"source", pointers[0]}, {"relation", pointers[1]}, {"target", pointers[2]}}}},
          text_file("words.csv", "word", "sense", words),
          {"graph.toml", {}, kWordnetSchema}};
}

}  // namespace

Dataset wordnet_tables_dataset() {
  return {"wordnet-tables", wordnet_dataset().options, wordnet_tables};
}

Dataset wordnet_dataset() {
  return {
      "wordnet",
      {{"source", std::string("/usr/share/wordnet"), "The folder with data.noun and index.noun"}},
      wordnet_files};
}

}  // namespace graphkeel
