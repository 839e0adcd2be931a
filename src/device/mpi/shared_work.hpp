// Work that all ranks do in step, and of which each does a share. Without ranks in the context, one
// process does it all.
#pragma once

#include <functional>

#include "core/context.hpp"
#include "core/tensors.hpp"
#include "device/mpi/communicator.hpp"

namespace graphkeel {

/// The context with these ranks, if they are several and can stay in step. For that they must round
/// alike, so their processors must have the same vector instructions. All ranks call it.
Context in_step(Communicator& comm, const Context& context);

/// Gives every rank the tensors of one.
Tensors broadcast_tensors(const Tensors& own, int from, Communicator& comm);

/// Each rank fills its share of the rows, and then gets the others'.
void share_rows(const Context& context, View rows, const std::function<void(Share)>& fill);

/// rows x cols. work(share) gives the rows of a share.
Matrix share_matrix(const Context& context, Index rows, Index cols,
                    const std::function<Matrix(Share)>& work);

/// Each rank calls `work` for its share of `count` items, and then `take` with the result of every
/// share, in order.
void share_results(const Context& context, Index count, const std::function<Tensors(Share)>& work,
                   const std::function<void(Share, const Tensors&)>& take);

/// Lists of plain data, to send them.
template <class T>
Tensors packed_lists(const std::vector<Array<T>>& lists) {
  Array<Index> lengths;
  Array<std::uint8_t> bytes;
  for (const Array<T>& list : lists) {
    lengths.push_back(std::ssize(list));
    const auto* first = reinterpret_cast<const std::uint8_t*>(list.data());
    bytes.insert(bytes.end(), first, first + list.size() * sizeof(T));
  }
  Tensors packed;
  packed.set("lengths", std::move(lengths));
  packed.set("bytes", std::move(bytes));
  return packed;
}

/// Appends those to `lists`.
template <class T>
void unpack_lists(const Tensors& packed, std::vector<Array<T>>& lists) {
  const std::uint8_t* next = packed.span<std::uint8_t>("bytes").data();
  for (const Index length : packed.span<Index>("lengths")) {
    auto* list = reinterpret_cast<std::uint8_t*>(lists.emplace_back(length).data());
    std::copy_n(next, length * sizeof(T), list);
    next += length * sizeof(T);
  }
}

/// The lists that work(share) gives for each share of `count` items, in order.
template <class T, class Work>
std::vector<Array<T>> share_lists(const Context& context, Index count, const Work& work) {
  if (context.ranks() == nullptr) return work(Share{0, count});
  std::vector<Array<T>> all;
  share_results(
      context, count, [&](Share share) { return packed_lists<T>(work(share)); },
      [&](Share, const Tensors& packed) { unpack_lists(packed, all); });
  return all;
}

}  // namespace graphkeel
