// Choosing an option's value on the held-back links.
#pragma once

#include "model/run_record.hpp"

namespace graphkeel {

struct Trained {
  Tensors tensors;
  TrainingRecord record;
};

/// Trains with each value in turn, and keeps the best. A checkpoint holds the scores so far and
/// the training under way; after a resume, a winner from before it is trained again.
Trained train_best(const std::vector<std::string>& values, const TrainingPlan& plan,
                   const std::function<Trained(const std::string&, TrainingPlan)>& train_with,
                   Choice& choice);

}  // namespace graphkeel
