#include "device/mpi/shared_work.hpp"

#include <hwy/targets.h>

#include "core/errors.hpp"
#include "core/out_of_step.hpp"

namespace graphkeel {
namespace {

/// Whether all ranks give the same.
bool is_agreed(Index value, Communicator& comm) {
  Index of_root = value;
  comm.broadcast(&of_root, sizeof of_root, 0);
  float differing = value == of_root ? 0 : 1;
  comm.sum({&differing, 1, 1});
  return differing == 0;
}

void require_in_step(Index count, Communicator& comm) {
  if (!is_agreed(count, comm))
    fail<Error>("The ranks no longer compute alike. Run the same build on the same kind of host.");
}

}  // namespace

Context in_step(Communicator& comm, const Context& context) {
  const bool shares = comm.size() > 1 && is_agreed(hwy::SupportedTargets(), comm);
  return context.with_ranks(shares ? &comm : nullptr);
}

Tensors broadcast_tensors(const Tensors& own, int from, Communicator& comm) {
  const bool sends = comm.rank() == from;
  Index count = std::ssize(own.all());
  comm.broadcast(&count, sizeof count, from);
  Tensors all;
  for (auto next = own.all().begin(); count-- > 0;) {
    auto [name, tensor] = sends ? *next++ : std::pair<const std::string, Tensor>();
    Array<char> letters(name.begin(), name.end());
    comm.broadcast_values(letters, from);
    comm.broadcast_values(tensor.shape, from);
    comm.broadcast(&tensor.type, sizeof tensor.type, from);
    comm.broadcast(&tensor.saved_in_half, sizeof tensor.saved_in_half, from);
    if (!sends) tensor.data = allocate_host(tensor.bytes());
    comm.broadcast(const_cast<void*>(tensor.data.get()), tensor.bytes(), from);
    all.set({letters.begin(), letters.end()}, std::move(tensor));
  }
  return all;
}

void share_rows(const Context& context, View rows, const std::function<void(Share)>& fill) {
  Communicator* comm = context.ranks();
  if (comm == nullptr) return fill({0, rows.rows});
  require_in_step(rows.size(), *comm);
  const OutOfStep own_share;
  fill(comm->share_of(rows.rows));
  for (int rank = 0; rank < comm->size(); ++rank) {
    const Share share = comm->share_of_rank(rank, rows.rows);
    comm->broadcast(rows.row(share.first), share.count * rows.cols * Index{sizeof(float)}, rank);
  }
}

Matrix share_matrix(const Context& context, Index rows, Index cols,
                    const std::function<Matrix(Share)>& work) {
  if (context.ranks() == nullptr) return work({0, rows});
  Matrix all(rows, cols);
  share_rows(context, all, [&](Share share) {
    const Matrix own = work(share);
    std::copy_n(own.row(0), own.view().size(), all.row(share.first));
  });
  return all;
}

void share_results(const Context& context, Index count, const std::function<Tensors(Share)>& work,
                   const std::function<void(Share, const Tensors&)>& take) {
  Communicator& comm = context.ranks() != nullptr ? *context.ranks() : single_process();
  require_in_step(count, comm);
  const OutOfStep own_share;
  const Tensors own = work(comm.share_of(count));
  std::vector<Tensors> results;
  for (int rank = 0; rank < comm.size(); ++rank)
    results.push_back(broadcast_tensors(own, rank, comm));
  for (int rank = 0; rank < comm.size(); ++rank)
    take(comm.share_of_rank(rank, count), std::exchange(results[rank], {}));
}

}  // namespace graphkeel
