#include "model/answers/answers.hpp"

namespace graphkeel {
namespace {

ModelPtr under_thread_cap(const ModelPtr& model) {
  const Storage storage = Storage::current();
  if (storage.cap() == 0) return model;
  ModelData capped = *model;
  capped.context = model->context.with_storage(storage);
  return std::make_shared<const ModelData>(std::move(capped));
}

}  // namespace

ModelCall::ModelCall(const Model& model)
    : data_(under_thread_cap(ModelAccess::as_it_is(model))), scope_(data_->context.storage()) {}

Table Model::predict_links(const Query& query) const {
  return answer_links(ModelCall(*this).data(), query).whole();
}

Table Model::predict_attributes(const Query& query) const {
  return answer_attributes(ModelCall(*this).data(), query).whole();
}

Table Model::predict_labels(const LabelQuery& query) const {
  return answer_labels(ModelCall(*this).data(), query).whole();
}

Table Model::similar(const Query& query) const {
  return answer_similar(ModelCall(*this).data(), query).whole();
}

Table Model::audit(const AuditQuery& query) const {
  return answer_audit(ModelCall(*this).data(), query).whole();
}

}  // namespace graphkeel
