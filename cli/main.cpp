#include "program.hpp"

int main(int count, char** words) {
  return graphkeel::cli::exit_status({words + 1, words + count});
}
