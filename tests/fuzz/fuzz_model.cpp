// The model loader. An input is a list of edits to a real model. They are made to its tensors and
// metadata before it is saved, so that the checksum holds, or else to the saved bytes. A model that
// opens is asked every question.
#include <fuzzer/FuzzedDataProvider.h>

#include "formats/file/file_bytes.hpp"
#include "formats/file/tensor_file.hpp"
#include "harness.hpp"

namespace graphkeel {
namespace {

TensorFile fitted_model(bool with_attributes) {
  std::string links = "source,target,weight\n";
  std::string attributes = "node,size,team\n";
  std::string labels = "node,label\n";
  constexpr int kNodes = 16;
  for (int node = 0; node < kNodes; ++node) {
    const std::string id = std::to_string(node);
    for (int step : {1, 3}) links += id + "," + std::to_string((node + step) % kNodes) + ",2\n";
    attributes += id + "," + std::to_string(node - 4) + (node % 2 == 0 ? ",red\n" : ",blue\n");
    labels += id + (node < 8 ? ",low\n" : ",high\n");
  }
  GraphSources sources{scratch_file("links.csv", links)};
  if (with_attributes) {
    sources.attributes = scratch_file("attributes.csv", attributes);
    sources.labels = scratch_file("labels.csv", labels);
  }
  const std::filesystem::path folder =
      scratch_file("any", "").replace_filename(with_attributes ? "full" : "plain");
  fit(Graph(sources), {{"dim", 4}, {"epochs", 3}, {"threads", 1}}).save(folder);
  return read_tensor_file(folder / "model.safetensors");
}

template <class Map>
auto pick(Map& map, FuzzedDataProvider& edits) {
  return std::next(map.begin(), edits.ConsumeIntegralInRange<int>(0, std::ssize(map) - 1));
}

void overwrite(std::string& bytes, FuzzedDataProvider& edits) {
  const auto at = edits.ConsumeIntegralInRange<std::size_t>(0, bytes.size());
  const auto length = edits.ConsumeIntegralInRange<std::size_t>(0, 8);
  bytes.replace(at, length, edits.ConsumeBytesAsString(edits.ConsumeBool() ? length : 1));
}

void edit_tensor(Tensors& tensors, FuzzedDataProvider& edits) {
  auto [name, tensor] = *pick(tensors.all(), edits);
  std::string bytes(static_cast<const char*>(tensor.data.get()), tensor.bytes());
  if (edits.ConsumeBool()) {
    overwrite(bytes, edits);
  } else {
    *pick(tensor.shape, edits) = edits.ConsumeIntegralInRange<Index>(0, 40);
  }
  bytes.resize(tensor.bytes());
  const auto owner = std::make_shared<const std::string>(std::move(bytes));
  tensor.data = {owner, owner->data()};
  tensors.set(name, tensor);
}

void ask_everything(const Model& model) {
  attempt([&] { model.describe(); });
  attempt([&] { model.json(); });
  attempt([&] { model.embed(); });
  attempt([&] { model.predict_links({.top = 3, .explain = true}); });
  attempt([&] { model.predict_attributes({.per_node = 1}); });
  attempt([&] { model.predict_labels(); });
  attempt([&] { model.similar({.top = 2, .node = "1"}); });
  attempt([&] { model.cluster(2); });
  using Subject = AuditQuery::Subject;
  for (Subject subject : {Subject::links, Subject::nodes, Subject::labels}) {
    attempt([&] { model.audit({subject}); });
  }
  attempt([&] { model.audit({.ask = 3}); });
  static const NewNodes newcomer = {scratch_file("new.csv", "node,size,team\nnew,2,red\n"),
                                    scratch_file("new_links.csv", "source,target\nnew,1\n")};
  attempt([&] { model.with_new_nodes(newcomer).predict_links({.top = 2}); });
}

void try_edits(FuzzedDataProvider edits) {
  static const TensorFile models[] = {fitted_model(true), fitted_model(false)};
  TensorFile file = models[edits.ConsumeBool() ? 1 : 0];
  const bool after_saving = edits.ConsumeIntegralInRange(0, 3) == 3;
  while (!after_saving && edits.remaining_bytes() > 0) {
    if (edits.ConsumeIntegralInRange(0, 3) == 3) {
      overwrite(pick(file.metadata, edits)->second, edits);
    } else {
      edit_tensor(file.tensors, edits);
    }
  }
  const std::filesystem::path path = scratch_file("model.safetensors", "");
  write_tensor_file(file, path);
  if (after_saving) {
    std::string bytes = read_bytes(path);
    while (edits.remaining_bytes() > 0) overwrite(bytes, edits);
    scratch_file("model.safetensors", bytes);
  }
  attempt([&] { ask_everything(load(path).with_threads(1)); });
}

}  // namespace
}  // namespace graphkeel

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  graphkeel::try_edits({data, size});
  return 0;
}
