// A Communicator on MPI. It is built once for each MPI, since their binary interfaces differ.
#include <mpi.h>

#include <algorithm>
#include <chrono>
#include <thread>

#include "device/mpi/communicator.hpp"

namespace graphkeel {
namespace {

/// A call that fails ends the job, with MPI's own message.
class MpiWorld final : public Communicator {
 public:
  MpiWorld() {
    int started = 0;
    MPI_Initialized(&started);
    owned_ = started == 0;
    int provided = 0;
    if (owned_) MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
    MPI_Comm_size(MPI_COMM_WORLD, &size_);
  }

  ~MpiWorld() override {
    if (!owned_ || working_) return;
#ifdef MPICH
    // Before 4.2, a rank that has closed its connections no longer answers those that close later,
    // and they hang. So none may still be in another call when the first one starts to close.
    wait_for_all();
    std::this_thread::sleep_for(std::chrono::milliseconds(200));
#endif
    MPI_Finalize();
  }

  int rank() const override { return rank_; }
  int size() const override { return size_; }
  void set_working(bool working) override { working_ = working; }

  void sum(View values) override {
    wait_for_all();
    in_pieces(values.data, values.size(), [&](void* piece, int count) {
      MPI_Allreduce(MPI_IN_PLACE, piece, count, MPI_FLOAT, MPI_SUM, MPI_COMM_WORLD);
    });
  }

  void broadcast(void* data, Index bytes, int from) override {
    wait_for_all();
    in_pieces(static_cast<char*>(data), bytes, [&](void* piece, int count) {
      MPI_Bcast(piece, count, MPI_BYTE, from, MPI_COMM_WORLD);
    });
  }

  void pass(void* data, Index bytes, int from, int to) override {
    if (rank_ != from && rank_ != to) return;
    in_pieces(static_cast<char*>(data), bytes, [&](void* piece, int count) {
      MPI_Request request = MPI_REQUEST_NULL;
      if (rank_ == from) MPI_Isend(piece, count, MPI_BYTE, to, 0, MPI_COMM_WORLD, &request);
      if (rank_ == to) MPI_Irecv(piece, count, MPI_BYTE, from, 0, MPI_COMM_WORLD, &request);
      wait_for(request);
    });
  }

 private:
  /// MPI's own waits spin, and would take a core from the ranks that still work. This one sleeps
  /// for a small share of the time that it has waited.
  static void wait_for(MPI_Request& request) {
    using Clock = std::chrono::steady_clock;
    constexpr Clock::duration kSpin = std::chrono::microseconds(50);
    constexpr Clock::duration kLongestSleep = std::chrono::milliseconds(5);
    const auto start = Clock::now();
    for (int done = 0; MPI_Test(&request, &done, MPI_STATUS_IGNORE), done == 0;) {
      if (const auto waited = Clock::now() - start; waited > kSpin)
        std::this_thread::sleep_for(std::min(waited / 8, kLongestSleep));
    }
  }

  static void wait_for_all() {
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Ibarrier(MPI_COMM_WORLD, &request);
    wait_for(request);
  }

  /// Counts are ints, and MPI keeps a scratch copy of what it sums.
  template <class T, class Send>
  static void in_pieces(T* data, Index count, const Send& send) {
    constexpr Index kPiece = 1 << 20;
    for (Index first = 0; first < count; first += kPiece)
      send(data + first, static_cast<int>(std::min(kPiece, count - first)));
  }

  int rank_ = 0;
  int size_ = 1;
  bool owned_ = false;  // a program that started MPI itself also ends it
  bool working_ = false;
};

}  // namespace

extern "C" Communicator* graphkeel_mpi_world() {
  static MpiWorld world;
  return &world;
}

}  // namespace graphkeel
