// A model's trust in its links, with what verdicts teach.
#pragma once

#include <optional>

#include "audit/link_review.hpp"
#include "model/model_data.hpp"

namespace graphkeel {

/// The positions of the `count` lowest values (0 for all), lowest first. Ties keep their order.
Array<Id> lowest_first(Array<float> values, Index count);

/// The plain audit of these rows. Throws UsageError if the method has none.
LinkAudit plain_audit(const ModelData& model, std::span<const Id> rows);

/// The audit of the distinct_rows(). A link's trust is 1 or 0 if it has a verdict, given now or to
/// the fit. The model must outlive it.
class LinkTrust {
 public:
  /// With `verdicts`, a note says how good they make the list, or why they change nothing.
  LinkTrust(const ModelData& model, std::optional<Verdicts> verdicts);

  const Array<Id>& rows() const { return rows_; }
  const LinkAudit& audit() const { return audit_; }
  /// Whether the verdicts changed the trust in the other links.
  bool learned() const { return review_ && review_->has_learned(); }

  /// The `count` most suspect (0 for all) of the links that `verdicts` has nothing on.
  Array<Id> most_suspect(Index count) const;
  /// The `count` links whose verdicts would teach the most.
  Array<Id> most_instructive(Index count) const;

 private:
  Array<Id> numbers(std::span<const Triple> links) const;
  Array<Id> all_but(std::initializer_list<const Array<Triple>*> lists) const;

  const ModelData& model_;
  Verdicts verdicts_;
  Array<Id> rows_;
  LinkAudit audit_;
  Array<float> ranking_;  // rises with the trust, but does not round to ties
  std::optional<LinkReview> review_;
};

}  // namespace graphkeel
