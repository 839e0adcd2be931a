#include "labels/features/node_features.hpp"

#include <algorithm>

#include "core/errors.hpp"
#include "core/permutation.hpp"
#include "embed/features/propagated.hpp"
#include "graph/hiding.hpp"

namespace graphkeel {
namespace {

/// Names `values`, which have a column for each of `own`. Each title goes between the two texts.
FeatureColumns derived_columns(const FeatureColumns& own, Matrix values, const std::string& prefix,
                               std::string_view before, std::string_view after) {
  FeatureColumns columns({}, std::move(values));
  for (const NodeFeature& feature : own.features)
    columns.features.push_back(
        feature.derived(prefix, fmt::format("{}{}{}", before, feature.title, after)));
  return columns;
}

/// The standard deviation of each column among a node's neighbours, whose `means` are known.
Matrix spreads_among(const Csr& links, ConstView values, ConstView means, const Context& context) {
  constexpr Index kGrain = 1 << 16;
  Matrix squares(values.rows, values.cols);
  context.for_each(values.size(), kGrain, [to = squares.row(0), from = values.data](Index at) {
    to[at] = from[at] * from[at];
  });
  Matrix spreads = neighbour_means(links, squares, 0, context);
  context.for_each(means.size(), kGrain, [to = spreads.row(0), mean = means.data](Index at) {
    to[at] = std::sqrt(std::max(to[at] - mean[at] * mean[at], 0.0F));
  });
  return spreads;
}

/// For each type, the features that its nodes can have: all but the attributes of other types.
std::vector<Array<Id>> columns_by_type(const GraphData& graph,
                                       std::span<const NodeFeature> features) {
  std::vector<Array<Id>> columns(graph.schema.node_types.size(), all_ids(std::ssize(features)));
  if (!graph.heterogeneous() || !has_type_prefixes(graph)) return columns;
  for (std::size_t type = 0; type < columns.size(); ++type) {
    std::erase_if(columns[type], [&](Id j) {
      return features[j].attribute != kNone &&
             !is_of_type(features[j].title, graph.schema.node_types[type]);
    });
  }
  return columns;
}

FeatureColumns means_along(const RelationPaths& paths, Pair path, const FeatureColumns& own,
                           std::span<const Id> columns, const Context& context) {
  Matrix chosen(own.values.rows(), std::ssize(columns));
  for (Index i = 0; i < chosen.rows(); ++i) {
    for (Index j = 0; j < chosen.cols(); ++j) chosen(i, j) = own.values(i, columns[j]);
  }
  FeatureColumns means({}, paths.means(path, chosen, context));
  for (Id j : columns) {
    means.features.push_back(own.features[j].derived(
        RelationPaths::key_of(path),
        fmt::format("{} of {}", own.features[j].title, paths.title_of(path))));
  }
  return means;
}

}  // namespace

KnownTargets::KnownTargets(Array<Id> labelled, Matrix values, std::vector<std::string> output_names,
                           Id node_count, Id fold_count)
    : nodes(std::move(labelled)),
      names(std::move(output_names)),
      prior(column_means(values)),
      centred(std::move(values)),
      folds(fold_count),
      fold(nodes.size()),
      row_of(node_count, kNone) {
  for (Id row = 0; row < std::ssize(nodes); ++row) {
    row_of[nodes[row]] = row;
    fold[row] = row % folds;
    for (Index k = 0; k < centred.cols(); ++k) centred(row, k) -= prior[k];
  }
  Random(0, "label folds").shuffle(fold);
}

NodeFeatures::NodeFeatures(const GraphData& graph, const OwnColumns& own, ConstView embeddings,
                           const Context& context, Array<Pair> paths,
                           std::span<const std::string> sources)
    : context_(context),
      around_(neighbourhoods_of(graph)),
      paths_(graph, std::move(paths)),
      labelled_types_(labelled_types(graph)),
      wide_(own.wide_inputs(graph.attributes)),
      embeddings_(columns_of(embeddings, 0, std::min<Index>(embeddings.cols, 256))),
      table_width_(std::ssize(own.table())) {
  const FeatureColumns first =
      source_columns(sources, {graph, links(), own, wide_, paths_, context});

  // Each part is copied as it is made, so that they are never all held twice.
  const std::vector<Array<Id>> of_type = columns_by_type(graph, first.features);
  Index width = first.values.cols() * (std::ssize(around_) + 3);
  for (const Pair path : paths_.all()) width += std::ssize(of_type[paths_.end_of(path)]);
  columns_.values = Matrix(graph.size(), width);
  const auto append = [&](const FeatureColumns& part) {
    context.for_each(part.values.rows(), 4096, [&](Index i) {
      std::copy_n(part.values.row(i), part.values.cols(),
                  columns_.values.row(i) + columns_.features.size());
    });
    columns_.features.insert(columns_.features.end(), part.features.begin(), part.features.end());
  };
  append(first);
  const auto means_over = [&](const Neighbourhood& around) {
    return derived_columns(first, neighbour_means(around.links, first.values, 0, context),
                           around.key, "", " of " + around.title);
  };
  const FeatureColumns means = means_over(around_[0]);
  append(means);
  for (const Neighbourhood& around : std::span(around_).subspan(1)) append(means_over(around));
  append(derived_columns(first, neighbour_means(links(), means.values, 0, context), "two_hops", "",
                         " two links away"));
  append(derived_columns(first, spreads_among(links(), first.values, means.values, context),
                         "spread", "spread in ", " of neighbours"));
  for (const Pair path : paths_.all())
    append(means_along(paths_, path, first, of_type[paths_.end_of(path)], context));
}

Index NodeFeatures::bytes(const GraphData& graph, Index outputs, Index rows) {
  constexpr Index kOfLinks = 10;  // columns of structure and activity; twice that with more to say
  const OwnColumnConfig config;
  const Index n = graph.size();
  const bool weighted = !graph.links.weights.empty();
  const Index around = 1 + (graph.one_way() ? 2 : 0) + (weighted ? 2 : 0) +
                       (graph.timed() ? 1 : 0) + std::ssize(common_paths(graph));
  const Index own =
      (around > 1 ? 2 : 1) * kOfLinks +
      std::min<Index>(graph.attributes.count(), config.table_limit(n) + config.components);
  const Index of_each_node = own * (around + 3) + std::max(4 * own, 7 * (outputs + 1));
  const Index of_each_row = own * (around + 3) + outputs * (2 * around + 11);
  return 4 * (n * of_each_node + rows * of_each_row) + 16 * around * graph.link_count() +
         8 * graph.attributes.entry_count();
}

FirstRound NodeFeatures::fit_first_round(const KnownTargets& known) const {
  constexpr Index kMaxRows = 50000;
  Random random(0, "first round");
  const Array<Id> rows = sample(all_ids(std::ssize(known.nodes)), kMaxRows, random);
  const Array<Id> nodes = picked(known.nodes, rows);
  const Matrix values = gather_rows(known.centred, rows);
  const Array<Id> fold = picked(known.fold, rows);
  const FoldedTargets targets{values, fold, known.folds};
  FirstRound round;
  round[kGraphInputs] = ridge_by_fold(gather_rows(columns_.values, nodes), targets, context_);
  if (wide_.sparse.size() > 0 || wide_.dense.cols() > 0)
    round[kWideInputs] = ridge_by_fold(wide_.rows_at(nodes), targets, context_);
  if (embeddings_.cols() > 0)
    round[kEmbeddingInputs] = ridge_by_fold(gather_rows(embeddings_, nodes), targets, context_);
  return round;
}

Matrix NodeFeatures::predictions(const std::string& inputs, const LinearMap& map) const {
  const ConstView dense = inputs == kGraphInputs ? columns_.values.view() : embeddings_.view();
  if (map.weights.rows() != (inputs == kWideInputs ? wide_.sparse.cols : dense.cols))
    fail("The model's regression on '{}' does not fit its graph. Fit it again.", inputs);
  if (inputs != kWideInputs) return map.of(dense, context_);
  Matrix predicted(links().rows(), map.weights.cols());
  wide_.multiply(map.weights, predicted, context_);
  return predicted;
}

FeatureColumns NodeFeatures::at(std::span<const Id> nodes, const KnownTargets& known,
                                const FirstRound& first_round) const {
  FeatureColumns all;
  const Index first = columns_.values.cols();
  for (Id fold = 0; fold <= known.folds; ++fold) {
    Array<Id> rows = all_ids(std::ssize(nodes));
    std::erase_if(rows, [&](Id row) { return known.fold_of(nodes[row]) != fold; });
    if (rows.empty()) continue;
    const FeatureColumns part = label_columns(picked(nodes, rows), fold, known, first_round);
    if (all.features.empty()) {
      all = {columns_.features, Matrix(std::ssize(nodes), first + part.values.cols())};
      all.features.insert(all.features.end(), part.features.begin(), part.features.end());
    }
    context_.for_each(std::ssize(rows), 1024, [&](Index k) {
      float* row = all.values.row(rows[k]);
      std::copy_n(columns_.values.row(nodes[rows[k]]), first, row);
      std::copy_n(part.values.row(k), part.values.cols(), row + first);
    });
  }
  return all;
}

}  // namespace graphkeel
