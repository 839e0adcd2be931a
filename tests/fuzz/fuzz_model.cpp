// The model loader. An input is a list of edits to a real model. They are made to its tensors and
// metadata before it is saved, so that the checksum holds, or else to the saved bytes. A model that
// opens is asked every question.
#include <fmt/format.h>

#include "formats/file/file_bytes.hpp"
#include "formats/file/tensor_file.hpp"
#include "harness.hpp"

namespace graphkeel {
namespace {

/// The input, as a supply of choices. Once it is used up, each choice is 0.
class Edits {
 public:
  explicit Edits(std::string_view input) : rest_(input) {}

  bool empty() const { return rest_.empty(); }

  std::string bytes(std::size_t most) {
    const std::string_view taken = rest_.substr(0, most);
    rest_.remove_prefix(taken.size());
    return std::string(taken);
  }

  std::size_t below(std::size_t count) {
    std::size_t number = 0;
    for (const unsigned char byte : bytes(count <= 256 ? 1 : 3)) number = number << 8 | byte;
    return number % count;
  }

 private:
  std::string_view rest_;
};

TensorFile fitted_model(const GraphSources& sources, const std::string& name,
                        const Options& reading = {}) {
  const std::filesystem::path folder = scratch_file("any", "").replace_filename(name);
  fit(Graph(sources, reading), {{"dim", 4}, {"epochs", 3}, {"threads", 1}}).save(folder);
  return read_tensor_file(folder / "model.safetensors");
}

/// Of links alone, of links with attributes and labels, of a schema with events, and two forecasts.
std::vector<TensorFile> fitted_models() {
  std::string links = "source,target,weight\n";
  std::string attributes = "node,size,team\n";
  std::string labels = "node,label\n";
  std::string visits = "visit,guest,shop,after,day,paid\n";
  std::string rated = "source,target,sign\n";
  constexpr int kNodes = 16;
  for (int node = 0; node < kNodes; ++node) {
    const std::string id = std::to_string(node);
    for (int step : {1, 3}) links += id + "," + std::to_string((node + step) % kNodes) + ",2\n";
    for (int step : {1, 2, 5})
      rated += fmt::format("{},{},{}\n", node, (node + step) % kNodes, node % 2);
    attributes += id + "," + std::to_string(node - 4) + (node % 2 == 0 ? ",red\n" : ",blue\n");
    labels += id + (node < 8 ? ",low\n" : ",high\n");
    visits += fmt::format("{0},{1},{2},{3},{0},{4}.5\n", node, node % 5, node % 3, node / 2, -node);
  }
  const GraphSources plain = {scratch_file("links.csv", links)};
  const GraphSources full = {plain.links, scratch_file("attributes.csv", attributes),
                             scratch_file("labels.csv", labels)};
  scratch_file("visits.csv", visits);
  const GraphSources events = {scratch_file("graph.toml", R"(
      [[events]]
      type = "visit"
      file = "visits.csv"
      id = "visit"
      time = "day"
      references = { guest = "guest", shop = "shop", after = "visit" })")};
  return {fitted_model(plain, "plain"), fitted_model(full, "full"), fitted_model(events, "events"),
          fitted_model(events, "forecast",
                       {{"label-type", "guest"}, {"predict", "sum visit.paid"}, {"horizon", 2}}),
          fitted_model({scratch_file("rated.csv", rated), full.attributes}, "rated",
                       {{"link-label", "sign"}})};
}

template <class Map>
auto pick(Map& map, Edits& edits) {
  return std::next(map.begin(), static_cast<Index>(edits.below(map.size())));
}

void overwrite(std::string& bytes, Edits& edits) {
  const std::size_t at = edits.below(bytes.size() + 1);
  const std::size_t length = edits.below(9);
  bytes.replace(at, length, edits.bytes(edits.below(2) == 1 ? length : 1));
}

void edit_tensor(Tensors& tensors, Edits& edits) {
  auto [name, tensor] = *pick(tensors.all(), edits);
  std::string bytes(static_cast<const char*>(tensor.data.get()), tensor.bytes());
  if (edits.below(2) == 1) {
    overwrite(bytes, edits);
  } else {
    *pick(tensor.shape, edits) = static_cast<Index>(edits.below(41));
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
  static const Source pairs = scratch_file("pairs.csv", "source,target\n1,2\n3,new\n");
  attempt([&] { model.predict_labels({.explain = true}); });
  attempt([&] { model.predict_labels({.explain = true, .pairs = pairs}); });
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

void try_edits(Edits edits) {
  static const std::vector<TensorFile> models = fitted_models();
  TensorFile file = *pick(models, edits);
  const bool after_saving = edits.below(4) == 3;
  while (!after_saving && !edits.empty()) {
    if (edits.below(4) == 3) {
      overwrite(pick(file.metadata, edits)->second, edits);
    } else {
      edit_tensor(file.tensors, edits);
    }
  }
  const std::filesystem::path path = scratch_file("model.safetensors", "");
  write_tensor_file(file, path);
  if (after_saving) {
    std::string bytes(read_bytes(path));
    while (!edits.empty()) overwrite(bytes, edits);
    scratch_file("model.safetensors", bytes);
  }
  attempt([&] { ask_everything(load(path).with_threads(1)); });
}

}  // namespace
}  // namespace graphkeel

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  graphkeel::try_edits(graphkeel::Edits({reinterpret_cast<const char*>(data), size}));
  return 0;
}
