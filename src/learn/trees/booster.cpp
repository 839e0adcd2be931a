#include "learn/trees/booster.hpp"

#include <xgboost/c_api.h>

#include <nlohmann/json.hpp>

#include "core/errors.hpp"

namespace graphkeel {
namespace {

void check_xgboost(int status) {
  if (status != 0) fail<Error>("XGBoost failed: {}", XGBGetLastError());
}

/// The columns of 0 and 1, if their zeros are most of the data. XGBoost's work follows the values
/// that are not missing, and a split on a missing value is then the same as one on 0.
Array<bool> sparse_flags(ConstView rows) {
  Array<Index> zeros(rows.cols);
  Array<Index> ones(rows.cols);
  for (Index i = 0; i < rows.rows; ++i) {
    for (Index j = 0; j < rows.cols; ++j) {
      zeros[j] += rows(i, j) == 0 ? 1 : 0;
      ones[j] += rows(i, j) == 1 ? 1 : 0;
    }
  }
  Array<bool> flags(rows.cols);
  Index spared = 0;
  for (Index j = 0; j < rows.cols; ++j) {
    flags[j] = zeros[j] + ones[j] == rows.rows;
    if (flags[j]) spared += zeros[j];
  }
  return 2 * spared > rows.size() ? flags : Array<bool>();
}

/// From XGBoost's documented JSON schema, in breadth-first order.
std::vector<Forest::Node> flat_tree(const nlohmann::json& tree, std::span<const Id> features,
                                    const Array<bool>& flags) {
  const auto left = tree.at("left_children").get<Array<Id>>();
  const auto right = tree.at("right_children").get<Array<Id>>();
  const auto column = tree.at("split_indices").get<Array<Id>>();
  const auto missing_left = tree.at("default_left").get<Array<int>>();
  const auto condition = tree.at("split_conditions").get<Array<float>>();
  const auto weight = tree.at("sum_hessian").get<Array<float>>();
  Array<Id> order = {0};
  std::vector<Forest::Node> nodes;
  while (nodes.size() < order.size()) {
    const Id at = order[nodes.size()];
    if (left[at] < 0) {
      nodes.push_back({.value = condition[at]});
      continue;
    }
    // XGBoost saw a flag's zeros as missing. Here they are below 0.5, so their child goes left.
    const bool flag = !flags.empty() && flags[column[at]];
    const bool swapped = flag && missing_left[at] == 0;
    nodes.push_back({features[column[at]], static_cast<Id>(order.size()),
                     flag ? 0.5F : condition[at], 0, flag || missing_left[at] != 0});
    order.insert(order.end(), {swapped ? right[at] : left[at], swapped ? left[at] : right[at]});
  }
  for (Index k = std::ssize(nodes) - 1; k >= 0; --k) {
    if (nodes[k].feature == kNone) continue;
    const Id a = nodes[k].left;
    const float total = weight[order[a]] + weight[order[a + 1]];
    nodes[k].value =
        std::lerp(nodes[a + 1].value, nodes[a].value, total > 0 ? weight[order[a]] / total : 0.5F);
  }
  return nodes;
}

}  // namespace

Booster::Handle Booster::matrix_of(ConstView rows) const {
  Matrix sparse(flags_.empty() ? 0 : rows.rows, rows.cols);
  for (Index i = 0; i < sparse.rows(); ++i) {
    for (Index j = 0; j < sparse.cols(); ++j)
      sparse(i, j) = !flags_[j] ? rows(i, j) : (rows(i, j) >= 0.5F ? 1 : NAN);
  }
  if (!flags_.empty()) rows = sparse;
  DMatrixHandle matrix = nullptr;
  check_xgboost(XGDMatrixCreateFromMat_omp(rows.data, rows.rows, rows.cols, NAN, &matrix, 1));
  return {matrix, XGDMatrixFree};
}

Booster::Booster(const BoostData& data, ConstView watched, const BoostConfig& config,
                 std::uint32_t seed)
    : base_(data.base),
      flags_(sparse_flags(data.rows)),
      training_(matrix_of(data.rows)),
      watched_(matrix_of(watched)),
      booster_(nullptr, XGBoosterFree) {
  const auto set_column = [&](const char* name, std::span<const float> values) {
    check_xgboost(XGDMatrixSetFloatInfo(training_.get(), name, values.data(), values.size()));
  };
  set_column("label", data.targets);
  if (!data.weights.empty()) set_column("weight", data.weights);

  const DMatrixHandle cached[] = {training_.get(), watched_.get()};
  BoosterHandle booster = nullptr;
  check_xgboost(XGBoosterCreate(cached, std::size(cached), &booster));
  booster_.reset(booster);
  const auto set = [&](const char* name, const auto& value) {
    check_xgboost(XGBoosterSetParam(booster, name, fmt::format("{}", value).c_str()));
  };
  set("nthread", 1);
  set("verbosity", 0);
  set("tree_method", data.rows.size() <= config.max_exact_cells ? "exact" : "hist");
  set("objective", data.logistic ? "binary:logistic" : "reg:squarederror");
  set("base_score", data.logistic ? 1 / (1 + std::exp(-base_)) : base_);
  set("max_depth", config.depth);
  set("num_parallel_tree", config.trees_per_round);
  set("max_bin", config.bins);
  set("eta", config.rate);
  set("lambda", config.l2);
  set("min_child_weight", config.min_leaf_weight);
  set("subsample", config.row_share);
  set("colsample_bytree", config.column_share);
  set("seed", seed >> 8);
  set("seed_per_iteration", 1);  // its generator belongs to the thread, which boosters share
}

void Booster::grow(int rounds) {
  for (int k = 0; k < rounds; ++k)
    check_xgboost(XGBoosterUpdateOneIter(booster_.get(), rounds_++, training_.get()));
}

Array<float> Booster::watched_margins() const {
  constexpr int kMargins = 1;
  bst_ulong count = 0;
  const float* margins = nullptr;
  check_xgboost(XGBoosterPredict(booster_.get(), watched_.get(), kMargins, 0, 0, &count, &margins));
  return {margins, margins + count};
}

Forest Booster::forest(int rounds, std::span<const Id> features) const {
  Forest forest(base_);
  if (rounds == 0) return forest;
  BoosterHandle first = nullptr;
  check_xgboost(XGBoosterSlice(booster_.get(), 0, rounds, 1, &first));
  const Handle owner(first, XGBoosterFree);
  bst_ulong size = 0;
  const char* bytes = nullptr;
  check_xgboost(XGBoosterSaveModelToBuffer(first, R"({"format": "ubj"})", &size, &bytes));
  const auto model = nlohmann::json::from_ubjson(bytes, bytes + size);
  for (const auto& tree : model.at("learner").at("gradient_booster").at("model").at("trees"))
    forest.add_tree(flat_tree(tree, features, flags_));
  return forest;
}

}  // namespace graphkeel
