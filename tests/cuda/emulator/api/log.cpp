#include "cuda/emulator/log.hpp"

#include "cuda/emulator/api/context.hpp"

namespace emulator {

std::vector<Operation> record(const std::function<void()>& work) {
  const auto first = with_context("operations_in", [](Context& context) {
    if (context.recordings++ == 0) context.log.clear();
    return context.log.size();
  });
  const auto finish = [&](Context& context) {
    --context.recordings;
    context.streams.run_all();  // Only that shows which of its arguments a kernel uses.
    std::vector<Operation> operations;
    for (std::size_t i = first; i < context.log.size(); ++i) operations.push_back(*context.log[i]);
    return operations;
  };
  try {
    work();
  } catch (...) {
    with_context("operations_in", finish);
    throw;
  }
  return with_context("operations_in", finish);
}

}  // namespace emulator
