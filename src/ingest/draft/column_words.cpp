// What the names of tables and columns say about their parts.
#include <algorithm>

#include "core/text.hpp"
#include "core/tokenizer.hpp"
#include "formats/table/column_names.hpp"
#include "formats/table/name_words.hpp"
#include "ingest/draft/table_roles.hpp"

namespace graphkeel {

bool abbreviates(const std::string& word, const std::string& whole) {
  return word.size() >= 3 && whole.starts_with(word) && whole.find('_') == std::string::npos;
}

bool is_an_end(const ProfiledColumn& column) {
  return column.name.empty() || means(column.name, Meaning::source) ||
         means(column.name, Meaning::target);
}

bool describes_a_node(const ProfiledColumn& column) {
  return means(column.name, Meaning::attribute) || means(column.name, Meaning::split) ||
         (means(column.name, Meaning::label) && !is_an_end(column) && column.stem() != "category");
}

bool is_weight_or_time(const ProfiledColumn& column) {
  return column.is_time() || (column.all_numbers() && means(column.name, Meaning::weight));
}

std::string subject_of(const TableProfile& table) {
  static const Line kFiller = split_list(
      "label, feature, attribute, split, data, dataset, info, table, meta, metadata, "
      "profile, detail, list, all, dim, fact, tbl, raw, export, train, test, valid");
  Line words = table.words;
  std::erase_if(words, [](const std::string& word) { return is_among(word, kFiller); });
  return words.empty() ? "node" : join(words, "_");
}

bool is_named_in(const ProfiledColumn& column, const TableProfile& table) {
  return !column.words.empty() &&
         std::search(table.words.begin(), table.words.end(), column.words.begin(),
                     column.words.end()) != table.words.end();
}

bool starts_with_end_word(const ProfiledColumn& column) {
  static const Line kSure = split_list("from, to, source, target, src, dst");
  static const Line kOfIds = split_list("start, end, home, away, pickup, dropoff, origin, dest");
  return column.words.size() > 1 && (is_among(column.words[0], kSure) ||
                                     (column.says_id && is_among(column.words[0], kOfIds)));
}

bool names_a_part(const ProfiledColumn& column) {
  static const Line kParts = split_list(
      "friend, follower, followee, followed, following, neighbour, neighbor, contact, partner, "
      "spouse, sibling, parent, child, manager, supervisor, boss, report_to, referrer, "
      "referred_by, buyer, seller, sender, receiver, recipient, payer, payee, owner, creator, "
      "reviewer, citing, cited, related, similar, other, reply_to, truster, trustor, trustee, "
      "origin, destination, winner, loser, caller, callee");
  return is_an_end(column) || is_among(column.stem(), kParts) || starts_with_end_word(column) ||
         (column.words.size() > 1 && column.says_id && is_among(column.words[0], kParts));
}

bool names_a_job(const ProfiledColumn& column, const TableProfile& table) {
  static const Line kJobs = split_list(
      "by, assignee, owner, creator, editor, reporter, approver, reviewer, moderator, admin, "
      "manager, supervisor, agent, rep, representative, salesperson, clerk, cashier, technician");
  if (column.words.empty() || (!column.says_id && column.words.back() != "by")) return false;
  // A comment's author is a user, but a book's is not.
  return is_among(column.words.back(), kJobs) ||
         (column.words.back() == "author" && !names_a_thing(table.title));
}

const ProfiledColumn* label_column(const TableProfile& table, const std::string& label) {
  const auto found = std::ranges::find_if(table.columns, [&](const ProfiledColumn& column) {
    if (!label.empty()) return column.place == column_called(table.source, label);
    return means(column.name, Meaning::label) && describes_a_node(column) &&
           table.source.type_of(column.place) != Declared::tokens;
  });
  return found == table.columns.end() ? nullptr : &*found;
}

}  // namespace graphkeel
