// The nouns of a WordNet 3.0 database, whose format is in the manual page wndb(5).
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "core/types.hpp"

namespace graphkeel {

/// One meaning, shared by its lemmas.
struct Synset {
  std::string name;              // dog.n.01: its first lemma, and which sense of that lemma it is
  std::string_view category;     // its lexicographer file, without "noun."
  std::string text;              // its lemmas and its gloss
  std::vector<Index> hypernyms;  // of a class or of an instance, by offset
  std::vector<Index> pointers;   // every noun that it points to, hypernyms too
  std::vector<std::string> symbols;  // of each of those
  std::vector<std::string> lemmas;   // in lower case
  std::string gloss;
  bool tagged = false;  // a sense of it occurs in the tagged texts
};

/// The synsets of data.noun and index.noun, by their offset.
std::map<Index, Synset> read_wordnet_nouns(const std::filesystem::path& folder);

}  // namespace graphkeel
