#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <string>

#include "graph/verdicts.hpp"
#include "graphkeel/model.hpp"
#include "learn/statistics/calibration.hpp"
#include "learn/training/predictor.hpp"
#include "links/rerank/pair_link_head.hpp"
#include "model/jobs.hpp"

namespace graphkeel {

struct AnswerCache;
struct ForecastHead;
struct LabelHead;
struct LaidAddition;
class RelationHead;
class SelfLoopHead;

/// One of several processes that answer a question about many nodes, each about its own.
struct AnswerPart {
  /// They are dealt out in short runs, since neighbouring numbers are often of one type.
  bool has(Index item) const { return item / 16 % count == number; }
  /// Its own of the numbers below `items`.
  Array<Id> among(Index items) const;
  bool is_whole() const { return count == 1; }
  /// Throws UsageError if it is not, for a question whose answers are ranked together.
  void require_whole() const;

  int number = 0;
  int count = 1;
};

struct ModelData {
  /// The head that answers about links.
  const LinkHead& links() const;

  // What is saved.
  GraphPtr graph;  // as it was trained on: without the val and test labels of a split
  std::string method;
  Jobs jobs;        // that it answers
  Tensors tensors;  // the method's own
  // The heads.
  PairLinkHead pairs;
  std::shared_ptr<const RelationHead> relations;  // null unless keel has several to tell apart
  std::shared_ptr<const SelfLoopHead> loops;      // null unless the graph had any
  std::shared_ptr<const LabelHead> labels;        // null if there are no labels to answer with
  std::shared_ptr<const ForecastHead> forecast;   // in place of that, if the labels are dated
  Calibration attributes;
  Verdicts verdicts;   // that the fit was given; the graph lacks the rejected links
  std::string record;  // JSON, described in docs/model-file.md

  std::shared_ptr<const FittedPredictor> predictor;  // the method's own; null for a forecast alone
  std::shared_ptr<const AnswerCache> cache;          // likewise
  /// If set, `graph` has an overlay, and the predictors are still the base's. See added_nodes.hpp.
  std::shared_ptr<const LaidAddition> laid;
  Id first_asked = 0;           // queries that name no node are about the nodes from here on
  bool has_new_events = false;  // between old nodes, so that those are asked about too
  AnswerPart part;
  Context context;
  std::map<std::string, double> timings;  // seconds; kept out of the file, whose bytes never vary
};

/// The way between the public Model and its data.
struct ModelAccess {
  /// With any overlay made part of its graph.
  static const std::shared_ptr<const ModelData>& data(const Model& model);
  static const std::shared_ptr<const ModelData>& as_it_is(const Model& model) {
    return model.data_;
  }
  static Model wrap(ModelData data) {
    return Model(std::make_shared<const ModelData>(std::move(data)));
  }
};

/// Throws UsageError, with the command to run, if the model is a forecast alone.
ConstView vectors_of(const ModelData& model);

/// Sets the model's predictor and the scorer of its pairs, from its graph and its tensors.
void open_predictor(ModelData& model);

/// The method's tensors, with the calibrations and every head but the forecast.
Tensors tensors_with_heads(const ModelData& model);
/// The reverse, for a model that has its graph.
void open_heads(const Tensors& saved, ModelData& model);

constexpr const char* kModelFile = "model.safetensors";

// The two steps of load().
Model open_model_file(const std::filesystem::path& path);
void prepare_as_loaded(const Model& model);

/// Writes what load() opens, and nothing else.
void write_model_file(const Model& model, const std::filesystem::path& path);

/// Writes the three files of a model into a folder that the caller has locked. `run_json` is called
/// when the other two are written.
void write_model(const Model& model, const std::filesystem::path& folder,
                 const std::function<std::string()>& run_json);

}  // namespace graphkeel
