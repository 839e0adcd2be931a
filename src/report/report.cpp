#include "graphkeel/report.hpp"

#include <algorithm>

#include "core/errors.hpp"
#include "core/lazy.hpp"
#include "core/settings.hpp"
#include "core/text.hpp"
#include "graph/pair_view.hpp"
#include "model/answers/answer_cache.hpp"
#include "model/answers/answers.hpp"
#include "model/answers/label_answers.hpp"
#include "model/answers/link_answers.hpp"
#include "model/answers/link_trust.hpp"
#include "model/answers/triple_answers.hpp"
#include "report/clusters.hpp"
#include "report/figure.hpp"
#include "report/forecast_page.hpp"
#include "report/label_findings.hpp"
#include "report/model_page.hpp"

namespace graphkeel {
namespace {

/// A model with its map: what the page, the figure and the coordinates all start from.
class MappedModel {
 public:
  MappedModel(const Model& model, const Options& options, const Monitor& monitor)
      : settings_(options, report_options()),
        model_(ModelAccess::wrap(*ModelAccess::data(model))
                   .with_threads(static_cast<int>(settings_.integer("threads")), monitor)),
        data_(*ModelAccess::data(model_)),
        graph_(*data_.graph) {
    const std::string& colour = settings_.text("colour");
    if (!has_labels() && (colour == "label" || colour == "predicted")) {
      require_job(data_, Job::labels);
      fail<UsageError>("--colour {} needs a model that was fitted with --labels.", colour);
    }
    if (!has_types() && colour == "type")
      fail<UsageError>("--colour type needs a model with several types of node.");
    map_ = map_nodes(vectors_of(data_), settings_.integer("sample"), seed(), data_.context);
  }

  Table coordinates() const {
    std::vector<double> x;
    std::vector<double> y;
    for (const Point place : map_.places) {
      x.push_back(as_printed(place.x));
      y.push_back(as_printed(place.y));
    }
    return {{{"node", graph_.nodes.text_of(map_.nodes)}, {"x", x}, {"y", y}}};
  }

  std::string figure() const {
    const Colouring first = colouring(colour_order(kNone)[0], likeliest_labels());
    return map_figure(map_.places_in_square(1), first, "t-SNE of the embeddings. " + sample_note());
  }

  std::string page() && {
    if (!graph_.node_type.empty())
      keep_nearest_by_type(map_, graph_, kMaxSuggestions, data_.context);
    const MapAnswers answers = {likeliest_labels(), with_reasons(likeliest_links()), link_trust(),
                                all_labels()};
    const Id type = first_type();
    std::vector<Colouring> colourings;
    for (const std::string& colour : colour_order(type))
      colourings.push_back(colouring(colour, answers.labels));
    for (Id own = 0; own < std::ssize(graph_.schema.node_types) && !graph_.node_type.empty();
         ++own) {
      if (!map_.places_of_type(graph_, own).empty())
        colourings.push_back(cluster_colouring(graph_, map_, own, seed(), data_.context));
    }
    return model_page(model_, map_, answers, colourings, type, sample_note());
  }

 private:
  bool has_labels() const {
    return data_.jobs.contains(Job::labels) && (graph_.labels.count() > 0 || graph_.has_quantity());
  }
  bool has_types() const { return graph_.typed() && !graph_.node_type.empty(); }
  const Matrix& all_labels() const {
    return all_labels_.get([&] {
      if (!has_labels()) return Matrix();
      Matrix answers = label_answers(data_, map_.nodes);
      const Array<bool> asked = labelled_types(graph_);
      for (Id i = 0; i < map_.size(); ++i) {
        if (!asked[graph_.type_of(map_.nodes[i])]) std::fill_n(answers.row(i), answers.cols(), NAN);
      }
      return answers;
    });
  }
  std::uint64_t seed() const { return settings_.integer("seed"); }

  /// The type that the page opens on, or kNone for all. It has labels, or else names, or else the
  /// most nodes.
  Id first_type() const {
    if (graph_.node_type.empty() || settings_.text("colour") == "type") return kNone;
    Array<std::array<Index, 3>> counts(graph_.schema.node_types.size());
    for (Id node : map_.nodes) {
      auto& [labelled, named, all] = counts[graph_.type_of(node)];
      labelled += has_labels() && graph_.has_label(node) ? 1 : 0;
      named += graph_.titles.of(node).empty() ? 0 : 1;
      ++all;
    }
    return static_cast<Id>(std::ranges::max_element(counts) - counts.begin());
  }

  std::string sample_note() const {
    const std::string all = counted(graph_.size(), "node");
    if (map_.size() == graph_.size()) return fmt::format("The map shows all {}.", all);
    return fmt::format("The map shows a random sample: {} of {}.", with_commas(map_.size()), all);
  }

  std::vector<Ranking> likeliest_labels() const {
    constexpr float kWorthShowing = 0.01F;
    std::vector<Ranking> best(map_.size());
    if (!has_labels() || graph_.has_quantity()) return best;
    const Matrix& chances = all_labels();
    for (Id i = 0; i < map_.size(); ++i) {
      if (std::isnan(chances(i, 0))) continue;
      best[i] = best_of(std::span(chances.row(i), chances.cols()), graph_.labels.multi ? 6 : 3);
      while (best[i].size() > 1 && best[i].back().score < kWorthShowing) best[i].pop_back();
    }
    return best;
  }

  std::vector<std::vector<PredictedLink>> likeliest_triples() const {
    constexpr Index kMaxQueries = 30'000;
    std::vector<std::vector<PredictedLink>> links(map_.size());
    std::unordered_map<Id, Id> position;
    for (Id i = 0; i < map_.size(); ++i) position[map_.nodes[i]] = i;
    const Array<ScoredTriple> best = best_triples(data_, map_.nodes, kMaxSuggestions, kMaxQueries);
    const Array<double> chances =
        data_.links().probabilities(best, Query().missing_share, data_.context.quiet());
    for (std::size_t k = 0; k < best.size(); ++k) {
      const auto [triple, score] = best[k];
      links[position[triple.source]].push_back({triple.target, score, chances[k], triple.relation});
    }
    return links;
  }

  std::vector<std::vector<PredictedLink>> likeliest_links() const {
    if (!data_.jobs.contains(Job::links))
      return std::vector<std::vector<PredictedLink>>(map_.size());
    if (graph_.heterogeneous()) return likeliest_triples();
    std::vector<Ranking> best = best_links(data_, map_.nodes, PairContext::kBestScores);
    PairContext context(data_.pairs.scorer, data_.context, &kept_levels(data_));
    for (Id i = 0; i < map_.size(); ++i) {
      if (data_.verdicts.rejected.empty()) context.offer(map_.nodes[i], best[i]);
      best[i].resize(std::min(std::ssize(best[i]), kMaxSuggestions));
    }
    const Array<double> chances = data_.pairs.probabilities(
        context, as_triples(flattened(map_.nodes, best)), Query().missing_share);
    auto next = chances.begin();
    std::vector<std::vector<PredictedLink>> links(best.size());
    for (std::size_t i = 0; i < best.size(); ++i) {
      for (const Scored& link : best[i]) links[i].push_back({link.id, link.score, *next++});
    }
    return links;
  }

  std::vector<std::vector<PredictedLink>> with_reasons(
      std::vector<std::vector<PredictedLink>> lists) const {
    Array<Triple> links;
    for (Id i = 0; i < map_.size(); ++i) {
      for (const PredictedLink& link : lists[i])
        links.push_back({map_.nodes[i], link.relation, link.target});
    }
    std::vector<Reason> reasons = reasons_for(data_, links);
    auto next = reasons.begin();
    for (auto& list : lists) {
      for (PredictedLink& link : list) link.reason = std::move(*next++);
    }
    return lists;
  }

  /// A record is not doubted.
  std::optional<Array<float>> link_trust() const {
    if (!data_.jobs.contains(Job::audit) || !data_.predictor->audits() || has_only_records(graph_))
      return std::nullopt;
    Array<float> trust = plain_audit(data_, graph_.link_rows()).trust;
    for (const Triple link : data_.verdicts.confirmed) {
      for (Id row : rows_of(graph_, link)) trust[row] = 1;
    }
    for (Index row = 0; row < graph_.links.size(); ++row) {
      if (is_record(graph_, graph_.links.relation(row))) trust[row] = 1;
    }
    return trust;
  }

  /// The colourings that the model allows, starting with the one that was asked for, or that suits
  /// a map of this type.
  std::vector<std::string> colour_order(Id type) const {
    std::vector<std::string> order = {"cluster"};
    if (has_labels()) order.insert(order.begin(), {"label", "predicted"});
    if (has_types()) order.insert(order.begin(), "type");
    std::string first = settings_.text("colour");
    if (first == "auto" && (!has_types() || type != kNone)) {
      const Array<Id> shown = picked(map_.nodes, map_.places_of_type(graph_, type));
      const Index labelled =
          std::ranges::count_if(shown, [&](Id node) { return graph_.has_label(node); });
      first =
          !has_labels() ? "cluster" : (2 * labelled >= std::ssize(shown) ? "label" : "predicted");
    }
    std::stable_partition(order.begin(), order.end(),
                          [&](const std::string& colour) { return colour == first; });
    return order;
  }

  /// Of several given labels, the one that the model finds likeliest stands for the node.
  Id given_label(Id node, const Ranking& likeliest) const {
    const std::span<const Id> given = graph_.labels.of_node.row(node);
    for (const Scored& label : likeliest) {
      if (std::ranges::binary_search(given, label.id)) return label.id;
    }
    return given.empty() ? kNone : given[0];
  }

  Colouring colouring(const std::string& colour, const std::vector<Ranking>& likeliest) const {
    if (colour == "cluster") return cluster_colouring(graph_, map_, kNone, seed(), data_.context);
    if (colour == "type") {
      Array<Id> types;
      for (Id node : map_.nodes) types.push_back(graph_.type_of(node));
      return Palette(graph_.schema.node_types, types, map_.places_in_square(1))
          .colouring("type", types);
    }
    if (graph_.has_quantity())
      return quantity_colouring(graph_, map_, all_labels(), colour == "label");
    Array<Id> given;
    Array<Id> predicted;
    Array<Id> either;
    for (Id i = 0; i < map_.size(); ++i) {
      given.push_back(given_label(map_.nodes[i], likeliest[i]));
      predicted.push_back(likeliest[i].empty() ? kNone : likeliest[i][0].id);
      either.push_back(given[i] != kNone ? given[i] : predicted[i]);
    }
    const Names& names = graph_.labels.names;
    const Palette palette(names.text_of(all_ids(names.size())), either, map_.places_in_square(1));
    return colour == "label" ? palette.colouring("label", given)
                             : palette.colouring("predicted label", predicted);
  }

  Settings settings_;
  Model model_;
  const ModelData& data_;
  const GraphView& graph_;
  NodeMap map_;
  Lazy<Matrix> all_labels_;  // of its nodes
};

}  // namespace

const OptionSpecs& report_options() {
  static const OptionSpecs specs = {
      {"sample", Index{20000}, "The most nodes on the map; a larger graph gives a random sample",
       1},
      {.name = "colour",
       .fallback = "auto",
       .help = "What the map's colours stand for",
       .choices = {"auto", "label", "predicted", "cluster", "type"}},
      {"seed", Index{0}, "Seed of the sample, the layout and the clusters", 0},
      {"threads", Index{0}, "Threads to use; 0 is all", 0, 4096},
  };
  return specs;
}

std::string report_html(const Model& model, const Options& options, const Monitor& monitor) {
  const ModelCall call(model);
  if (!ModelAccess::data(model)->predictor) {
    const auto threads = static_cast<int>(Settings(options, report_options()).integer("threads"));
    return forecast_page(model.with_threads(threads, monitor));
  }
  return MappedModel(model, options, monitor).page();
}

std::string map_svg(const Model& model, const Options& options, const Monitor& monitor) {
  const ModelCall call(model);
  return MappedModel(model, options, monitor).figure();
}

Table map_coordinates(const Model& model, const Options& options, const Monitor& monitor) {
  const ModelCall call(model);
  return MappedModel(model, options, monitor).coordinates();
}

}  // namespace graphkeel
