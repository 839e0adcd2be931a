// Fits a graph and prints the five links that it most likely lacks.
//
//   graphkeel dataset planted -o data
//   missing_links data
#include <graphkeel/graphkeel.hpp>
#include <iostream>

namespace gk = graphkeel;

int main(int count, char** words) {
  if (count != 2) {
    std::cerr << "Usage: missing_links FOLDER\n";
    return 2;
  }
  const std::filesystem::path folder = words[1];
  try {
    const gk::Graph graph({.links = folder / "edges.csv",
                           .attributes = folder / "features.csv",
                           .labels = folder / "labels.csv"});
    const gk::Monitor monitor = {.on_note = [](const auto& note) { std::cerr << note << '\n'; }};
    const gk::Model model = gk::fit(graph, {{"dim", 16}}, monitor);

    const gk::Table links = model.predict_links({.top = 5});
    for (std::int64_t row = 0; row < links.rows(); ++row) {
      std::cout << links.text("source")[row] << " - " << links.text("target")[row] << ": "
                << links.numbers("score")[row] << '\n';
    }
  } catch (const gk::Error& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
