#include "formats/table/name_words.hpp"

#include <algorithm>
#include <cctype>
#include <optional>

#include "core/text.hpp"
#include "core/tokenizer.hpp"

namespace graphkeel {
namespace {

std::string singular(std::string word) {
  static const Line kPlainS = split_list("movies, cookies, caches");
  static const Line kLoseEs = split_list("sses, xes, ches, shes, tuses, buses, puses, ruses");
  if (word == "people") return "person";
  if (word.size() < 3 || !word.ends_with('s') || word.ends_with("ss") || word.ends_with("us") ||
      word.ends_with("is") || word == "series" || word == "species" || word == "news")
    return word;
  const auto cut = [&](std::size_t count) { return word.substr(0, word.size() - count); };
  if (is_among(word, kPlainS)) return cut(1);
  if (word.ends_with("ies")) return cut(3) + "y";
  const auto ends_it = [&](const std::string& ending) { return word.ends_with(ending); };
  return cut(std::ranges::any_of(kLoseEs, ends_it) ? 2 : 1);
}

constexpr std::pair<std::string_view, std::string_view> kEndWords[] = {{"source", "target"},
                                                                       {"source", "destination"},
                                                                       {"source", "dest"},
                                                                       {"src", "dst"},
                                                                       {"src", "dest"},
                                                                       {"src", "tgt"},
                                                                       {"src", "trg"},
                                                                       {"from", "to"},
                                                                       {"sender", "recipient"},
                                                                       {"sender", "receiver"},
                                                                       {"payer", "payee"},
                                                                       {"subject", "object"},
                                                                       {"origin", "destination"},
                                                                       {"origin", "dest"},
                                                                       {"orig", "dest"},
                                                                       {"caller", "callee"},
                                                                       {"head", "tail"}};

/// What the two names share beside their words for the ends; nothing if they are no such pair.
std::optional<Line> beside_end_words(std::string_view source, std::string_view target) {
  const Line first = stem_words(source);
  const Line second = stem_words(target);
  for (const auto& [from, to] : kEndWords) {
    Line rest = first;
    Line other = second;
    if (std::erase(rest, from) == 1 && std::erase(other, to) == 1 && rest == other) return rest;
  }
  return {};
}

}  // namespace

std::string_view without_declared_type(std::string_view name) {
  for (const std::string_view type : {":token", ":token_seq", ":float", ":float_seq"}) {
    if (name.ends_with(type)) return name.substr(0, name.size() - type.size());
  }
  return name;
}

Line words_of_name(std::string_view name) {
  name = without_declared_type(name);
  const auto is = [&](int (*kind)(int), std::size_t at) {
    return kind(static_cast<unsigned char>(name[at])) != 0;
  };
  Line words(1);
  for (std::size_t at = 0; at < name.size(); ++at) {
    const bool letter = is(std::isalpha, at) || static_cast<unsigned char>(name[at]) >= 0x80;
    if (!letter || (at > 0 && is(std::isupper, at) && is(std::islower, at - 1)))
      words.emplace_back();
    if (letter) words.back() += name[at];
  }
  std::erase(words, "");
  for (std::string& word : words) word = singular(lower_case(word));
  return words;
}

bool drop_id_words(Line& words) {
  static const Line kIdWords = split_list("id, key, uuid, guid, fk, pk, ref, idx");
  static const Line kNotIds = split_list(
      "paid, unpaid, valid, invalid, hybrid, android, liquid, solid, fluid, rapid, "
      "acid, grid, lipid, covid, void, humid, prepaid, turkey, hockey, jockey, monkey, whiskey");
  bool joined = false;
  for (const std::string_view ending : {"id", "key"}) {
    if (joined || words.empty() || words.back().size() < ending.size() + 3 ||
        !words.back().ends_with(ending) || is_among(words.back(), kNotIds))
      continue;
    joined = true;
    words.back().resize(words.back().size() - ending.size());
    // As in TPC-H's `o_custkey`, where the first letter stands for the table.
    if (ending == "key" && words.size() == 2 && words[0].size() <= 2) words.erase(words.begin());
  }
  const auto is_id = [](const std::string& word) { return is_among(word, kIdWords); };
  return std::erase_if(words, is_id) > 0 || joined;
}

Line stem_words(std::string_view name) {
  Line words = words_of_name(name);
  drop_id_words(words);
  return words;
}

bool says_id(std::string_view name) {
  Line words = words_of_name(name);
  return drop_id_words(words);
}

bool is_plural(std::string_view name) {
  const std::string lower = lower_case(without_declared_type(name));
  return singular(lower) != lower;
}

bool name_two_ends(std::string_view source, std::string_view target) {
  return beside_end_words(source, target).has_value();
}

bool name_link_ends(std::string_view source, std::string_view target) {
  static const Line kNodeWords = split_list(
      "node, vertex, uid, user, account, acct, address, name, entity, person, index, email");
  const std::optional<Line> rest = beside_end_words(source, target);
  return rest && std::ranges::all_of(
                     *rest, [](const std::string& word) { return is_among(word, kNodeWords); });
}

bool name_one_kind(std::string_view first, std::string_view second) {
  static const Line kParts = split_list(
      "friend, follower, followee, followed, following, neighbour, neighbor, parent, child, "
      "manager, boss, supervisor, cited, citing, contact, partner, peer, other, next, previous, "
      "left, right, start, end, first, second, rater, ratee, trustor, truster, trustee, referrer, "
      "referred, inviter, invitee, mentioned, related, similar, node, vertex");
  Line words = stem_words(first);
  const Line others = stem_words(second);
  if (join(words, "").size() <= 1 || join(others, "").size() <= 1) return true;
  if (std::ranges::find_first_of(words, others) != words.end()) return true;
  words.insert(words.end(), others.begin(), others.end());
  return std::ranges::any_of(words, [](const std::string& word) {
    const auto has_it = [&](const auto& ends) { return word == ends.first || word == ends.second; };
    return is_among(word, kParts) || std::ranges::any_of(kEndWords, has_it);
  });
}

bool names_an_item(std::string_view name) {
  static const Line kItems = split_list(
      "item, product, movie, film, book, song, track, artist, album, game, article, video, sku");
  const Line words = stem_words(name);
  return std::ranges::find_first_of(words, kItems) != words.end();
}

bool names_a_thing(std::string_view name) {
  static const Line kThings = split_list(
      "user, customer, client, member, account, person, employee, staff, author, paper, company, "
      "store, shop, patient, student, seller, supplier, vendor, device, player, team, product, "
      "movie, film, book, song, track, artist, album, video, article");
  const Line words = stem_words(name);
  return !words.empty() && is_among(words.back(), kThings);
}

bool names_a_kind(std::string_view name) {
  static const Line kKinds = split_list("status, type, kind, state, level, reason, action, event");
  const Line words = stem_words(name);
  return !words.empty() && is_among(words.back(), kKinds) &&
         !(words.back() == "event" && says_id(name));
}

bool names_an_amount(std::string_view name) {
  static const Line kAmounts = split_list(
      "amount, price, cost, total, quantity, qty, score, rating, count, weight, duration, "
      "distance, length, size, balance");
  const Line words = words_of_name(name);
  return !words.empty() && is_among(words.back(), kAmounts);
}

}  // namespace graphkeel
