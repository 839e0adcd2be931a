#include "io/graph/read_attributes.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "core/permutation.hpp"
#include "core/text.hpp"
#include "io/graph/attribute_cells.hpp"
#include "io/graph/attribute_columns.hpp"
#include "io/inspect/unmatched.hpp"
#include "io/table/numbers.hpp"

namespace graphkeel {
namespace {

/// Two passes over an input: the first decides how to read each column, the second reads it.
class AttributeReader {
 public:
  AttributeReader(RowSource& sheet, ReadContext& reader, const std::string& label_column,
                  const Attributes* old)
      : sheet_(sheet),
        reader_(reader),
        old_(old),
        cells_(sheet, reader, label_column),
        numbers_(sheet, cells_.value_columns(), reader.options.decimal) {}

  AttributeRows read() {
    rows_.source = sheet_.name;
    const Index count = profile();
    if (old_ != nullptr) {
      follow_old_columns();
    } else {
      decide_columns();
    }
    collect();
    add_terms();
    note_columns();
    reader_.close(sheet_, "attributes", count);
    return std::move(rows_);
  }

 private:
  Id column_count() const { return cells_.columns().size(); }
  std::string_view name_of(Id column) const { return cells_.columns()[column]; }
  /// Its attribute's name, or how those of its categories and words start.
  std::string stem_of(Id column) const {
    return reader_.options.column_prefix().append(name_of(column));
  }

  /// The use that an option gives a column, which for triplets may not have been met yet.
  std::optional<ColumnUse> chosen_use(Id column) const {
    const auto names = [&](const Line& list) {
      return std::ranges::any_of(list,
                                 [&](const auto& w) { return cells_.column_for(w) == column; });
    };
    if (names(reader_.options.ignore)) return ColumnUse::ignored;
    if (names(reader_.options.text)) return ColumnUse::words;
    if (names(reader_.options.categories)) return ColumnUse::category;
    if (names(reader_.options.lists) || names(reader_.options.known_lists)) return ColumnUse::list;
    return {};
  }

  Index profile() {
    std::vector<bool> seen;
    std::vector<bool> described;
    const Index count = cells_.each([&](Id node, Id column, const Row& row, Index at) {
      if (node >= std::ssize(seen)) {
        seen.resize(reader_.nodes.size());
        described.resize(seen.size());
      }
      if (!seen[node]) rows_.nodes.push_back(node);
      seen[node] = true;
      if (column == std::ssize(profiles_)) {
        profiles_.emplace_back();
        chosen_.push_back(chosen_use(column));
      }
      if (chosen_[column]) return;
      const std::optional<double> number = numbers_.read(row, at);
      if (number) {
        profiles_[column].add_number(static_cast<float>(*number));
      } else {
        profiles_[column].add_text(row[at].text, row.line);
      }
      if (!number || std::abs(*number) > 0) described[node] = true;
    });
    described_ = std::count(described.begin(), described.end(), true);
    profiles_.resize(column_count());
    chosen_.resize(column_count());
    return count;
  }

  [[noreturn]] void refuse_text(Id column, std::string_view remedy) const {
    const ColumnProfile& profile = profiles_[column];
    sheet_.fail_at(Row{{}, profile.first_text_line},
                   "{} is not a number, as other values of {} are. Correct it or leave it empty{}.",
                   excerpt(profile.first_text), excerpt(name_of(column)), remedy);
  }

  void require_columns(const Line& list, std::string_view flag) const {
    for (const std::string& wanted : list) {
      if (cells_.column_for(wanted) != kNone) continue;
      fail("{} has no attribute {}, which --{} names. It has {}.", sheet_.name, excerpt(wanted),
           flag, excerpts(cells_.columns().text_of(all_ids(column_count())), 12));
    }
  }

  void decide_columns() {
    require_columns(reader_.options.text, "text");
    require_columns(reader_.options.categories, "categories");
    require_columns(reader_.options.lists, "lists");
    if (!reader_.options.in_schema) require_columns(reader_.options.ignore, "ignore");
    for (Id column = 0; column < column_count(); ++column) {
      const ColumnProfile& profile = profiles_[column];
      if (chosen_[column]) {
        uses_.push_back(*chosen_[column]);
      } else if (profile.texts > profile.numbers) {
        uses_.push_back(ColumnUse::category);
      } else if (profile.texts > 0) {
        refuse_text(column, ", or name the column in --categories");
      } else if (profile.numbers == 0 && cells_.is_unnamed(column)) {
        uses_.push_back(ColumnUse::ignored);
      } else {
        uses_.push_back(profile.use_of_numbers(described_, column_count()));
      }
    }
    drop_naming_columns();
  }

  /// Names, addresses and prose would each become an attribute of one node.
  void drop_naming_columns() {
    std::map<Id, Names> values;
    for (Id column = 0; column < column_count(); ++column) {
      if (uses_[column] == ColumnUse::category && !chosen_[column]) values[column];
    }
    if (values.empty()) return;
    cells_.each([&](Id, Id column, const Row& row, Index at) {
      const auto found = uses_[column] == ColumnUse::category ? values.find(column) : values.end();
      if (found != values.end() && !is_missing_text(row[at])) found->second.add(row[at].text);
    });
    for (const auto& [column, distinct] : values) {
      const ColumnProfile& profile = profiles_[column];
      const std::string name = excerpt(name_of(column));
      if (too_many_values(distinct.size(), profile.texts + profile.numbers)) {
        uses_[column] = ColumnUse::ignored;
        sheet_.warn(fmt::format(
            "left out {}, whose {} values, such as {}, are text and mostly differ. Name it in "
            "--text, --categories or --ignore",
            name, with_commas(profile.texts + profile.numbers), excerpt(profile.first_text)));
      } else if (const std::string twins = near_twins(distinct); !twins.empty()) {
        sheet_.warn(fmt::format("in {}, {}", name, twins));
      } else if (profile.numbers > 0 || has_unit(profile.first_text)) {
        sheet_.warn(fmt::format(
            "{} is read as categories, since {} is not a number. Write plain numbers, or name it "
            "in --categories",
            name, excerpt(profile.first_text)));
      }
    }
  }

  /// As in "$12", "12%", "(12)" and "12 kg".
  static bool has_unit(std::string_view text) {
    const std::size_t first = text.find_first_of("0123456789");
    if (first == std::string_view::npos) return false;
    const std::size_t end = text.find_last_of("0123456789") + 1;
    const bool lettered = first > 0 && std::isalpha(static_cast<unsigned char>(text[0])) != 0;
    return !lettered && first <= 4 && text.size() - end <= 4 &&
           looks_numeric(text.substr(first, end - first));
  }

  /// The old attributes' names tell how each column was read.
  void follow_old_columns() {
    std::set<std::string_view> stems;  // "column=" and "column:"
    for (Id attribute = 0; attribute < old_->count(); ++attribute) {
      const std::string_view name = old_->names[attribute];
      for (std::size_t at = 0; at < name.size(); ++at) {
        if (name[at] == kCategoryMark || name[at] == kWordMark)
          stems.insert(name.substr(0, at + 1));
      }
    }
    rows_.names = IdPool(old_->names);
    rows_.kinds = old_->kinds;
    for (Id column = 0; column < column_count(); ++column) {
      const std::string name = stem_of(column);
      const Id attribute = old_->names.find(name);
      if (chosen_[column] == ColumnUse::ignored) {
        uses_.push_back(ColumnUse::ignored);
      } else if (attribute != kNone) {
        if (profiles_[column].texts > 0) refuse_text(column, "");
        uses_.push_back(old_->is_numeric(attribute) ? ColumnUse::numeric : ColumnUse::presence);
      } else if (stems.contains(name + kCategoryMark)) {
        uses_.push_back(chosen_[column] == ColumnUse::list ? ColumnUse::list : ColumnUse::category);
      } else if (stems.contains(name + kWordMark)) {
        uses_.push_back(ColumnUse::words);
      } else {
        uses_.push_back(ColumnUse::ignored);
        if (profiles_[column].nonzero + profiles_[column].texts > 0) unknown_.add(name);
      }
    }
  }

  /// kNone for an attribute that an old graph lacks.
  Id attribute_called(std::string_view name, AttributeKind kind) {
    if (old_ != nullptr) return old_->names.find(name);
    const Id attribute = rows_.names.add(name);
    if (attribute == std::ssize(rows_.kinds)) rows_.kinds.push_back(kind);
    return attribute;
  }

  void add(Id node, Id attribute, float value) {
    if (attribute == kNone) return;
    rows_.cells.push_back({node, attribute});
    rows_.values.push_back(value);
  }

  void add_text(Id node, Id column, std::string_view text) {
    const std::string stem = stem_of(column);
    if (uses_[column] == ColumnUse::words)
      return texts_.try_emplace(column, stem).first->second.add(node, text);
    const auto add_category = [&](std::string_view value) {
      const std::string name = stem + kCategoryMark + std::string(value);
      const Id attribute = attribute_called(name, AttributeKind::presence);
      if (attribute == kNone) unknown_.add(name);
      add(node, attribute, 1);
    };
    if (uses_[column] == ColumnUse::category) return add_category(text);
    std::ranges::for_each(list_items(text), add_category);
  }

  void add_terms() {
    const auto add_term = [&](Id node, const std::string& name, AttributeKind kind, float count) {
      add(node, attribute_called(name, kind), count);
    };
    for (auto& [column, text] : texts_) {
      if (old_ != nullptr) {
        text.all_terms(reader_.options.known_tokenizer, add_term);
        continue;
      }
      const Id before = rows_.names.size();
      sheet_.record(fmt::format("in {}, {}", excerpt(name_of(column)),
                                text.kept_terms(reader_.options.vocabulary, add_term)));
      if (rows_.names.size() > before) continue;
      sheet_.warn(
          fmt::format("{} has no word or piece that enough nodes share. Lower --min-frequency",
                      excerpt(name_of(column))));
    }
  }

  /// Returns the place of each column in it, or kNone.
  std::vector<Id> start_dense_block(std::span<const Id> attribute_of) {
    std::vector<Id>& block = rows_.dense.attributes;
    block = old_ != nullptr
                ? old_->dense.attributes
                : picked(attribute_of, vector_columns(cells_.columns(), uses_, profiles_,
                                                      reader_.options.node_type.empty()
                                                          ? reader_.nodes.size()
                                                          : std::ssize(rows_.nodes)));
    const Index cells = std::ssize(block) * reader_.nodes.size();
    require_memory(8.0 * static_cast<double>(cells), sheet_.name);
    rows_.dense.values.assign(cells, NAN);
    if (!block.empty())
      sheet_.record(counted(std::ssize(block), "numbered measurement") + " kept as one vector");
    std::vector<Id> of_attribute(rows_.names.size(), kNone);
    for (Id k = 0; k < std::ssize(block); ++k) of_attribute[block[k]] = k;
    std::vector<Id> places;
    for (Id attribute : attribute_of)
      places.push_back(attribute == kNone ? kNone : of_attribute[attribute]);
    return places;
  }

  void add_dense(Id node, Id column, Id place, float value) {
    const float earlier =
        std::exchange(rows_.dense.values[node * std::ssize(rows_.dense.attributes) + place], value);
    if (!std::isnan(earlier) && earlier != value)
      refuse_two_values(sheet_.name, reader_.nodes.names()[node], name_of(column), earlier, value);
  }

  void collect() {
    std::vector<Id> attribute_of(column_count(), kNone);
    Index entries = 0;
    for (Id column = 0; column < column_count(); ++column) {
      const bool numeric = uses_[column] == ColumnUse::numeric;
      if (!numeric && uses_[column] != ColumnUse::presence) continue;
      attribute_of[column] = attribute_called(
          stem_of(column), numeric ? AttributeKind::numeric : AttributeKind::presence);
    }
    const std::vector<Id> dense_place = start_dense_block(attribute_of);
    for (Id column = 0; column < column_count(); ++column) {
      if (attribute_of[column] == kNone || dense_place[column] != kNone) continue;
      entries += uses_[column] == ColumnUse::numeric ? profiles_[column].numbers
                                                     : profiles_[column].nonzero;
    }
    require_memory(28.0 * static_cast<double>(entries), sheet_.name);
    rows_.cells.reserve(entries);
    rows_.values.reserve(entries);
    std::string buffer;
    cells_.each([&](Id node, Id column, const Row& row, Index at) {
      if (uses_[column] == ColumnUse::ignored) return;
      if (attribute_of[column] == kNone) {
        if (!is_missing_text(row[at])) add_text(node, column, row[at].spelled(buffer));
        return;
      }
      const auto value = static_cast<float>(numbers_.read(row, at).value_or(kMissing));
      if (std::isnan(value)) return;
      if (dense_place[column] != kNone)
        return add_dense(node, column, dense_place[column], value + 0.0F);
      const bool numeric = rows_.kinds[attribute_of[column]] == AttributeKind::numeric;
      if (!numeric && value < 0) {
        sheet_.fail_at(row, "{} is negative, but {} is a flag or count in the model.",
                       excerpt(row[at]), excerpt(name_of(column)));
      }
      if (numeric || value > 0) add(node, attribute_of[column], value + 0.0F);  // -0 becomes 0
    });
  }

  void note_columns() {
    static const std::map<ColumnUse, std::string_view> titles = {
        {ColumnUse::presence, "flags or counts"}, {ColumnUse::numeric, "measurements"},
        {ColumnUse::category, "categories"},      {ColumnUse::list, "lists of categories"},
        {ColumnUse::words, "bags of words"},      {ColumnUse::ignored, "left out"}};
    std::map<ColumnUse, Line> columns;
    Index missing = 0;
    for (Id column = 0; column < column_count(); ++column) {
      columns[uses_[column]].emplace_back(name_of(column));
      if (uses_[column] != ColumnUse::ignored) missing += profiles_[column].missing;
    }
    for (const auto& [use, names] : columns) {
      sheet_.record(fmt::format("{} ({}): {}", titles.at(use), with_commas(std::ssize(names)),
                                excerpts(names, 8)));
    }
    if (missing > 0 && sheet_.separator != 0) sheet_.record(counted(missing, "missing value"));
    if (const std::string twins = near_twins(cells_.columns()); !twins.empty()) {
      sheet_.warn("the attributes " + twins);
    }
    if (unknown_.size() > 0) {
      sheet_.warn(fmt::format("left out {} that the model does not have: {}",
                              counted(unknown_.size(), "attribute"),
                              excerpts(unknown_.text_of(all_ids(unknown_.size())))));
    }
  }

  RowSource& sheet_;
  ReadContext& reader_;
  const Attributes* old_;
  AttributeCells cells_;
  NumberReader numbers_;
  std::vector<ColumnProfile> profiles_;  // a column each, like the next two
  std::vector<std::optional<ColumnUse>> chosen_;
  std::vector<ColumnUse> uses_;
  std::map<Id, TextColumn> texts_;
  Index described_ = 0;
  Names unknown_;
  AttributeRows rows_;
};

}  // namespace

AttributeRows read_attribute_rows(RowSource& sheet, ReadContext& reader,
                                  const std::string& label_column, const Attributes* old) {
  return AttributeReader(sheet, reader, label_column, old).read();
}

}  // namespace graphkeel
