#include "embed/lane/lane.hpp"

#include "core/errors.hpp"
#include "device/functors/matrix_cells.hpp"
#include "embed/common/probed_learner.hpp"
#include "embed/common/truths.hpp"
#include "embed/lane/similarity.hpp"
#include "embed/lane/subspace.hpp"
#include "learn/statistics/linear_algebra.hpp"

namespace graphkeel {
namespace {

OptionSpecs lane_options() {
  return {{"alpha1", 43.0, "The weight of the attributes, when there are labels", 0},
          {"alpha2", 36.0, "The weight of the labels", 0},
          {"beta1", 8.0, "The weight of the attributes, when there are no labels", 0},
          {"beta2", 0.1, "Then, how strongly they are tied to the links", 0},
          {"delta1", 0.97, "The weight of a new node's links", 0},
          {"delta2", 1.6, "The weight of a new node's attributes", 0}};
}

Csr links_and_loops(const GraphData& graph) {
  const Csr links = adjacency(graph, graph.links.weights);
  Array<Pair> cells = links.cells();
  Array<float> values = links.values;
  for (Id node = 0; node < graph.size(); ++node) cells.push_back({node, node});
  values.resize(cells.size(), 1);
  return Csr::from_cells(graph.size(), graph.size(), cells, values);
}

/// A new node is its links times one map plus its attributes times another.
Matrix mapped(const Csr& links, const Csr& attributes, const Tensors& maps, Backend& backend) {
  Matrix vectors = product_of(links, maps.matrix("link_map", links.cols), backend);
  backend.sparse_product({attributes.view(),
                          maps.matrix("attribute_map", attributes.cols, vectors.cols()), vectors,
                          Write::add});
  return vectors;
}

/// An epoch updates each basis in turn, and none of those updates lowers the objective.
class LaneLearner final : public ProbedLearner {
 public:
  LaneLearner(GraphPtr graph, const Settings& settings, const Resources& resources)
      : ProbedLearner(std::move(graph), settings, resources, {}),
        joint_(graph_->size(), settings.integer("dim")) {
    use(graph_);
  }

  Schedule schedule() const override { return {.epochs = labelled() ? 5 : 3}; }

  void use(GraphPtr graph) override {
    graph_ = std::move(graph);
    std::vector<Source> sources;
    const auto add = [&](Similarity similarity, float weight, float tie) {
      const bool known = sources.size() < sources_.size();
      sources.push_back({std::move(similarity), weight, tie,
                         known ? std::move(sources_[sources.size()].basis)
                               : Matrix(joint_.rows(), joint_.cols())});
    };
    const auto among_fitted = [&](Pair link, Index) {
      return is_fitted(link.first) && is_fitted(link.second);
    };
    const auto of_fitted = [&](Pair cell, Index) { return is_fitted(cell.first); };
    add(Similarity::of_rows(links_and_loops(*graph_).filtered(among_fitted), backend_), 1, 0);
    if (graph_->attributes.count() > 0) {
      add(Similarity::of_rows(graph_->attributes.values->filtered(of_fitted), backend_),
          settings_.real(labelled() ? "alpha1" : "beta1"),
          settings_.real(labelled() ? "alpha1" : "beta2"));
    }
    if (labelled())
      add(Similarity::of_overlaps(graph_->labels.of_node, backend_), settings_.real("alpha2"),
          settings_.real("alpha2"));
    sources_ = std::move(sources);
  }

  void start_from(const GraphData& old_graph, const Tensors& old_model) override {
    const ConstView old = old_model.matrix("embeddings");
    if (old.cols != joint_.cols())
      fail<UsageError>("The model to start from has --dim {}; pass the same.", old.cols);
    const Array<Id> numbers = numbers_among(graph_->nodes, old_graph.nodes);
    for (Id node = 0; node < graph_->size(); ++node) {
      if (numbers[node] != kNone) std::copy_n(old.row(numbers[node]), old.cols, joint_.row(node));
    }
  }

  Scores run_epoch(Index epoch) override {
    std::vector<ConstView> bases;
    for (std::size_t k = 0; k < sources_.size(); ++k) {
      improve(k, Random(seed_, "spare vectors", 3 * epoch + static_cast<Index>(k)));
      bases.push_back(sources_[k].basis);
    }
    joint_ = leading_directions(side_by_side(bases), joint_.cols(), backend_);
    return {{"minus objective", -objective()}};
  }

  Tensors state() const override {
    Tensors state;
    state.set("joint", Matrix(joint_.view()));
    for (std::size_t k = 0; k < sources_.size(); ++k)
      state.set("basis" + std::to_string(k), Matrix(sources_[k].basis.view()));
    return state;
  }

  void restore(const Tensors& state) override {
    const auto read = [&](const std::string& name) {
      return Matrix(state.matrix(name, joint_.rows(), joint_.cols()));
    };
    joint_ = read("joint");
    for (std::size_t k = 0; k < sources_.size(); ++k)
      sources_[k].basis = read("basis" + std::to_string(k));
  }

 private:
  /// The links come first, then the attributes and the labels if there are any.
  struct Source {
    Similarity similarity;
    float weight;
    float tie;  // to the links' basis
    Matrix basis;
  };

  bool labelled() const { return graph_->labels.count() > 0; }
  /// With labels, LANE is fitted on the graph of the labelled nodes. The others have empty rows.
  bool is_fitted(Id node) const { return !labelled() || graph_->labels.of_node.count(node) > 0; }

  /// The basis becomes top(weight L + the sum over the bases that it is tied to of tie U
  /// transpose(U)).
  void improve(std::size_t k, Random random) {
    Source& own = sources_[k];
    std::vector<std::pair<float, ConstView>> tied = {{1, joint_}};
    if (k > 0) tied.emplace_back(own.tie, sources_[0].basis);
    for (std::size_t other = 1; k == 0 && other < sources_.size(); ++other)
      tied.emplace_back(sources_[other].tie, sources_[other].basis);
    std::erase_if(tied, [](const auto& each) { return overlap(each.second, each.second) == 0; });
    Operator op{.bound = own.weight + 1e-3F};
    for (const auto& each : tied) op.bound += each.first;
    op.times = [&](ConstView x) {
      Matrix product = own.similarity.times(x, backend_);
      backend_.for_cells(product, Axpby{0, x, own.weight, product});
      for (const auto& each : tied)
        backend_.gemm({each.second, cross_product(each.second, x, backend_).view(), product,
                       Write::add, each.first});
      return product;
    };
    improve_basis(own.basis, op, random, backend_);
  }

  double objective() const {
    const auto closeness = [&](ConstView a, ConstView b) {
      const Matrix cross = cross_product(a, b, backend_);
      return overlap(cross, cross);
    };
    double sum = 0;
    for (const Source& source : sources_) {
      sum +=
          source.weight * overlap(source.basis, source.similarity.times(source.basis, backend_)) +
          source.tie * closeness(source.basis, sources_[0].basis) + closeness(source.basis, joint_);
    }
    return sum;
  }

  /// The nodes that were left out are embedded as new ones would be.
  Matrix embed() override {
    Matrix vectors =
        mapped(links_and_loops(*graph_), *graph_->attributes.values, extras(), backend_);
    for (Id node = 0; node < graph_->size(); ++node) {
      if (is_fitted(node)) std::copy_n(joint_.row(node), joint_.cols(), vectors.row(node));
    }
    return vectors;
  }

  Tensors extras() override {
    const auto map_of = [&](const Csr& rows, const char* weight) {
      const Csr fitted = rows.filtered([&](Pair cell, Index) { return is_fitted(cell.first); });
      Matrix map = dual_basis(product_of(fitted.transposed(), joint_, backend_), backend_);
      backend_.for_cells(map, Axpby{0, map, settings_.real(weight), map});
      return map;
    };
    Tensors tensors;
    tensors.set("link_map", map_of(links_and_loops(*graph_), "delta1"));
    tensors.set("attribute_map", map_of(*graph_->attributes.values, "delta2"));
    return tensors;
  }

  std::vector<Source> sources_;
  Matrix joint_;  // H
};

void check_for_lane(const GraphData& graph, const std::string& name) {
  refuse_negative_weights(graph, name);
  const Csr& values = *graph.attributes.values;
  const auto negative = std::ranges::find_if(values.values, [](float value) { return value < 0; });
  if (negative == values.values.end()) return;
  fail(
      "lane cannot use negative attributes, and '{}' has the value {}. Shift it, or use --method "
      "keel.",
      graph.attributes.names[values.columns[negative - values.values.begin()]], *negative);
}

Traits lane_traits(const GraphData& graph, const Settings& settings, int /*ranks*/) {
  const Index labels = graph.labels.count();
  return {.bytes = 48 * settings.integer("dim") * (graph.size() + graph.attributes.count()) +
                   4 * labels * labels + 100 * graph.link_count() +
                   32 * graph.attributes.values->size(),
          .embeds_from_attributes = graph.attributes.count() > 0,
          .runs_on_gpu = false,
          .runs_on_ranks = false};
}

Matrix encode_lane_new_nodes(const NewNodeBatch& added) {
  const auto backend = make_cpu_backend(added.context);
  const Csr links = first_columns(
      adjacency(added.grown, added.grown.links.weights).rows_at(added.nodes()), added.trained);
  return mapped(links, added.grown.attributes.values->rows_at(added.nodes()), added.model,
                *backend);
}

}  // namespace

Method lane_method() {
  return {"lane",
          lane_options,
          check_for_lane,
          lane_traits,
          make_learner<LaneLearner>,
          open_with<encode_lane_new_nodes>};
}

}  // namespace graphkeel
