#include "methods/method.hpp"

#include <algorithm>

#include "core/errors.hpp"
#include "core/text.hpp"
#include "graphkeel/model.hpp"
#include "methods/keel/keel.hpp"

namespace graphkeel {

const std::vector<Method>& method_table() {
  static const std::vector<Method> table = {
      {"keel", keel_options, check_for_keel, make_keel_learner, open_keel},
  };
  return table;
}

const Method& find_method(const std::string& name) {
  const auto found = std::ranges::find(method_table(), name, &Method::name);
  if (found == method_table().end()) {
    fail<UsageError>("There is no method '{}'. Choose from: {}.", name, join(methods()));
  }
  return *found;
}

std::vector<std::string> methods() {
  std::vector<std::string> names;
  for (const Method& method : method_table()) names.push_back(method.name);
  return names;
}

OptionSpecs fit_options(const std::string& method) {
  OptionSpecs specs = {
      {.name = "method",
       .fallback = "keel",
       .help = "How to embed the graph",
       .choices = methods()},
      {"dim", 128, "Numbers in each node's vector", 2, 4096},
      {"epochs", 0, "Train exactly this long; 0 stops when held-back scores stop improving", 0,
       1e7},
      {"seed", 0, "One seed gives one result, at any number of threads", 0},
      {"threads", 0, "0 uses every core", 0, kMostThreads},
      {.name = "device", .fallback = "cpu", .help = "Where to train", .choices = {"cpu"}},
  };
  std::ranges::move(find_method(method).options(), std::back_inserter(specs));
  return specs;
}

}  // namespace graphkeel
