// Example graphs from the nouns of WordNet 3.0, whose format is in the manual page wndb(5).
#include <algorithm>
#include <array>
#include <cerrno>
#include <charconv>
#include <filesystem>
#include <fstream>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "core/errors.hpp"
#include "core/text.hpp"
#include "core/tokenizer.hpp"
#include "core/types.hpp"
#include "ingest/datasets/datasets.hpp"

namespace graphkeel {
namespace {

/// One meaning, shared by its lemmas.
struct Synset {
  std::string name;           // dog.n.01: its first lemma, and which sense of that lemma it is
  std::string_view category;  // its lexicographer file, without "noun."
  std::vector<std::pair<std::string, Index>> pointers;  // to nouns: the symbol, and the offset
  std::vector<std::string> lemmas;                      // in lower case
  std::string gloss;
  bool tagged = false;  // a sense of it occurs in the tagged texts
};

constexpr Index kFirstNounFile = 3;  // the numbers are those of lexnames(5)
constexpr std::array<std::string_view, 26> kNounFiles = {
    "Tops",          "act",    "animal",     "artifact",  "attribute",  "body",     "cognition",
    "communication", "event",  "feeling",    "food",      "group",      "location", "motive",
    "object",        "person", "phenomenon", "plant",     "possession", "process",  "quantity",
    "relation",      "shape",  "state",      "substance", "time"};

/// The records of a database file, a field at a time.
class WordnetRecords {
 public:
  explicit WordnetRecords(std::filesystem::path path) : path_(std::move(path)), file_(path_) {
    if (file_) return;
    const std::error_code code(errno, std::generic_category());
    throw FileError(fmt::format("Cannot read {}: {}. Install WordNet with `sudo apt-get install "
                                "wordnet-base`, or name the folder that holds it with --source.",
                                path_.string(), code.message()),
                    code);
  }

  bool next() {
    while (std::getline(file_, line_)) {
      ++line_number_;
      rest_ = line_;
      if (!line_.starts_with(' ')) return true;  // the licence is indented
    }
    return false;
  }

  std::string_view field() {
    const std::string_view text = rest_.substr(0, rest_.find(' '));
    if (text.empty()) refuse("the line ends too soon");
    rest_.remove_prefix(std::min(rest_.size(), text.size() + 1));
    return text;
  }

  Index number(int base = 10) {
    const std::string_view text = field();
    Index value = 0;
    const auto parsed = std::from_chars(text.data(), text.data() + text.size(), value, base);
    if (parsed.ptr != text.data() + text.size()) refuse(fmt::format("'{}' is not a number", text));
    return value;
  }

  std::string_view rest() const { return rest_; }

  [[noreturn]] void refuse(std::string_view problem) const {
    fail("{}, line {}: {}. --source must name a folder of WordNet 3.0's database files.",
         path_.string(), line_number_, problem);
  }

 private:
  std::filesystem::path path_;
  std::ifstream file_;
  std::string line_;
  std::string_view rest_;
  Index line_number_ = 0;
};

/// After the offset: file, "n", count, {lemma, id}, count, {symbol, offset, kind, ends}, "|",
/// gloss. The name is only the first lemma so far.
Synset read_synset(WordnetRecords& record) {
  Synset synset;
  const Index file = record.number() - kFirstNounFile;
  if (file < 0 || file >= std::ssize(kNounFiles)) record.refuse("this is not a noun");
  synset.category = kNounFiles[file];
  record.field();
  for (Index lemmas = record.number(16); lemmas > 0; --lemmas) {
    synset.lemmas.push_back(lower_case(record.field()));
    if (synset.name.empty()) synset.name = synset.lemmas[0];
    record.field();
  }
  for (Index pointers = record.number(); pointers > 0; --pointers) {
    const std::string_view symbol = record.field();
    const Index target = record.number();
    if (record.field() == "n") synset.pointers.emplace_back(symbol, target);
    record.field();
  }
  record.field();
  synset.gloss = record.rest().substr(0, record.rest().find_last_not_of(' ') + 1);
  return synset;
}

/// lemma, "n", senses, count, {symbol}, senses, tagged senses, {offset}. Tagged senses come first.
void read_senses(WordnetRecords& record, std::map<Index, Synset>& synsets) {
  const std::string_view lemma = record.field();
  record.field();
  record.field();
  for (Index symbols = record.number(); symbols > 0; --symbols) record.field();
  const Index senses = record.number();
  const Index tagged = record.number();
  for (Index sense = 1; sense <= senses; ++sense) {
    const auto found = synsets.find(record.number());
    if (found == synsets.end()) record.refuse("data.noun lacks a sense that is listed here");
    Synset& synset = found->second;
    synset.tagged = synset.tagged || sense <= tagged;
    if (synset.name == lemma) synset.name = fmt::format("{}.n.{:02}", lemma, sense);
  }
}

/// The synsets of data.noun and index.noun, by their offset.
std::map<Index, Synset> read_wordnet_nouns(const std::filesystem::path& folder) {
  std::map<Index, Synset> synsets;
  for (WordnetRecords data(folder / "data.noun"); data.next();) {
    const Index offset = data.number();
    synsets[offset] = read_synset(data);
  }
  for (WordnetRecords index(folder / "index.noun"); index.next();) read_senses(index, synsets);
  return synsets;
}

constexpr Index kMinNodesOfWord = 3;

using Synsets = std::map<Index, Synset>;
using TextRows = std::set<std::pair<std::string, std::string>>;

Synsets tagged_and_their_hypernyms(Synsets all) {
  Array<Index> wanted;
  for (const auto& [offset, synset] : all) {
    if (synset.tagged) wanted.push_back(offset);
  }
  Synsets kept;
  while (!wanted.empty()) {
    auto entry = all.extract(wanted.back());
    wanted.pop_back();
    if (entry.empty()) continue;
    for (const auto& [symbol, target] : entry.mapped().pointers) {
      if (symbol.starts_with('@')) wanted.push_back(target);  // of a class or of an instance
    }
    kept.insert(std::move(entry));
  }
  return kept;
}

TextRows wordnet_links(const Synsets& nodes) {
  TextRows links;
  for (const auto& [offset, synset] : nodes) {
    for (const auto& [symbol, target] : synset.pointers) {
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
    for (const std::string& word : words_of(join(synset.lemmas) + " " + synset.gloss)) {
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
    for (const auto& [symbol, target] : synset.pointers) {
      if (target != offset && nodes.contains(target) && kRelations.contains(symbol))
        add_row(pointers, {synset.name, kRelations.at(symbol), nodes.at(target).name});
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
