#include "forecast/word_model.hpp"

#include <algorithm>

#include "core/errors.hpp"
#include "core/permutation.hpp"
#include "forecast/features/row_values.hpp"
#include "formats/file/name_tensors.hpp"
#include "learn/statistics/ridge.hpp"

namespace graphkeel {
namespace {

constexpr Id kWordFolds = 5;

/// The distinct rows among some examples, in the order of their first ones, with their mean
/// targets.
struct RowTargets {
  RowTargets(const Examples& examples, Index count, Index outputs, Id table_rows) {
    Array<Id> place(table_rows, kNone);
    Array<float> counts;
    for (const Id row : std::span(examples.questions.rows).first(count)) {
      if (place[row] == kNone) place[rows.emplace_back(row)] = static_cast<Id>(counts.size());
      counts.resize(rows.size());
      ++counts[place[row]];
    }
    targets = Matrix(std::ssize(rows), outputs);
    const Id classes = examples.classes.size();
    for (Index i = 0; i < count; ++i) {
      const Id at = place[examples.questions.rows[i]];
      for (Id k = 0; k < outputs; ++k) {
        const float label = examples.labels[i];
        const float is_it = label == static_cast<float>(classes == 2 ? 1 : k) ? 1 : 0;
        targets(at, k) += (classes == 0 ? signed_root(label) : is_it) / counts[at];
      }
    }
    const Array<float> means = column_means(targets);
    for (Index at = 0; at < targets.rows(); ++at) {
      for (Id k = 0; k < outputs; ++k) targets(at, k) -= means[k];
    }
  }

  Array<Id> rows;
  Matrix targets;
};

/// By its id, so that a row keeps its fold in later tables.
Id word_fold(const DataTable& table, Id row) {
  return static_cast<Id>(stream_key(std::string(table.ids[row]).c_str()) % kWordFolds);
}

}  // namespace

WordModel::WordModel(const Tensors& saved) : terms_(get_names(saved, "terms")) {
  weights_ = Matrix(saved.matrix("weights", terms_.size()));
}

Tensors WordModel::tensors() const {
  Tensors saved;
  put_names(saved, "terms", terms_);
  saved.set("weights", Matrix(weights_.view()));
  return saved;
}

WordModel::WordModel(const Database& database, const Examples& examples, const TableColumns& late) {
  constexpr Id kFewTerms = 16;
  constexpr Id kMostOutputs = 8;
  const DataTable& table = database.subject();
  const Attributes& columns = table.columns;
  if (database.labels().of_links() || columns.count() < kFewTerms) return;
  Array<bool> seen(table.rows);
  Array<Id> holders(columns.count());
  for (const Id row : examples.questions.rows) {
    if (seen[row]) continue;
    seen[row] = true;
    for (const Id j : columns.values->row(row)) ++holders[j];
  }
  for (Id j = 0; j < columns.count(); ++j) {
    if (holders[j] > 1 && !columns.is_numeric(j) && !columns.is_piece(j) && !is_outcome(table, j) &&
        !is_late(table, j, late))
      terms_.add(columns.names[j]);
  }
  if (terms_.size() < kFewTerms) terms_ = {};
  const Id classes = examples.classes.size();
  weights_ = Matrix(
      terms_.size(),
      terms_.size() == 0 ? 0 : kWordFolds * (classes <= 2 ? 1 : std::min(classes, kMostOutputs)));
}

Csr WordModel::inputs(const DataTable& table, std::span<const Id> rows) const {
  const Array<Id> term_of = numbers_among(table.columns.names, terms_);
  Csr all{.cols = terms_.size()};
  for (const Id row : rows) {
    for (const Id j : table.columns.values->row(row)) {
      if (term_of[j] != kNone) all.add(term_of[j], 1);
    }
    const Index count = all.size() - all.offsets.back();
    std::fill(all.values.end() - count, all.values.end(), 1 / std::sqrt(static_cast<float>(count)));
    all.end_row();
  }
  return all;
}

void WordModel::fit(const Database& database, const Examples& examples, Index count,
                    const Context& context) {
  if (width() == 0) return;
  const DataTable& table = database.subject();
  const RowTargets known(examples, count, width(), table.rows);
  Array<Id> folds;
  for (const Id row : known.rows) folds.push_back(word_fold(table, row));
  const std::vector<LinearMap> maps =
      ridge_by_fold(inputs(table, known.rows), {known.targets, folds, kWordFolds}, context);
  std::vector<ConstView> of_folds;
  for (Id fold = 0; fold < kWordFolds; ++fold) of_folds.push_back(maps[fold].weights);
  weights_ = side_by_side(of_folds);
}

Index WordModel::width() const { return weights_.cols() / kWordFolds; }

std::vector<std::string> WordModel::titles(const Names& classes) const {
  std::vector<std::string> all;
  for (Id k = 0; k < width(); ++k)
    all.push_back("score of its words and categories" + (classes.size() > 2 && k < classes.size()
                                                             ? fmt::format(" for {}", classes[k])
                                                             : ""));
  return all;
}

void WordModel::fill(const Database& database, std::span<const Id> rows, ColumnRange out) const {
  if (width() == 0) return;
  const Csr words = inputs(database.subject(), rows);
  for (Index i = 0; i < words.rows(); ++i) {
    std::fill_n(out.row(i), width(), 0);
    const Index first = word_fold(database.subject(), rows[i]) * width();
    for (Index at = words.offsets[i]; at < words.offsets[i + 1]; ++at) {
      for (Index k = 0; k < width(); ++k)
        out.row(i)[k] += words.values[at] * weights_(words.columns[at], first + k);
    }
  }
}

}  // namespace graphkeel
