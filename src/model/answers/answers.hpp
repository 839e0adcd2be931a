// The questions that a model answers. The public Model and the command both ask them here.
#pragma once

#include "model/answers/answer_table.hpp"
#include "model/model_data.hpp"

namespace graphkeel {

using ModelPtr = std::shared_ptr<const ModelData>;

AnswerTable answer_links(const ModelPtr& asked, const Query& query);
AnswerTable answer_attributes(const ModelPtr& asked, const Query& query);
AnswerTable answer_labels(const ModelPtr& asked, const LabelQuery& query);
AnswerTable answer_similar(const ModelPtr& asked, const Query& query);
AnswerTable answer_audit(const ModelPtr& asked, const AuditQuery& query);

/// One call on a model. While it lives, the thread allocates under its own cap if it has one, and
/// else under the model's.
class ModelCall {
 public:
  explicit ModelCall(const Model& model);

  /// With that storage in its context, and any overlay as it is.
  const ModelPtr& data() const { return data_; }

 private:
  ModelPtr data_;
  StorageScope scope_;
};

}  // namespace graphkeel
