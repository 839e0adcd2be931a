#pragma once

#include <string>
#include <vector>

#include "core/random.hpp"
#include "core/tensors.hpp"
#include "device/buffer.hpp"
#include "device/mpi/communicator.hpp"

namespace graphkeel {

/// How a block is stepped. The last two touch only the rows that a batch used.
enum class Update : std::uint8_t { adam, adam_on_used_rows, adagrad_on_used_rows };

/// What a block has a row, or a column, for.
enum class Axis : std::uint8_t { units, nodes, attributes, labels };

/// A named matrix among a model's parameters.
struct Block {
  std::string name;
  Index rows = 0;
  Index cols = 0;
  float centre = 0;  // it starts uniform in centre +- spread
  float spread = 0;
  float decay = 0;        // decoupled weight decay
  float epsilon = 1e-8F;  // Adam's: gradients below it move the block in proportion to their size
  Update update = Update::adam;
  Axis row_axis = Axis::units;
  Axis col_axis = Axis::units;
  /// It holds other rows from batch to batch, and on each rank, so its gradient is never summed.
  bool visiting = false;
  /// It moves no faster than visiting rows do, though it is stepped more often.
  bool paced = false;
};

/// A model's parameters in one flat buffer, and their gradients in another, so that optimisers,
/// checkpoints and sums across machines all see one form.
class Parameters {
 public:
  Parameters(Backend& backend, std::vector<Block> blocks, std::uint64_t seed,
             Communicator& comm = single_process());
  /// A block for each of a saved model's matrices, to encode with.
  Parameters(Backend& backend, const Tensors& saved);

  const std::vector<Block>& blocks() const { return blocks_; }
  bool has(const std::string& name) const;
  Buffer<float>& values() { return values_; }
  Buffer<float>& gradients() { return gradients_; }
  const Buffer<float>& values() const { return values_; }

  /// A block within any buffer that is laid out like values().
  /// Throws InputError for a name that is not there.
  View view(const Buffer<float>& flat, const std::string& name) const;
  View value(const std::string& name) const { return view(values_, name); }
  View gradient(const std::string& name) const { return view(gradients_, name); }
  /// No list for a block that is stepped as a whole.
  UsedRows used(const std::string& name) const;

  /// Sets value (i, j) of a block to from(rows[i], cols[j]), unless either is kNone.
  void assign(const std::string& name, ConstView from, std::span<const Id> rows,
              std::span<const Id> cols);
  /// A host copy of a block of such a buffer.
  Matrix read(const Buffer<float>& flat, const std::string& name) const;
  /// Of all but the visiting blocks.
  Tensors tensors(const Buffer<float>& flat) const;
  /// The reverse of read(), from the matrix of that name.
  void write(Buffer<float>& flat, const std::string& name, const Tensors& from);

  /// For ranks that each took part of a batch. Of listed blocks, only the used rows travel.
  void sum_gradients();

 private:
  struct Place {
    Index offset = 0;
    Buffer<std::int32_t> used;  // the flags, the list, then its length
  };
  void lay_out();
  Index number_of(const std::string& name) const;
  void sum_used_rows(const std::string& name);

  Backend& backend_;
  Communicator& comm_;
  std::vector<Block> blocks_;
  std::vector<Place> places_;
  Buffer<float> values_;
  Buffer<float> gradients_;
};

}  // namespace graphkeel
