#pragma once

namespace graphkeel {

/// Marks work of the calling thread that other ranks may not do, or not at the same point: the body
/// of a loop, a Lazy, or a rank's own share. Nothing within it is shared out among the ranks.
class OutOfStep {
 public:
  OutOfStep() { ++depth_; }
  OutOfStep(const OutOfStep&) = delete;
  OutOfStep& operator=(const OutOfStep&) = delete;
  ~OutOfStep() { --depth_; }

  static bool is_now() { return depth_ > 0; }

 private:
  static inline thread_local int depth_ = 0;
};

}  // namespace graphkeel
