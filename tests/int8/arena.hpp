// A check that no task of an int8 plan writes over what is still needed.
#pragma once

#include <doctest/doctest.h>

#include <algorithm>
#include <cstddef>
#include <tautnn/int8/numbers.hpp>
#include <vector>

namespace testing {

/// Gives how many results share memory with an operand.
inline std::size_t check_arena(const tautnn::detail::int8::Outline& outline, std::size_t arena) {
  using namespace tautnn::detail;
  using int8::Job;
  const auto tasks = outline.tasks;
  std::vector<std::size_t> needed_until(tasks.size());
  for (std::size_t t = 0; t < tasks.size(); ++t) {
    if (tasks[t].output != none) needed_until[t] = tasks.size();
    for (std::size_t k = 0; k < tasks[t].operand_count; ++k) {
      const std::size_t read = tasks[t].operands[k];
      if (read != none) needed_until[read] = std::max(needed_until[read], t);
    }
  }
  const auto overlaps = [](std::size_t begin, std::size_t size, const int8::Task& value) {
    return size > 0 && begin < value.offset + value.bytes() && value.offset < begin + size;
  };
  std::size_t shared = 0;
  for (std::size_t t = 0; t < tasks.size(); ++t) {
    const int8::Task& task = tasks[t];
    if (task.job == Job::constant) continue;
    CAPTURE(t);
    const std::size_t temporary = task.temporary_size;
    CHECK(std::max(task.offset + task.bytes(), task.temporary + temporary) <= arena);
    CHECK_FALSE(overlaps(task.temporary, temporary, task));
    for (std::size_t v = 0; v < t; ++v) {
      const int8::Task& value = tasks[v];
      if (value.job == Job::constant || needed_until[v] < t) continue;
      CHECK_FALSE(overlaps(task.temporary, temporary, value));
      if (!overlaps(task.offset, task.bytes(), value)) continue;
      ++shared;
      CHECK(needed_until[v] == t);
      if (task.job == Job::filter || task.job == Job::pool) {
        CHECK(task.offset + int8::lead_of(task, outline.op_infos[task.step]) <= value.offset);
      } else {
        CHECK(task.offset == value.offset);
        CHECK(task.bytes() == value.bytes());
      }
    }
  }
  return shared;
}

}  // namespace testing
