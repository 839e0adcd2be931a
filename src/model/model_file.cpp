#include <algorithm>

#include "core/errors.hpp"
#include "embed/registry.hpp"
#include "forecast/forecast_head.hpp"
#include "formats/file/output_folder.hpp"
#include "formats/file/tensor_file.hpp"
#include "formats/table/write_table.hpp"
#include "labels/label_head.hpp"
#include "links/relations/relation_head.hpp"
#include "links/self_loops.hpp"
#include "model/answers/answers.hpp"
#include "model/graph_tensors.hpp"
#include "model/migrate/migrations.hpp"
#include "model/model_data.hpp"
#include "model/run_record.hpp"

namespace graphkeel {
namespace {

constexpr const char* kVerdicts = "verdicts/";

const std::string& metadata_entry(const TensorFile& file, const std::string& key) {
  const auto found = file.metadata.find(key);
  if (found == file.metadata.end()) fail("Its metadata has no '{}'.", key);
  return found->second;
}

ModelData model_from(TensorFile file) {
  migrate_model(file);
  ModelData model;
  model.method = metadata_entry(file, "method");
  if (std::ranges::count(methods(), model.method) == 0) {
    fail("Its method, '{}', needs a newer graphkeel.", model.method);
  }
  try {
    model.jobs = jobs_from_text(metadata_entry(file, "jobs"));
  } catch (const UsageError&) {
    fail("Its jobs, '{}', need a newer graphkeel.", file.metadata["jobs"]);
  }
  model.record = metadata_entry(file, "run");
  check_record(model.record);
  GraphData graph = graph_from_tensors(file.tensors.under("graph/"));
  graph.reading = metadata_entry(file, "reading");
  if (!find_method(model.method).reads_dense_block) graph.attributes = graph.attributes.flattened();
  model.graph = view_of(std::move(graph));
  open_heads(file.tensors, model);
  if (model.graph->has_quantity() && !model.labels) fail("It has a quantity, but no head for it.");
  model.verdicts = Verdicts::from(file.tensors.under(kVerdicts), *model.graph);
  if (const Tensors saved = file.tensors.under(kForecastHead); !saved.all().empty()) {
    if (!model.graph->dated) fail("It has a forecast, but no dated labels.");
    try {
      model.forecast =
          std::make_shared<const ForecastHead>(ForecastHead::from(saved, Database(*model.graph)));
    } catch (const UsageError& error) {
      throw InputError(error.what());
    }
  }
  for (const char* prefix : {"graph/", kForecastHead, kVerdicts}) model.tensors.erase_under(prefix);
  if (!model.forecast || model.jobs != Jobs{Job::labels}) open_predictor(model);
  return model;
}

}  // namespace

Tensors tensors_with_heads(const ModelData& model) {
  Tensors saved = model.tensors;
  saved.set("calibration", Array{model.pairs.platt.slope, model.pairs.platt.intercept,
                                 model.attributes.slope, model.attributes.intercept});
  saved.merge(model.pairs.rate.tensors(), kLinkRate);
  if (model.labels) saved.merge(model.labels->tensors(), kLabelHead);
  if (model.relations) saved.merge(model.relations->parts().tensors(), kRelationHead);
  if (model.loops) saved.merge(model.loops->tensors(), kSelfLoops);
  return saved;
}

void open_heads(const Tensors& saved, ModelData& model) {
  const auto calibration = saved.span<float>("calibration", 4);
  model.pairs.platt = {calibration[0], calibration[1]};
  model.attributes = {calibration[2], calibration[3]};
  model.pairs.rate = LinkRate(saved.under(kLinkRate));
  const Tensors label_stage = saved.under(kLabelHead);
  if (!label_stage.all().empty())
    model.labels = std::make_shared<const LabelHead>(LabelHead::from(label_stage, *model.graph));
  if (const Tensors own = saved.under(kRelationHead); !own.all().empty()) {
    model.relations = std::make_shared<const RelationHead>(
        model.graph, std::make_shared<const RelationParts>(own, *model.graph));
  }
  if (const Tensors own = saved.under(kSelfLoops); !own.all().empty())
    model.loops = std::make_shared<const SelfLoopHead>(own);
  model.tensors = saved;
  model.tensors.erase("calibration");
  for (const char* prefix : {kLinkRate, kLabelHead, kRelationHead, kSelfLoops})
    model.tensors.erase_under(prefix);
}

void write_model_file(const Model& model, const std::filesystem::path& path) {
  const ModelData& data = *ModelAccess::data(model);
  TensorFile file{tensors_with_heads(data),
                  {{"method", data.method},
                   {"jobs", jobs_text(data.jobs)},
                   {"run", data.record},
                   {"reading", data.graph->reading}}};
  file.tensors.merge(graph_to_tensors(*data.graph), "graph/");
  if (data.forecast) file.tensors.merge(data.forecast->tensors(), kForecastHead);
  file.tensors.merge(data.verdicts.tensors(), kVerdicts);
  write_tensor_file(file, path);
}

void write_model(const Model& model, const std::filesystem::path& folder,
                 const std::function<std::string()>& run_json) {
  const Context& context = ModelAccess::data(model)->context;
  const auto write = [&](const std::filesystem::path& staging) {
    context.beside(
        [&] {
          if (!ModelAccess::data(model)->predictor) return;
          write_table({{{"node", model.nodes()}, {"e", model.embeddings()}}},
                      staging / "embeddings.csv", {}, context);
        },
        [&] { write_model_file(model, staging / kModelFile); });
    write_file(staging / "run.json", run_json() + "\n");
  };
  write_together(folder, {kModelFile, "embeddings.csv", "run.json"}, write);
}

void Model::save(const std::filesystem::path& folder) const {
  const ModelCall call(*this);
  const FolderLock lock(folder);
  write_model(*this, folder, [&] { return json(); });
}

Model open_model_file(const std::filesystem::path& path) {
  std::error_code unreadable;
  const auto file_path = std::filesystem::is_directory(path, unreadable) ? path / kModelFile : path;
  ModelData model;
  read_tensor_file(file_path, [&](const TensorFile& file) {
    try {
      model = model_from(file);
    } catch (const InputError& error) {
      fail("{} is not a model that can be opened. {}", file_path.string(), error.what());
    }
  });
  return ModelAccess::wrap(std::move(model));
}

}  // namespace graphkeel
