#include "progress.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/text.hpp"

namespace graphkeel::cli {
namespace {

constexpr double kSecondsBetweenBars = 0.1;
constexpr double kSecondsBetweenLines = 5;
constexpr Index kBarCells = 20;

std::string duration(double seconds) {
  const auto whole = static_cast<Index>(std::ceil(seconds));
  if (whole < 60) return fmt::format("{} s", whole);
  if (whole < 3600) return fmt::format("{} min {:02} s", whole / 60, whole % 60);
  return fmt::format("{} h {:02} min", whole / 3600, whole / 60 % 60);
}

std::string bar(const Progress& progress) {
  const Index full = std::clamp<Index>(kBarCells * progress.done / progress.total, 0, kBarCells);
  return fmt::format(" [{:#<{}}{:-<{}}]", "", full, "", kBarCells - full);
}

}  // namespace

std::string ProgressDisplay::time_left(const Progress& progress) const {
  const Index done = progress.done - first_.done;
  if (done <= 0 || progress.total <= progress.done) return "";
  const double each = (progress.seconds - first_.seconds) / static_cast<double>(done);
  return ", " + duration(each * static_cast<double>(progress.total - progress.done)) + " left";
}

void ProgressDisplay::show(const Progress& progress) {
  if (progress.stage != first_.stage || progress.seconds < first_.seconds ||
      progress.done < first_.done) {
    first_ = progress;
  }
  if (since_shown_.seconds() < (columns_ > 0 ? kSecondsBetweenBars : kSecondsBetweenLines)) return;
  since_shown_ = {};

  std::string line = progress.stage;
  if (progress.total > 0) {
    line += columns_ > 0 ? bar(progress) : ":";
    line += fmt::format(" {}/{}{}", with_commas(progress.done), with_commas(progress.total),
                        time_left(progress));
  } else if (progress.done > 0) {
    line += ": " + with_commas(progress.done);
  }
  for (const auto& [name, score] : progress.scores) {
    const std::string part = fmt::format(", {} {:.3f}", name, score);
    if (columns_ == 0 || std::ssize(line) + std::ssize(part) < columns_) line += part;
  }
  if (columns_ == 0) {
    write_(line + "\n");
    return;
  }
  // Spaces cover the last bar, as notebooks know no escape codes. A full row would wrap.
  drawn_ = std::min<std::size_t>(std::max(drawn_, line.size()), columns_ - 1);
  line.resize(drawn_, ' ');
  write_("\r" + line);
}

void ProgressDisplay::note(const std::string& text) {
  clear();
  write_(text + "\n");
}

void ProgressDisplay::clear() {
  if (drawn_ > 0) write_("\r" + std::string(drawn_, ' ') + "\r");
  drawn_ = 0;
}

}  // namespace graphkeel::cli
