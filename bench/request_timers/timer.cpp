// Times requests through the C++ library: `timer MODEL REQUESTS`. See ../request_speed.py.
#include <chrono>
#include <fstream>
#include <graphkeel/graphkeel.hpp>
#include <iostream>
#include <iterator>
#include <sstream>
#include <thread>

namespace {

namespace gk = graphkeel;
using Words = std::vector<std::string>;

template <class Work>
double seconds_of(const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// A template, since release 0.1 cannot ask about one node's label.
template <class Query = gk::LabelQuery>
void ask_label(const gk::Model& model, const std::string& node) {
  if constexpr (requires(Query query) { query.node; }) {
    Query query;
    query.node = node;
    model.predict_labels(query);
  }
}

gk::Table links_from(const std::string& source, const Words& targets) {
  return {{{"source", Words(targets.size(), source)}, {"target", targets}}};
}

void ask(const gk::Model& model, const Words& request) {
  const std::string& kind = request[0];
  if (kind == "node") model.predict_links({.top = 10, .node = request[1]});
  if (kind == "pair") model.predict_links({.pairs = links_from(request[1], {request[2]})});
  if (kind == "label") ask_label(model, request[1]);
  if (kind == "basket") {
    model.with_new_nodes({.links = links_from("visitor", {request.begin() + 1, request.end()})})
        .predict_links({.top = 10, .node = "visitor"});
  }
}

std::vector<Words> read_requests(const char* path) {
  std::vector<Words> requests;
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    std::istringstream words(line);
    requests.emplace_back(std::istream_iterator<std::string>(words),
                          std::istream_iterator<std::string>());
  }
  return requests;
}

}  // namespace

int main(int count, char** words) {
  if (count != 3) return 2;
  std::vector<Words> requests = read_requests(words[2]);
  std::optional<gk::Model> model;
  std::cout << "load " << seconds_of([&] { model = gk::load(words[1]).with_threads(1); }) << '\n';
  for (const Words& request : requests)
    std::cout << request[0] << ' ' << seconds_of([&] { ask(*model, request); }) << '\n';

  std::erase_if(requests, [](const Words& request) { return request[0] != "node"; });
  const auto ask_all = [&] {
    for (const Words& request : requests) ask(*model, request);
  };
  const auto ask_twice_at_once = [&] {
    const std::jthread other(ask_all);
    ask_all();
  };
  for (int turn = 0; turn < 3; ++turn)
    std::cout << "threads " << 2 * seconds_of(ask_all) / seconds_of(ask_twice_at_once) << '\n';
}
