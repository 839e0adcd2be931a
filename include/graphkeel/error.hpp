#pragma once

#include <stdexcept>
#include <system_error>

namespace graphkeel {

/// The base of what graphkeel throws. Thrown as itself when a run fails.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Data that cannot be used: a malformed file, an unknown id, a damaged model.
class InputError : public Error {
 public:
  using Error::Error;
};

/// An unknown option, a value out of range, or options that contradict each other.
class UsageError : public Error {
 public:
  using Error::Error;
};

/// The operating system refused to read or write a file.
class FileError : public Error {
 public:
  FileError(const std::string& message, std::error_code code) : Error(message), code_(code) {}
  std::error_code code() const { return code_; }

 private:
  std::error_code code_;
};

/// `Monitor::cancelled` asked for a stop.
class Cancelled : public Error {
 public:
  using Error::Error;
};

}  // namespace graphkeel
