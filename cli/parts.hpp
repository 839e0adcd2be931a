// --distributed for a question: each rank answers about its own nodes, and writes a part.
#pragma once

#include <functional>

#include "command.hpp"
#include "core/storage.hpp"
#include "device/mpi/communicator.hpp"
#include "formats/file/output_folder.hpp"

namespace graphkeel::cli {

/// Without --distributed, one process has the only part.
class AnswerParts {
 public:
  static const OptionSpecs& options();

  /// Throws unless --output names a folder that holds nothing but an earlier answer's parts.
  explicit AnswerParts(const Call& call);

  /// Only the root rank's gives notes and progress.
  const Call& call() const { return call_; }
  /// The model, to answer about this rank's share.
  Model share_of(const Model& model) const;
  /// Calls write(path). The folder gets the file _SUCCESS once all ranks have.
  void write(const std::function<void(const std::filesystem::path&)>& write) const;

 private:
  Call call_;
  bool is_distributed_;
  Communicator& comm_;
  std::optional<FolderLock> lock_;
  std::optional<StorageScope> scope_;
};

}  // namespace graphkeel::cli
