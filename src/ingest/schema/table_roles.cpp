#include "ingest/schema/table_roles.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "formats/table/column_names.hpp"

namespace graphkeel {
namespace {

bool is_an_end(const ProfiledColumn& column) {
  return column.name.empty() || means(column.name, Meaning::source) ||
         means(column.name, Meaning::target);
}

/// A label, a split or the long form of attributes: what only a table of nodes has.
bool describes_a_node(const ProfiledColumn& column) {
  return means(column.name, Meaning::attribute) || means(column.name, Meaning::split) ||
         (means(column.name, Meaning::label) && !is_an_end(column) && column.stem() != "category");
}

bool is_weight_or_time(const ProfiledColumn& column) {
  return column.is_time() || (column.all_numbers() && means(column.name, Meaning::weight));
}

/// What the file is about: "author" for author_labels.csv.
std::string subject_of(const TableProfile& table) {
  static const Line kFiller = split_list(
      "label, feature, attribute, split, data, dataset, info, table, meta, metadata, "
      "profile, detail, list, all, dim, raw, export, train, test, valid");
  Line words = table.words;
  std::erase_if(words, [](const std::string& word) { return is_among(word, kFiller); });
  return words.empty() ? "node" : join(words, "_");
}

bool is_named_in(const ProfiledColumn& column, const TableProfile& table) {
  return !column.words.empty() &&
         std::search(table.words.begin(), table.words.end(), column.words.begin(),
                     column.words.end()) != table.words.end();
}

class RoleFinder {
 public:
  explicit RoleFinder(std::span<const TableProfile> tables) : tables_(tables) {}

  std::vector<TableRole> find() {
    std::vector<TableRole> roles;
    for (const TableProfile& table : tables_) roles.push_back({&table, key_of(table)});
    for (const TableRole& role : roles) {
      if (role.holds_nodes()) add_ids(role.key, subject_of(*role.table));
    }
    for (TableRole& role : roles) choose_references(role);
    // Names first, so that a part can then be matched with the types that they made.
    for (const bool by_part : {false, true}) {
      for (TableRole& role : roles) {
        for (IdColumn& reference : role.references) {
          if (reference.type.empty() && names_a_part(*reference.column) == by_part)
            settle(reference, role);
        }
      }
    }
    for (TableRole& role : roles) {
      std::erase_if(role.references,
                    [](const IdColumn& reference) { return reference.type.empty(); });
      if (only_numbers_its_links(role, roles)) role.key = {};
    }
    return roles;
  }

 private:
  struct Type {
    Line names;  // that columns may call it
    Names ids;
    bool has_table = false;
    bool counts_up = true;  // its ids are whole numbers that fill most of their range
  };

  bool is_in_another_table(const ProfiledColumn& column, const TableProfile& own) const {
    return std::ranges::any_of(tables_, [&](const TableProfile& table) {
      return &table != &own &&
             std::ranges::count(table.columns, column.words, &ProfiledColumn::words) > 0;
    });
  }

  IdColumn key_of(const TableProfile& table) const {
    if (table.columns.empty()) fail("{} has no columns.", table.file);
    const std::string subject = subject_of(table);
    const auto& columns = table.columns;
    const auto keyed = [&](const ProfiledColumn& key, std::string doubt = {}) {
      const bool named =
          !key.words.empty() && !means(key.name, Meaning::node) && key.stem() != "name" &&
          (key.says_id || is_named_in(key, table) || is_in_another_table(key, table));
      return IdColumn{&key, named ? key.stem() : subject, std::move(doubt)};
    };
    const bool has_ends = std::ranges::count_if(columns, [](const ProfiledColumn& column) {
                            return !column.name.empty() && is_an_end(column);
                          }) >= 2;
    if (has_ends && !std::ranges::any_of(columns, describes_a_node)) return {};
    for (const ProfiledColumn& column : columns) {
      if (table.is_unique(column) &&
          (means(column.name, Meaning::node) || column.stem() == subject))
        return keyed(column);
    }
    const ProfiledColumn& first = columns[0];
    if (has_ends) return {};
    if (columns.size() == 1 || (columns.size() <= 3 && describes_a_node(columns[1])))
      return keyed(first);
    if (!table.is_unique(first)) return {};
    // Each paper has one venue, yet paper_venue.csv holds links.
    const ProfiledColumn& second = columns[1];
    const bool second_names_nodes =
        second.may_hold_ids() &&
        (second.says_id || is_named_in(second, table) || names_a_part(second));
    if (second_names_nodes && std::all_of(columns.begin() + 2, columns.end(), is_weight_or_time))
      return {};
    return keyed(first,
                 first.says_id
                     ? ""
                     : "The first column is taken for the ids, since no two rows share a value.");
  }

  void add_ids(const IdColumn& found, const std::string& other_name = {}) {
    const ProfiledColumn& column = *found.column;
    Type& type = types_[found.type];
    type.names.insert(type.names.end(), {found.type, other_name});
    if (type.has_table && other_name.empty()) return;
    type.has_table = !other_name.empty();
    for (Id k = 0; k < column.values.size(); ++k) type.ids.add(column.values[k]);
    type.counts_up =
        column.all_whole() && 2 * static_cast<double>(type.ids.size()) > column.most - column.least;
  }

  /// `user`, `buyer_user_id` and `user_to` all name the type "user". The longest name wins.
  std::string type_named(const ProfiledColumn& column) const {
    static const Line kEnds = split_list("a, b, from, to, source, target, src, dst");
    Line words = column.words;
    if (words.size() > 1 && is_among(words.back(), kEnds)) words.pop_back();
    for (std::size_t first = 0; first < words.size(); ++first) {
      const std::string name = join(std::span(words).subspan(first), "_");
      for (const auto& [key, type] : types_) {
        const bool whole = first == 0 && (column.says_id || column.share_among(type.ids) > 0);
        if (is_among(name, type.names) && (whole || ((column.says_id || names_a_part(column)) &&
                                                     column.share_among(type.ids) >= 0.5)))
          return key;
      }
    }
    return "";
  }

  /// The types that have most of its values, the smallest first.
  Line types_holding(const ProfiledColumn& column, bool beyond_chance) const {
    constexpr Id kFewest = 5;
    Line found;
    for (const auto& [key, type] : types_) {
      if (beyond_chance && column.all_numbers() &&
          (type.counts_up || column.values.size() < kFewest))
        continue;
      if (column.share_among(type.ids) >= (type.has_table ? 0.8 : 0.5)) found.push_back(key);
    }
    std::ranges::stable_sort(found, {},
                             [&](const std::string& key) { return types_.at(key).ids.size(); });
    return found;
  }

  void choose_references(TableRole& role) const {
    const TableProfile& table = *role.table;
    std::vector<const ProfiledColumn*> others;
    for (const ProfiledColumn& column : table.columns) {
      if (&column == role.key.column || !column.may_hold_ids() || column.is_time()) continue;
      if (role.holds_nodes() ? describes_a_node(column) : column.place == table.relation) continue;
      const bool own_number = !role.holds_nodes() && table.columns.size() > 2 &&
                              column.words.empty() && column.says_id && table.is_unique(column);
      if (own_number) continue;
      const bool likely = column.says_id ||
                          (!role.holds_nodes() && is_an_end(column) && !column.name.empty()) ||
                          !type_named(column).empty() || names_a_part(column) ||
                          !types_holding(column, true).empty();
      if (likely && !(role.holds_nodes() && column.name.empty())) {
        role.references.push_back({&column});
      } else if (!is_weight_or_time(column)) {
        others.push_back(&column);
      }
    }
    if (role.holds_nodes()) return;
    for (std::size_t k = 0; k < others.size() && role.references.size() < 2; ++k)
      role.references.push_back({others[k]});
    if (role.references.size() < 2) {
      fail(
          "{} has neither a column of distinct ids, as a table of nodes has, nor two columns of "
          "ids, as a table of links has. Leave it out, or write its part of the schema by hand.",
          table.file);
    }
    std::ranges::stable_sort(role.references, {}, [](const IdColumn& end) {
      const ProfiledColumn& column = *end.column;
      return std::pair(
          means(column.name, Meaning::source) ? 0 : (means(column.name, Meaning::target) ? 1 : 2),
          column.place);
    });
  }

  /// A name for the ids of a column that no other type claims.
  static std::string new_type(const ProfiledColumn& column, const TableRole& role) {
    const Line& words = role.table->words;
    if (column.name.empty() && words.size() == 2 && column.place < 2) return words[column.place];
    return is_an_end(column) || column.words.empty() ? "node" : column.stem();
  }

  /// Of the types that have the values of a part, one that the table's other ids or its file name.
  static std::string type_playing(const ProfiledColumn& column, const TableRole& role,
                                  const Line& possible) {
    // An order's parent is an order, but its buyer is not.
    static const Line kOutsiders = split_list(
        "buyer, seller, sender, receiver, recipient, payer, payee, owner, creator, reviewer");
    const bool outsider = role.holds_nodes() && is_among(column.stem(), kOutsiders);
    const std::string& beside = role.holds_nodes() ? role.key.type : role.references[0].type;
    if (!outsider && is_among(beside, possible)) return beside;
    Line others = possible;
    std::erase(others, role.key.type);
    const auto named = std::ranges::find_first_of(others, role.table->words);
    if (named != others.end()) return *named;
    return others.empty() ? possible[0] : others[0];
  }

  void settle(IdColumn& reference, const TableRole& role) {
    const ProfiledColumn& column = *reference.column;
    const std::string title =
        column.name.empty() ? fmt::format("column {}", column.place + 1) : excerpt(column.name);
    const Line certain = types_holding(column, true);
    const Line possible = types_holding(column, false);
    reference.type = type_named(column);
    if (!reference.type.empty()) {
      const Type& type = types_.at(reference.type);
      if (const double share = column.share_among(type.ids); type.has_table && share < 0.8)
        reference.doubt = fmt::format("Only {:.0f}% of the values of {} are among the ids of {}.",
                                      100 * share, title, reference.type);
    } else if (column.name.empty() && types_.contains(new_type(column, role))) {
      reference.type = new_type(column, role);
    } else if (!certain.empty()) {
      reference.type = certain[0];
      if (certain.size() > 1)
        reference.doubt = fmt::format("The values of {} are ids of {} too.", title, certain[1]);
    } else if (names_a_part(column) && !possible.empty() &&
               (new_type(column, role) == "node" || !column.name.empty())) {
      reference.type = type_playing(column, role, possible);
      reference.doubt = fmt::format("{} is taken to hold ids of {}, which has its values.", title,
                                    reference.type);
    } else if (role.holds_nodes() &&
               (!column.says_id ||
                (role.table->is_unique(column) && !is_in_another_table(column, *role.table)))) {
      return;  // an attribute, or a second name of the node itself
    } else {
      reference.type = names_a_part(column) && !role.holds_nodes() &&
                               !role.references[0].type.empty() &&
                               names_a_part(*role.references[0].column)
                           ? role.references[0].type
                           : new_type(column, role);
      if (!possible.empty() && !types_.contains(reference.type) &&
          !is_named_in(column, *role.table)) {
        reference.doubt = fmt::format(
            "{} gets a type of its own, though its values are also ids of {}.", title, possible[0]);
      }
    }
    add_ids(reference);
  }

  /// As `id,user_id,film_id,rating` does.
  static bool only_numbers_its_links(const TableRole& role, std::span<const TableRole> roles) {
    if (!role.holds_nodes() || role.references.size() != 2 || !role.key.column->words.empty())
      return false;
    const auto refers = [&](const TableRole& other) {
      return std::ranges::count(other.references, role.key.type, &IdColumn::type) > 0;
    };
    return std::ranges::none_of(roles, refers) &&
           std::ranges::count_if(role.table->columns, is_weight_or_time) + 3 ==
               std::ssize(role.table->columns);
  }

  std::span<const TableProfile> tables_;
  std::map<std::string, Type> types_;
};

}  // namespace

bool names_a_part(const ProfiledColumn& column) {
  static const Line kParts = split_list(
      "friend, follower, followee, followed, following, neighbour, neighbor, contact, partner, "
      "spouse, sibling, parent, child, manager, supervisor, boss, report_to, referrer, "
      "referred_by, buyer, seller, sender, receiver, recipient, payer, payee, owner, creator, "
      "reviewer, citing, cited, related, similar, other, reply_to, truster, trustor, trustee");
  static const Line kLeads = split_list("from, to, source, target, src, dst");
  return is_an_end(column) || is_among(column.stem(), kParts) ||
         (column.words.size() > 1 && (is_among(column.words[0], kLeads) ||
                                      (column.says_id && is_among(column.words[0], kParts))));
}

std::vector<TableRole> table_roles(std::span<const TableProfile> tables) {
  return RoleFinder(tables).find();
}

}  // namespace graphkeel
