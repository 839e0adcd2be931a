#include "ingest/datasets/wordnet_files.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <charconv>
#include <fstream>

#include "core/errors.hpp"
#include "core/tokenizer.hpp"

namespace graphkeel {
namespace {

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
    const std::string_view lemma = record.field();
    if (synset.name.empty()) synset.name = lower_case(lemma);
    synset.lemmas.push_back(lower_case(lemma));
    synset.text.append(lemma).push_back(' ');
    record.field();
  }
  std::ranges::replace(synset.text, '_', ' ');
  for (Index pointers = record.number(); pointers > 0; --pointers) {
    const std::string_view symbol = record.field();
    const Index target = record.number();
    const bool noun = record.field() == "n";
    record.field();
    if (noun) synset.pointers.push_back(target);
    if (noun) synset.symbols.emplace_back(symbol);
    if (noun && symbol.starts_with('@')) synset.hypernyms.push_back(target);
  }
  record.field();
  synset.text += record.rest();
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

}  // namespace

std::map<Index, Synset> read_wordnet_nouns(const std::filesystem::path& folder) {
  std::map<Index, Synset> synsets;
  for (WordnetRecords data(folder / "data.noun"); data.next();) {
    const Index offset = data.number();
    synsets[offset] = read_synset(data);
  }
  for (WordnetRecords index(folder / "index.noun"); index.next();) read_senses(index, synsets);
  return synsets;
}

}  // namespace graphkeel
