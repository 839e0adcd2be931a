// The process around a command: signals, standard error and the exit status.
#include "program.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdio>
#include <new>

#include "command.hpp"
#include "core/memory_options.hpp"
#include "parse.hpp"

namespace graphkeel::cli {
namespace {

constexpr int kFailed = 1;
constexpr int kBadUsage = 2;

std::atomic<bool> stop_requested = false;

void request_stop(int /*signal*/) {
  stop_requested = true;
  // A second signal kills.
  std::signal(SIGINT, SIG_DFL);
  std::signal(SIGTERM, SIG_DFL);
}

void handle_signals() {
  struct sigaction action = {};  // without SA_RESTART, so that waiting on a pipe ends too
  action.sa_handler = request_stop;
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
  std::signal(SIGPIPE, SIG_DFL);  // `| head` ends us quietly, even under a parent that ignores it
  std::signal(SIGXFSZ, SIG_IGN);  // a size limit becomes a failed write, which is cleaned up
}

/// 0 when standard error is no terminal.
int terminal_columns() {
  winsize size = {};
  if (ioctl(STDERR_FILENO, TIOCGWINSZ, &size) != 0) return 0;
  return size.ws_col > 0 ? size.ws_col : 80;
}

void run(std::vector<std::string> words, ProgressDisplay& display) {
  std::vector<Command> commands = graph_commands();
  const std::vector<Command> questions = model_commands();
  commands.insert(commands.begin() + 1, questions.begin(), questions.end());  // after `fit`

  const Parsed parsed = parse(std::move(words), commands);
  Call call{.operand = parsed.operand,
            .more_operands = parsed.more_operands,
            .typed = parsed.typed,
            .display = &display};
  if (parsed.command == nullptr) {
    call.print(parsed.reply);
    return;
  }
  call.monitor.cancelled = [] { return stop_requested.load(); };
  if (!call.text("quiet")) {
    call.monitor.on_progress = [&](const Progress& progress) { display.show(progress); };
    call.monitor.on_note = [&](const std::string& text) { display.note(text); };
  }
  const StorageScope scope(storage_for(call.settings(memory_options())));
  parsed.command->run(call);
  display.clear();
}

}  // namespace

int exit_status(std::vector<std::string> words) {
  handle_signals();
  ProgressDisplay display([](const std::string& text) { std::fputs(text.c_str(), stderr); },
                          terminal_columns());
  const auto failure = [&](const std::string& message, int status) {
    display.note("graphkeel: " + message);
    return status;
  };
  try {
    run(std::move(words), display);
    return 0;
  } catch (const UsageError& error) {
    return failure(error.what(), kBadUsage);
  } catch (const ScratchError& error) {
    return failure(error.what(), kFailed);
  } catch (const std::bad_alloc&) {
    return failure(
        "Out of memory. `graphkeel inspect` shows what a fit needs; --memory or a smaller --dim, "
        "--top or --per-node needs less.",
        kFailed);
  } catch (const std::exception& error) {
    return failure(error.what(), kFailed);
  }
}

}  // namespace graphkeel::cli
