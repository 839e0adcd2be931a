#include "model/answers/link_trust.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/errors.hpp"
#include "core/permutation.hpp"
#include "device/functors/losses.hpp"
#include "graph/link_lists.hpp"
#include "graph/pair_view.hpp"

namespace graphkeel {
namespace {

std::string quality_of(const LinkReview& review) {
  if (!review.has_both_kinds())
    return "They bear out the plain audit, but nearly all are of one kind, so trust is rough. "
           "--ask finds links that teach more.";
  const auto [learned, plain] = review.quality();
  return fmt::format("On those, cross-validated AUC is {:.3f}; the plain audit's is {:.3f}.",
                     learned, plain);
}

}  // namespace

Array<Id> lowest_first(Array<float> values, Index count) {
  // In this form, even an infinite value has a place.
  for (float& value : values) value = -std::fmin(value, std::numeric_limits<float>::max());
  return ids_of(best_of(values, count > 0 ? count : std::ssize(values)));
}

LinkAudit plain_audit(const ModelData& model, std::span<const Id> rows) {
  if (!model.predictor->audits()) {
    fail<UsageError>(
        "This method learns no trust in its links, so it cannot audit them. Fit with --method "
        "keel.");
  }
  const LinkAudit audit = model.predictor->audit(model.context);
  if (model.graph->plain()) return audit.at(rows);
  // The method knows only pairs.
  return audit.at(picked(pair_places(*model.graph), rows));
}

LinkTrust::LinkTrust(const ModelData& model, std::optional<Verdicts> verdicts)
    : model_(model),
      verdicts_(verdicts.value_or(Verdicts())),
      rows_(distinct_rows(*model.graph)),
      audit_(plain_audit(model, rows_)),
      ranking_(audit_.trust) {
  // If the fit left their false links out, the true ones that remain are no fair sample.
  const bool sifted = verdicts_.rejected.empty() && !model.verdicts.rejected.empty();
  if (LinkReview::may_learn_from(verdicts_) && !sifted)
    review_.emplace(*model.graph, audit_, verdicts_, model.context);
  if (learned()) {
    ranking_ = review_->scores();
    std::ranges::transform(ranking_, audit_.trust.begin(),
                           [](float odds) { return sigmoid(odds); });
    model.context.note(fmt::format("Learned from {}. {}", verdicts_.tally(), quality_of(*review_)));
  } else if (verdicts) {
    model.context.note(LinkReview::why_not_learned(verdicts_));
  }
  for (Id link : numbers(model.verdicts.confirmed)) {
    audit_.trust[link] = 1;
    ranking_[link] = INFINITY;
  }
  for (Id link : numbers(verdicts_.confirmed)) audit_.trust[link] = 1;
  for (Id link : numbers(verdicts_.rejected)) audit_.trust[link] = 0;
}

Array<Id> LinkTrust::numbers(std::span<const Triple> links) const {
  return link_numbers(*model_.graph, rows_, links);
}

Array<Id> LinkTrust::all_but(std::initializer_list<const Array<Triple>*> lists) const {
  Array<bool> listed(rows_.size());
  for (const auto* links : lists) {
    for (Id link : numbers(*links)) listed[link] = true;
  }
  Array<Id> others = all_ids(std::ssize(rows_));
  std::erase_if(others, [&](Id link) { return listed[link]; });
  return others;
}

Array<Id> LinkTrust::most_suspect(Index count) const {
  const Array<Id> links = all_but({&verdicts_.confirmed, &verdicts_.rejected});
  return picked(links, lowest_first(picked(ranking_, links), count));
}

Array<Id> LinkTrust::most_instructive(Index count) const {
  Array<Id> open = all_but({&verdicts_.confirmed, &verdicts_.rejected, &model_.verdicts.confirmed});
  if (review_) return review_->most_instructive(std::move(open), count);
  // Verdicts that are too few for a list still say where to look next.
  return LinkReview(*model_.graph, plain_audit(model_, rows_), verdicts_, model_.context)
      .most_instructive(std::move(open), count);
}

}  // namespace graphkeel
