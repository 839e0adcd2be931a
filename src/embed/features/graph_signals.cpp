#include "embed/features/graph_signals.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "device/backend.hpp"
#include "device/cpu/simd.hpp"
#include "device/mpi/shared_work.hpp"
#include "embed/features/propagated.hpp"
#include "learn/search/neighbours.hpp"

namespace graphkeel {
namespace {

Csr carrying_links(const GraphData& graph, std::span<const float> link_weights,
                   const Context& context) {
  Csr all = adjacency(graph, link_weights, context);
  if (std::ranges::count(all.values, 0) == 0) return all;
  return all.filtered([&](Pair, Index at) { return all.values[at] != 0; });
}

/// That of the rows of `unit` from means.size() on, which follow those `means`. It is measured
/// against the `settled` vectors, or an even sample of them in a large graph.
Array<float> local_density(ConstView unit, ConstView settled, Array<float> means,
                           const Context& context) {
  constexpr Index kMaxProducts = 1 << 22;
  constexpr Index kBlock = 128;  // rows
  Array<Id> landmarks;
  const Index stride = chunk_count(settled.rows, std::max<Index>(kMaxProducts / settled.rows, 256));
  for (Index node = 0; node < settled.rows; node += stride)
    landmarks.push_back(static_cast<Id>(node));
  const Matrix sample = gather_rows(settled, landmarks);
  const RowKernels kernels = best_row_kernels();
  const Index known = std::ssize(means);
  means.resize(unit.rows);
  share_rows(context, {means.data() + known, unit.rows - known, 1}, [&](Share share) {
    context.for_chunks(share.count, kBlock, [&](Index begin, Index end) {
      const Index first = known + share.first + begin;
      const Index count = end - begin;
      Array<float> room(sample.rows() * count + kScoreGroup);
      const View cosines{room.data(), sample.rows(), count};
      multiply_here({sample.view(), transpose(unit.slice(first, count)), cosines});
      for (Index node = first; node < first + count && unit.data == settled.data; ++node) {
        if (node < settled.rows && node % stride == 0)
          cosines(node / stride, node - first) = kExcluded;
      }
      kernels.sums_of_largest(cosines, &means[first]);
      for (float& sum : std::span(means).subspan(first, count)) sum /= kLargestSummed;
    });
  });
  return means;
}

}  // namespace

GraphSignals::GraphSignals(const GraphData& graph,
                           const std::function<Array<float>()>& link_weights,
                           const std::function<CodedAttributes()>& coded, const Embedded& embedded,
                           const SignalConfig& config, const Context& context)
    : embeddings(embedded.unit), nodes(graph.size()), tensors_(config.prepared) {
  const Index n = graph.size();
  const bool spreads = config.needs.spread && !tensors_.has("spread");
  const bool reads_links = spreads || config.needs.paths || !tensors_.has("log_degree");
  const Array<float> weights = reads_links ? link_weights() : Array<float>();
  const auto prepare_attributes = [&] {
    if (config.needs.attributes || spreads) attributes = coded();
    if (!spreads) return;
    const auto spread_by = [&](const Csr& propagation) {
      tensors_.set("spread",
                   spread_inputs(attributes, propagation, config.spread_columns, context));
    };
    if (attributes.sparse.cols == 0) return tensors_.set("spread", Matrix(n, 0));
    if (config.propagation != nullptr) return spread_by(*config.propagation);
    spread_by(normalised_adjacency(graph, weights, config.settled, context));
  };
  context.beside(prepare_attributes, [&] {
    if (config.needs.paths)
      paths = PathCounts(carrying_links(graph, weights, context), config.paths);
  });
  if (config.needs.spread) spread = tensors_.matrix("spread", n);
  if (!tensors_.has("log_degree")) {
    Array<float> logs(n);
    std::ranges::transform(degrees_of(graph, weights), logs.begin(),
                           [](Id degree) { return std::log1p(static_cast<float>(degree)); });
    tensors_.set("log_degree", std::move(logs));
  }
  Array<float> density;
  if (tensors_.has(kLocalDensity)) density = tensors_.vector<float>(kLocalDensity);
  if (std::ssize(density) < embeddings.rows) {
    density =
        local_density(embeddings, embeddings.slice(0, config.settled), std::move(density), context);
    tensors_.set(kLocalDensity, density);
  }

  const auto log_degrees = tensors_.span<float>("log_degree", n);
  for (Id i = 0; i < n; ++i) {
    NodeSignals& own = nodes[i];
    own.log_degree = log_degrees[i];
    own.is_new = i >= config.settled;
    if (embeddings.rows > 0) {
      own.popularity = embedded.popularity[i];
      own.local_density = density[i];
    }
    for (const auto field :
         {&NodeSignals::popularity, &NodeSignals::log_degree, &NodeSignals::local_density})
      average.*field += (own.*field - average.*field) / static_cast<float>(i + 1);
  }
}

GraphSignals::GraphSignals(const GraphSignals& old, Id settled, std::span<const Id> degrees,
                           CodedAttributes coded, Matrix unit, std::span<const float> popularity,
                           Matrix spread_rows, const Context& context)
    : embeddings(unit), attributes(std::move(coded)), spread(spread_rows), average(old.average) {
  const Array<float> density =
      local_density(embeddings, old.embeddings.slice(0, settled), {}, context);
  for (std::size_t k = 0; k < degrees.size(); ++k)
    nodes.push_back({popularity[k], std::log1p(static_cast<float>(degrees[k])), density[k], true});
  tensors_.set("embeddings", std::move(unit));
  tensors_.set("spread", std::move(spread_rows));
}

}  // namespace graphkeel
