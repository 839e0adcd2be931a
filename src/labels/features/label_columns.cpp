// The features that labels enter.
#include <algorithm>

#include "core/errors.hpp"
#include "device/backend.hpp"
#include "embed/features/propagated.hpp"
#include "labels/features/node_features.hpp"
#include "learn/statistics/linear_algebra.hpp"

namespace graphkeel {
namespace {

/// n x (outputs + 1): the centred targets of the nodes outside a fold, and a 1 that counts them.
Matrix label_mass(const KnownTargets& known, Id fold) {
  const Index outputs = known.centred.cols();
  Matrix mass(std::ssize(known.row_of), outputs + 1);
  for (Id row = 0; row < std::ssize(known.nodes); ++row) {
    if (known.fold[row] == fold) continue;
    std::copy_n(known.centred.row(row), outputs, mass.row(known.nodes[row]));
    mass(known.nodes[row], outputs) = 1;
  }
  return mass;
}

/// Multiplies each node's row by scale / (base + its degree).
Matrix over_degrees(Matrix rows, const Csr& links, float base, float scale = 1) {
  for (Index i = 0; i < rows.rows(); ++i) {
    const float factor = scale / (base + static_cast<float>(links.count(i)));
    for (Index k = 0; k < rows.cols(); ++k) rows(i, k) *= factor;
  }
  return rows;
}

/// Gathers columns that come one for each output.
class OutputColumns {
 public:
  explicit OutputColumns(const KnownTargets& known) : names_(known.names) {}

  /// "{}" in the title stands for the output's name.
  void add(const std::string& key, const std::string& title, Matrix values) {
    FeatureColumns& part = parts_.emplace_back(std::vector<NodeFeature>(), std::move(values));
    const std::size_t mark = title.find("{}");
    for (Id k = 0; k < std::ssize(names_); ++k) {
      part.features.push_back(
          {fmt::format("{}/{}", key, k),
           mark == std::string::npos ? title : std::string(title).replace(mark, 2, names_[k]),
           kNone, k});
    }
  }

  /// From sums of a label_mass(): the mean, shrunk to the prior, and the sum.
  void add_mass(const std::string& key, const std::string& title, ConstView mass,
                bool with_sum = true, float prior_weight = 0.5F) {
    const Index outputs = mass.cols - 1;
    Matrix means(mass.rows, outputs);
    Matrix sums(mass.rows, outputs);
    for (Index i = 0; i < mass.rows; ++i) {
      for (Index k = 0; k < outputs; ++k) {
        means(i, k) = mass(i, k) / (mass(i, outputs) + prior_weight);
        sums(i, k) = std::asinh(mass(i, k));
      }
    }
    add("mean/" + key, title, std::move(means));
    if (with_sum) add("sum/" + key, title, std::move(sums));
  }

  FeatureColumns columns() const { return side_by_side(parts_); }

 private:
  const std::vector<std::string>& names_;
  std::vector<FeatureColumns> parts_;
};

}  // namespace

Array<Id> prediction_columns(std::span<const std::string> keys, const std::string& inputs,
                             Index outputs) {
  Array<Id> columns;
  for (Index k = 0; k < outputs; ++k) {
    const auto found = std::ranges::find(keys, fmt::format("predicted/{}/{}", inputs, k));
    if (found == keys.end()) return {};
    columns.push_back(static_cast<Id>(found - keys.begin()));
  }
  return columns;
}

FeatureColumns NodeFeatures::label_columns(std::span<const Id> nodes, Id fold,
                                           const KnownTargets& known,
                                           const FirstRound& first_round) const {
  constexpr Index kMaxProducts = 32;
  const Index n = links().rows();
  const Index outputs = known.centred.cols();
  const Csr near = links().rows_at(nodes);
  const auto backend = make_cpu_backend(context_);
  const auto sums_over = [&](const Csr& around, ConstView rows) {
    return product_of(around, rows, *backend);
  };
  const auto mean_near = [&](ConstView rows) { return neighbour_means(near, rows, 0, context_); };
  const auto mean_of_all = [&](ConstView rows) {
    return neighbour_means(links(), rows, 0, context_);
  };
  OutputColumns columns(known);

  const Matrix mass = label_mass(known, fold);
  for (const Neighbourhood& around : around_) {
    columns.add_mass(around.key, "{} among " + around.title,
                     sums_over(around.links.rows_at(nodes), mass));
  }
  const Matrix heard = mean_of_all(mass);
  columns.add_mass("two_hops", "{} two links away", sums_over(near, heard));
  columns.add_mass("three_hops", "{} three links away", sums_over(near, mean_of_all(heard)), false);

  // A neighbour with few links says more than a hub. One with a single link has weight 1.
  const Matrix light = over_degrees(Matrix(mass.view()), links(), 3, 4);
  const Matrix light_heard = over_degrees(sums_over(links(), light), links(), 1);
  columns.add_mass("light", "{} among neighbours", sums_over(near, light), false);
  columns.add_mass("light_two_hops", "{} two links away", sums_over(near, light_heard), false);

  constexpr float kLightPrior = 0.02F;  // these masses are means, so each is at most 1
  for (const Pair path : paths_.all()) {
    const std::string key = RelationPaths::key_of(path);
    const auto along = [&](ConstView rows) {
      return gather_rows(paths_.means(path, rows, context_), nodes);
    };
    if (labelled_types_[paths_.end_of(path)])
      columns.add_mass(key, "{} among " + paths_.title_of(path), along(mass), false, kLightPrior);
    columns.add_mass(key + "_and_back", "{} of those that share its " + paths_.title_of(path),
                     along(paths_.means_back(path, mass, context_)), false, kLightPrior);
  }

  // What a neighbour's neighbours say depends on what that neighbour is.
  for (Index j = 0; j < table_width_ && table_width_ * outputs <= kMaxProducts; ++j) {
    Matrix products(n, outputs);
    for (Index i = 0; i < n; ++i) {
      for (Index k = 0; k < outputs; ++k) products(i, k) = columns_.values(i, j) * heard(i, k);
    }
    const NodeFeature& feature = columns_.features[j];
    columns.add("through/" + feature.key, "{} around neighbours, by their " + feature.title,
                mean_near(products));
  }

  for (const auto& [inputs, maps] : first_round) {
    Matrix predicted = predictions(inputs, maps[std::min<Index>(fold, std::ssize(maps) - 1)]);
    const std::string title = inputs == kEmbeddingInputs ? "embedding" : kWideTitle;
    columns.add("predicted/" + inputs, title, gather_rows(predicted, nodes));
    if (inputs == kWideInputs) {
      columns.add("predicted_near/wide", title + " of neighbours", mean_near(predicted));
      columns.add("predicted_far/wide", title + " two links away",
                  mean_near(mean_of_all(predicted)));
      continue;
    }
    // Where a label is known, it replaces the prediction, and their difference is a residual.
    Matrix residuals(mass.view());
    for (Id node : known.nodes) {
      for (Index k = 0; k < outputs && mass(node, outputs) > 0; ++k) {
        residuals(node, k) -= predicted(node, k);
        predicted(node, k) = mass(node, k);
      }
    }
    columns.add("believed/" + inputs, "{} among neighbours", mean_near(predicted));
    columns.add_mass("residual/" + inputs, "{} among neighbours", sums_over(near, residuals),
                     false);
  }
  return columns.columns();
}

}  // namespace graphkeel
