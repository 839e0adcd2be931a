#pragma once

#include "learn/search/link_predictor.hpp"

namespace graphkeel {

struct LinkBaseline {
  std::string name;
  std::unique_ptr<LinkPredictor> predictor;
};

/// The baselines that answer about links alone: "popularity", the product of the ends' degrees, and
/// with times "recent popularity" and "seen before".
std::vector<LinkBaseline> popularity_baselines(const GraphPtr& graph);

}  // namespace graphkeel
