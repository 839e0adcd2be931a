#include "labels/targets.hpp"

#include "labels/label_loss.hpp"

namespace graphkeel {

Id NodeTargets::first_label() const { return has_two_classes(graph_.labels) ? 1 : 0; }

Index NodeTargets::outputs() const {
  return graph_.has_quantity() ? 1 : graph_.labels.count() - first_label();
}

Matrix NodeTargets::of(std::span<const Id> nodes, std::span<const Id> outputs) const {
  Array<Id> column(this->outputs(), kNone);
  for (Id k = 0; k < std::ssize(outputs); ++k) column[outputs[k]] = k;
  Matrix targets(std::ssize(nodes), std::ssize(outputs));
  for (Index i = 0; i < targets.rows(); ++i) {
    for_each(nodes[i], [&](Id output, float target) {
      if (column[output] != kNone) targets(i, column[output]) = target;
    });
  }
  return targets;
}

Array<float> NodeTargets::means(std::span<const Id> nodes) const {
  Array<double> means(outputs());
  for (Id node : nodes) {
    for_each(node, [&](Id output, float target) {
      means[output] += target / static_cast<double>(nodes.size());
    });
  }
  return {means.begin(), means.end()};
}

KnownTargets NodeTargets::known(Array<Id> nodes, std::span<const Id> outputs, Id folds) const {
  std::vector<std::string> names;
  for (Id output : outputs) {
    names.push_back(scale_ != nullptr   ? "the value"
                    : first_label() > 0 ? "labels"
                                        : "label " + std::string(graph_.labels.names[output]));
  }
  Matrix values = of(nodes, outputs);
  return {std::move(nodes), std::move(values), std::move(names), graph_.size(), folds};
}

}  // namespace graphkeel
