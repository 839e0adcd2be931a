#include "command.hpp"

#include <cerrno>
#include <cstdio>

#include "formats/file/output_folder.hpp"
#include "formats/table/write_table.hpp"

namespace graphkeel::cli {

Options Call::options(const OptionSpecs& specs) const {
  Options all = typed;
  return take_options(all, specs);
}

std::optional<std::string> Call::text(const std::string& flag) const {
  const auto found = typed.find(flag);
  if (found == typed.end()) return std::nullopt;
  return to_text(found->second);
}

std::optional<Source> Call::file(const std::string& flag) const {
  const std::optional<std::string> path = text(flag);
  if (!path) return std::nullopt;
  return std::filesystem::path(*path);
}

int Call::threads() const {
  return static_cast<int>(settings({threads_flag()}).integer("threads"));
}

Model Call::model() const {
  Model loaded = load(operand, false);
  if (was_left_half_written(operand)) {
    Context(1, monitor)
        .warn("A fit was killed while it saved to " + operand +
              ". The model is whole, but may be the earlier one, and embeddings.csv or run.json is "
              "missing. Fit again, or write them with `embed` and `inspect --json`.");
  }
  return loaded;
}

void Call::print(const std::string& text) const {
  display->clear();
  const std::string lines = text.ends_with('\n') ? text : text + '\n';
  if (std::fwrite(lines.data(), 1, lines.size(), stdout) != lines.size() ||
      std::fflush(stdout) != 0) {
    const std::error_code code(errno, std::generic_category());
    throw FileError("Cannot write to standard output: " + code.message() + ".", code);
  }
}

void Call::write(const Table& table) const {
  display->clear();
  write_table(table, text("output").value_or("-"), options(write_options()),
              Context(threads(), monitor));
}

OptionSpec threads_flag() {
  return {"threads", Index{0}, "Threads to use; 0 is all", 0, kMaxThreads};
}

OptionSpec output_flag(std::string help) { return {"output", "", std::move(help)}; }

}  // namespace graphkeel::cli
