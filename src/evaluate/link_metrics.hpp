// What a predictor's answers about links are judged by.
#pragma once

#include "evaluate/eval_split.hpp"

namespace graphkeel {

/// AUC and AP against `test.negatives`, and the ranks of test links among all the nodes that are
/// not in the row of `true_links`. Throws InputError if either kind of case is missing.
LinkMetricFn separation_and_ranks(LabelledPairs test, Csr true_links, bool directed);

/// Those, and how many test links are in the lists that `predict links --top` and `--per-node`
/// give. `known` is what such a list leaves out.
LinkMetricFn link_metrics(GraphPtr training, LabelledPairs test, Csr true_links, Csr known);

/// `false_links` ascend by pair.
MetricFn audit_metrics(Array<Pair> false_links);

}  // namespace graphkeel
