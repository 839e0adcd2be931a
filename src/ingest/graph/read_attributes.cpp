#include "ingest/graph/read_attributes.hpp"

#include <algorithm>
#include <map>

#include "core/permutation.hpp"
#include "core/text.hpp"
#include "formats/table/column_names.hpp"
#include "formats/table/list_cells.hpp"
#include "formats/table/time_reader.hpp"
#include "ingest/graph/attribute_columns.hpp"
#include "ingest/inspect/unmatched.hpp"

namespace graphkeel {
namespace {

/// Two passes over an input: the first decides how to read each column, the second reads it.
class AttributeReader {
 public:
  AttributeReader(RowSource& table, ReadContext& reader, const std::string& label_column,
                  const Attributes* old)
      : table_(table),
        reader_(reader),
        old_(old),
        cells_(table, reader, label_column),
        numbers_(table, cells_.value_columns(), reader.options.decimal) {}

  AttributeRows read() {
    rows_.source = table_.name;
    found_ = find_column_uses(table_, cells_, numbers_, reader_, old_);
    rows_.nodes = std::move(found_.nodes);
    if (old_ != nullptr) {
      rows_.names = IdPool(old_->names);
      rows_.kinds = old_->kinds;
    }
    collect();
    add_terms();
    note_columns();
    if (!reader_.options.rows_are_nodes) show_first_rows();
    reader_.close(table_, "attributes", found_.rows);
    return std::move(rows_);
  }

 private:
  std::string_view name_of(Id column) const { return cells_.columns()[column]; }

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

  TextColumn& text_column(Id column, const std::string& stem) {
    const auto shared = reader_.shared_texts.find(stem);
    return shared != reader_.shared_texts.end() ? shared->second
                                                : texts_.try_emplace(column, stem).first->second;
  }

  void add_text(Id node, Id column, std::string_view text) {
    const std::string stem = cells_.stem_of(column);
    if (found_.uses[column] == ColumnUse::words) return text_column(column, stem).add(node, text);
    const auto add_category = [&](std::string_view value) {
      const std::string name = stem + kCategoryMark + std::string(value);
      const Id attribute = attribute_called(name, AttributeKind::presence);
      if (attribute == kNone) found_.unknown.add(name);
      add(node, attribute, 1);
    };
    if (found_.uses[column] == ColumnUse::category) return add_category(text);
    std::string items(text);
    if (cells_.type_of(column) == Declared::tokens) std::ranges::replace(items, ' ', '|');
    std::ranges::for_each(list_items(items), add_category);
  }

  void add_terms() {
    const auto add_term = [&](Id node, const std::string& name, AttributeKind kind, float count) {
      add(node, attribute_called(name, kind), count);
    };
    for (auto& [column, text] : texts_) {
      if (old_ != nullptr) {
        const int version = reader_.options.known_tokenizer;
        text.count_terms(version, /*with_pieces=*/version > 1, add_term);
        continue;
      }
      const Id before = rows_.names.size();
      table_.record(fmt::format("in {}, {}", cells_.title_of(column),
                                text.kept_terms(reader_.options.vocabulary, add_term)));
      if (rows_.names.size() > before) continue;
      table_.warn(
          fmt::format("{} has no word or piece that enough nodes share. Lower --min-frequency",
                      cells_.title_of(column)));
    }
  }

  /// Returns the place of each column in it, or kNone.
  Array<Id> start_dense_block(std::span<const Id> attribute_of) {
    Array<Id>& block = rows_.dense.attributes;
    block =
        old_ != nullptr
            ? old_->dense.attributes
            : picked(attribute_of,
                     vector_columns(cells_.columns(), found_.uses, found_.profiles,
                                    reader_.options.node_type.empty() ? cells_.node_count()
                                                                      : std::ssize(rows_.nodes)));
    const Index cells = std::ssize(block) * cells_.node_count();
    require_room(8.0 * static_cast<double>(cells), table_.name);
    rows_.dense.values.assign(cells, NAN);
    if (!block.empty())
      table_.record(counted(std::ssize(block), "numbered measurement") + " kept as one vector");
    Array<Id> of_attribute(rows_.names.size(), kNone);
    for (Id k = 0; k < std::ssize(block); ++k) of_attribute[block[k]] = k;
    Array<Id> places;
    for (Id attribute : attribute_of)
      places.push_back(attribute == kNone ? kNone : of_attribute[attribute]);
    return places;
  }

  void add_dense(Id node, Id column, Id place, float value) {
    const float earlier =
        std::exchange(rows_.dense.values[node * std::ssize(rows_.dense.attributes) + place], value);
    if (!std::isnan(earlier) && earlier != value)
      refuse_two_values(table_.name, reader_.nodes.names()[node], name_of(column), earlier, value);
  }

  double days_in(Id column, const Row& row, Index at) {
    if (row[at].empty() || (!row[at].text.empty() && is_missing_mark(row[at].text)) ||
        row[at].text == "NaT")
      return kMissing;
    const std::string& order = reader_.reading.cells.at(cells_.stem_of(column));
    std::string buffer;
    const double seconds = calendar_seconds(row[at].spelled(buffer), order == "month-first");
    if (std::isnan(seconds)) {
      table_.fail_at(row, "{} in {} is not a {}{}. Correct it, or leave it empty.",
                     excerpt(row[at]), cells_.title_of(column), order,
                     order == "date" ? "" : " date");
    }
    return seconds / 86400;
  }

  void collect() {
    Array<Id> attribute_of(cells_.column_count(), kNone);
    Index entries = 0;
    for (Id column = 0; column < cells_.column_count(); ++column) {
      const bool numeric =
          found_.uses[column] == ColumnUse::numeric || found_.uses[column] == ColumnUse::date;
      if (!numeric && found_.uses[column] != ColumnUse::presence) continue;
      attribute_of[column] = attribute_called(
          cells_.stem_of(column), numeric ? AttributeKind::numeric : AttributeKind::presence);
    }
    const Array<Id> dense_place = start_dense_block(attribute_of);
    for (Id column = 0; column < cells_.column_count(); ++column) {
      if (attribute_of[column] == kNone || dense_place[column] != kNone) continue;
      entries += found_.uses[column] == ColumnUse::numeric ? found_.profiles[column].numbers
                                                           : found_.profiles[column].nonzero;
    }
    require_room(28.0 * static_cast<double>(entries), table_.name);
    rows_.cells.reserve(entries);
    rows_.values.reserve(entries);
    std::string buffer;
    cells_.each([&](Id node, Id column, const Row& row, Index at) {
      if (found_.uses[column] == ColumnUse::ignored) return;
      if (attribute_of[column] == kNone) {
        if (!is_missing_text(row[at])) add_text(node, column, row[at].spelled(buffer));
        return;
      }
      const auto value = static_cast<float>(found_.uses[column] == ColumnUse::date
                                                ? days_in(column, row, at)
                                                : numbers_.read(row, at).value_or(kMissing));
      if (std::isnan(value)) return;
      if (dense_place[column] != kNone)
        return add_dense(node, column, dense_place[column], value + 0.0F);
      const bool numeric = rows_.kinds[attribute_of[column]] == AttributeKind::numeric;
      if (!numeric && value < 0) {
        table_.fail_at(row, "{} is negative, but {} is a flag or count in the model.",
                       excerpt(row[at]), cells_.title_of(column));
      }
      if (numeric || value > 0) add(node, attribute_of[column], value + 0.0F);  // -0 becomes 0
    });
  }

  void show_first_rows() {
    constexpr std::size_t kShownValues = 6;
    const auto first =
        std::span(rows_.nodes).first(std::min<std::size_t>(kShownRows, rows_.nodes.size()));
    std::vector<Line> values(first.size());
    const auto show = [&](Id node, Id attribute, float value) {
      const std::size_t k = std::ranges::find(first, node) - first.begin();
      if (k == first.size() || values[k].size() > kShownValues || std::isnan(value)) return;
      const std::string name = excerpt(rows_.names.names()[attribute]);
      const bool flag = value == 1 && rows_.kinds[attribute] != AttributeKind::numeric;
      values[k].push_back(values[k].size() == kShownValues ? "..."
                          : flag                           ? name
                                                           : fmt::format("{} {}", name, value));
    };
    for (std::size_t at = 0; at < rows_.cells.size(); ++at)
      show(rows_.cells[at].first, rows_.cells[at].second, rows_.values[at]);
    const Index width = std::ssize(rows_.dense.attributes);
    for (std::size_t k = 0; k < first.size(); ++k) {
      for (Index j = 0; j < width; ++j)
        show(first[k], rows_.dense.attributes[j], rows_.dense.values[first[k] * width + j]);
      table_.first_rows.push_back(excerpt(reader_.nodes.names()[first[k]]) + " has " +
                                  (values[k].empty() ? "nothing" : join(values[k])));
    }
  }

  void note_columns() {
    static const std::map<ColumnUse, std::string_view> titles = {
        {ColumnUse::presence, "flags or counts"},
        {ColumnUse::numeric, "measurements"},
        {ColumnUse::category, "categories"},
        {ColumnUse::list, "lists of categories"},
        {ColumnUse::date, "dates, as days since 1970"},
        {ColumnUse::words, "bags of words"},
        {ColumnUse::ignored, "left out"}};
    std::map<ColumnUse, Array<Id>> columns;
    Index missing = 0;
    for (Id column = 0; column < cells_.column_count(); ++column) {
      columns[found_.uses[column]].push_back(column);
      if (found_.uses[column] != ColumnUse::ignored) missing += found_.profiles[column].missing;
    }
    for (const auto& [use, names] : columns) {
      table_.record(fmt::format("{} ({}): {}", titles.at(use), with_commas(std::ssize(names)),
                                cells_.titles_of(names)));
    }
    if (missing > 0 && table_.separator != 0) table_.record(counted(missing, "missing value"));
    if (const std::string twins = near_twins(cells_.columns()); !twins.empty()) {
      table_.warn("the attributes " + twins);
    }
    if (found_.unknown.size() > 0) {
      table_.warn(fmt::format("left out {} that the model does not have: {}",
                              counted(found_.unknown.size(), "attribute"),
                              excerpts(found_.unknown.text_of(all_ids(found_.unknown.size())))));
    }
  }

  RowSource& table_;
  ReadContext& reader_;
  const Attributes* old_;
  AttributeCells cells_;
  NumberReader numbers_;
  ColumnUses found_;
  std::map<Id, TextColumn> texts_;
  AttributeRows rows_;
};

}  // namespace

AttributeRows shared_text_rows(ReadContext& reader) {
  AttributeRows rows{.source = "the shared columns of text"};
  for (auto& [stem, text] : reader.shared_texts) {
    const std::string kept =
        text.kept_terms(reader.options.vocabulary,
                        [&](Id node, const std::string& name, AttributeKind kind, float count) {
                          rows.cells.push_back({node, rows.names.add(name)});
                          rows.values.push_back(count);
                          rows.kinds.resize(rows.names.size(), kind);
                        });
    reader.reading.remarks.push_back(
        fmt::format("The tables share the words of {}: {}.", excerpt(stem), kept));
  }
  return rows;
}

AttributeRows read_attribute_rows(RowSource& table, ReadContext& reader,
                                  const std::string& label_column, const Attributes* old) {
  const ReadOptions& options = reader.options;
  spread_vectors(table, [&](Index column, bool likely) {
    const auto names_it = [&](const std::string& wanted) {
      return column_called(table, wanted) == column;
    };
    for (const Line& named : {options.text, options.categories, options.lists, options.ignore,
                              Line{label_column, options.id_column}}) {
      if (std::ranges::any_of(named, names_it)) return false;
    }
    if ((column == 0 && !options.rows_are_nodes) || means(table.title(column), Meaning::node))
      return false;
    if (old == nullptr || table.header.empty())
      return likely || std::ranges::any_of(options.numeric, names_it);
    return old->names.find(options.column_prefix() + table.header[column] + "0") != kNone;
  });
  return AttributeReader(table, reader, label_column, old).read();
}

}  // namespace graphkeel
