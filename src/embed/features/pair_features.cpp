#include "embed/features/pair_features.hpp"

#include <algorithm>
#include <utility>

#include "device/backend.hpp"
#include "device/mpi/shared_work.hpp"
#include "learn/search/neighbours.hpp"

namespace graphkeel {
namespace {

template <class Form>
struct Term {
  Id feature;
  float weight;
  Form compute;
};

/// The features of one form that have a weight.
template <class Form>
std::vector<Term<Form>> terms_of(const PairMix& mix) {
  std::vector<Term<Form>> terms;
  for (Id feature : mix.weights.used()) {
    if (const Form* compute = std::get_if<Form>(&pair_feature_table()[feature].compute))
      terms.push_back({feature, mix.weights[feature], *compute});
  }
  return terms;
}

/// A feature that depends on the two ends alone.
float of_ends(const PairFeature& feature, const NodeSignals& a, const NodeSignals& b) {
  if (const auto* each = std::get_if<OfEachEnd>(&feature.compute)) return (*each)(a) + (*each)(b);
  return std::get<OfBothEnds>(feature.compute)(a, b);
}

/// row += weight * rows[source] transpose(rows)
void add_sparse_dots(const Csr& rows, const Csr& columns, Id source, float weight, float* row) {
  for (Index at = rows.offsets[source]; at < rows.offsets[source + 1]; ++at) {
    const Id column = rows.columns[at];
    const float scale = weight * rows.values[at];
    for (Index k = columns.offsets[column]; k < columns.offsets[column + 1]; ++k)
      row[columns.columns[k]] += scale * columns.values[k];
  }
}

/// The same by reading every row.
void add_sparse_dots(const Csr& rows, Id source, float weight, float* row) {
  Array<float> scales(rows.cols);
  for (Index at = rows.offsets[source]; at < rows.offsets[source + 1]; ++at)
    scales[rows.columns[at]] = weight * rows.values[at];
  for (Index i = 0; i < rows.rows(); ++i) {
    for (Index at = rows.offsets[i]; at < rows.offsets[i + 1]; ++at)
      row[i] += scales[rows.columns[at]] * rows.values[at];
  }
}

}  // namespace

float PairMix::operator()(const float* values, std::span<const Id> features) const {
  float sum = offset;
  for (Id feature : features) sum += weights[feature] * *values++;
  return sum;
}

PairMix PairFeatures::mix(const PairWeights& weights, float popularity) const {
  PairMix mix{weights};
  for (Id k : weights.used()) {
    const PairFeature& feature = pair_feature_table()[k];
    if (!feature.is_popularity) continue;
    mix.offset +=
        (1 - popularity) * weights[k] * of_ends(feature, signals_.average, signals_.average);
    mix.weights[k] *= popularity;
  }
  return mix;
}

Array<Paths> PairFeatures::paths_of(std::span<const Pair> pairs, const Context& context,
                                    const RowPatch* new_nodes) const {
  constexpr Index kWorthWalking = 8;  // pairs in a row with one source
  Array<Paths> paths(pairs.size());
  context.for_chunks(std::ssize(pairs), 1024, [&](Index first, Index last) {
    for (Index p = first, count = 0; p < last; p += count) {
      const auto rest = pairs.subspan(p, last - p);
      count = std::ranges::find_if(rest, [&](Pair pair) { return pair.first != rest[0].first; }) -
              rest.begin();
      if (count >= kWorthWalking || new_nodes != nullptr) {
        signals_.paths.between(rest.first(count), std::span(paths).subspan(p, count), new_nodes);
      } else {
        for (Index k = 0; k < count; ++k) paths[p + k] = signals_.paths.between(rest[k]);
      }
    }
  });
  return paths;
}

Matrix PairFeatures::of(std::span<const Pair> pairs, std::span<const Id> features,
                        const Context& context) const {
  return share_matrix(context, std::ssize(pairs), std::ssize(features), [&](Share share) {
    const std::span<const Pair> own = share.of(pairs);
    return values_from(
        signals_, own, [&] { return paths_of(own, context); }, features, context);
  });
}

Matrix PairFeatures::values_from(const GraphSignals& firsts, std::span<const Pair> pairs,
                                 const PathFinder& find_paths, std::span<const Id> features,
                                 const Context& context) const {
  const Array<NodeSignals>& nodes = signals_.nodes;
  Matrix values(std::ssize(pairs), std::ssize(features));
  Array<Paths> paths;
  for (Index k = 0; k < values.cols(); ++k) {
    const PairFeature& feature = pair_feature_table()[features[k]];
    const auto fill = [&](const auto& value_of) {
      context.for_each(values.rows(), 1024, [&](Index p) { values(p, k) = value_of(p, pairs[p]); });
    };
    if (const auto* dense = std::get_if<OfDenseRows>(&feature.compute)) {
      const Array<float> dots = pair_products(pairs, (*dense)(firsts), (*dense)(signals_), context);
      fill([&](Index p, Pair) { return dots[p]; });
    } else if (const auto* sparse = std::get_if<OfSparseRows>(&feature.compute)) {
      fill([&](Index, Pair pair) {
        return (*sparse)(firsts).dot(pair.first, (*sparse)(signals_), pair.second);
      });
    } else if (const auto* of_paths = std::get_if<OfPaths>(&feature.compute)) {
      if (paths.empty()) paths = find_paths();
      fill([&](Index p, Pair pair) {
        return paths[p].any() ? (*of_paths)(paths[p], firsts.nodes[pair.first], nodes[pair.second])
                              : 0;
      });
    } else {
      fill([&](Index, Pair pair) {
        return of_ends(feature, firsts.nodes[pair.first], nodes[pair.second]);
      });
    }
  }
  return values;
}

Array<float> PairFeatures::scores(std::span<const Pair> pairs, const PairMix& mix,
                                  const Context& context) const {
  constexpr std::size_t kBatch = 1 << 16;  // so that the features stay in the cache
  const Array<Id> used = mix.weights.used();
  Array<float> mixed(pairs.size());
  for (std::size_t first = 0; first < pairs.size(); first += kBatch) {
    const Matrix values =
        of(pairs.subspan(first, std::min(kBatch, pairs.size() - first)), used, context);
    for (Index p = 0; p < values.rows(); ++p) mixed[first + p] = mix(values.row(p), used);
  }
  return mixed;
}

Array<float> PairFeatures::scores_from(const PairFeatures& firsts, std::span<const Pair> pairs,
                                       const PathFinder& paths, const PairMix& mix,
                                       const Context& context) const {
  const Array<Id> used = mix.weights.used();
  const Matrix values = values_from(firsts.signals_, pairs, paths, used, context);
  Array<float> mixed(pairs.size());
  for (Index p = 0; p < values.rows(); ++p) mixed[p] = mix(values.row(p), used);
  return mixed;
}

Array<float> PairFeatures::end_scores(const PairMix& mix) const {
  Array<float> sums(signals_.nodes.size());
  for (const auto& term : terms_of<OfEachEnd>(mix)) {
    for (std::size_t i = 0; i < sums.size(); ++i)
      sums[i] += term.weight * term.compute(signals_.nodes[i]);
  }
  return sums;
}

FactorisedScore PairFeatures::factors(const PairMix& mix, const Context& context) const {
  FactorisedScore score{.bias = end_scores(mix)};
  for (const auto& term : terms_of<OfDenseRows>(mix)) {
    const ConstView rows = term.compute(signals_);
    if (rows.cols > 0) score.borrowed.push_back(rows);
    score.weights.insert(score.weights.end(), rows.cols, term.weight);
  }
  std::vector<Matrix> owned;
  std::vector<ConstView> parts;
  for (const auto& term : terms_of<OfBothEnds>(mix)) {
    const auto factorise = pair_feature_table()[term.feature].factorise;
    if (factorise == nullptr) continue;
    FeatureFactors own = factorise(signals_);
    parts.push_back(std::as_const(owned.emplace_back(std::move(own.vectors))).view());
    for (float weight : own.weights) score.weights.push_back(term.weight * weight);
    for (std::size_t i = 0; i < own.bias.size(); ++i) score.bias[i] += term.weight * own.bias[i];
  }
  if (!parts.empty()) score.vectors = side_by_side(parts, context);
  return score;
}

void PairFeatures::score_rows(std::span<const Id> sources, const PairMix& mix, View scores,
                              const Context& context) const {
  const Array<NodeSignals>& nodes = signals_.nodes;
  constexpr Index kWorthTransposing = 4;  // sources
  const Array<float> own = end_scores(mix);
  const auto of_both_ends = terms_of<OfBothEnds>(mix);
  const auto of_paths = terms_of<OfPaths>(mix);
  const auto sparse = terms_of<OfSparseRows>(mix);
  context.for_chunks(scores.rows, 4, [&](Index first, Index last) {
    Array<Paths> paths(of_paths.empty() ? 0 : nodes.size());
    for (Index s = first; s < last; ++s) {
      const Id source = sources[s];
      float* row = scores.row(s);
      for (Index j = 0; j < scores.cols; ++j) row[j] = mix.offset + own[source] + own[j];
      for (const auto& term : of_both_ends) {
        for (Index j = 0; j < scores.cols; ++j)
          row[j] += term.weight * term.compute(nodes[source], nodes[j]);
      }
      for (const auto& term : sparse) {
        const Csr& rows = term.compute(signals_);
        if (scores.rows < kWorthTransposing) {
          add_sparse_dots(rows, source, term.weight, row);
        } else {
          const Csr& columns = transposed_[term.feature].get([&] { return rows.transposed(); });
          add_sparse_dots(rows, columns, source, term.weight, row);
        }
      }
      if (!of_paths.empty()) signals_.paths.add_from(source, paths);
      for (std::size_t j = 0; j < paths.size(); ++j) {
        if (!paths[j].any()) continue;
        for (const auto& term : of_paths)
          row[j] += term.weight * term.compute(paths[j], nodes[source], nodes[j]);
        paths[j] = {};
      }
    }
  });
  const auto backend = make_cpu_backend(context);
  for (const auto& term : terms_of<OfDenseRows>(mix)) {
    const ConstView rows = term.compute(signals_);
    if (rows.cols > 0)
      backend->gemm(
          {gather_rows(rows, sources).view(), transpose(rows), scores, Write::add, term.weight});
  }
}

}  // namespace graphkeel
