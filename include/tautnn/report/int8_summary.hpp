// `std::cout << small`: each layer of an int8 model, and whether it runs in int8 or in float.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <iosfwd>

#include "tautnn/int8/view.hpp"
#include "tautnn/report/summary.hpp"

namespace tautnn::detail::inline TAUTNN_TARGET::int8 {

/// The float summary's rows, with another last column. A call that is made of ops may be "mixed".
template <class Net>
constexpr auto typed_rows() {
  constexpr std::size_t size = has_plan<Net> ? plan<Net>.size : 0;
  auto rows = summary_rows<Net>(std::make_index_sequence<size>{});
  rows[0][3] = Text{} << "Runs in";
  if constexpr (has_plan<Net>) {
    std::array<bool, size> is_float{};
    for (const Task& task : task_plan<Net>.tasks)
      is_float[task.step] |= task.gives_floats && task.job != Job::to_float;
    bool has_int8 = false, has_float = false;
    for (std::size_t i = 0; i < size; ++i) {
      const Step& step = plan<Net>.steps[i];
      if (step.kind == Kind::input || (step.computes() && bare<Net>.nodes[i].live))
        (is_float[i] ? has_float : has_int8) = true;
      if (step.inner) continue;
      rows[i + 1][3] = Text{} << (has_float  ? has_int8 ? "mixed" : "float"
                                  : has_int8 ? "int8"
                                             : "");
      has_int8 = has_float = false;
    }
  }
  return rows;
}

}  // namespace tautnn::detail::inline TAUTNN_TARGET::int8

namespace tautnn::inline TAUTNN_TARGET {

template <class Traits, class Net>
std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& out,
                                             const View<Net, std::int8_t, Cpu>&) {
  static constexpr auto rows = detail::int8::typed_rows<Net>();
  return detail::print_summary<Net, std::int8_t>(out, rows);
}

}  // namespace tautnn::inline TAUTNN_TARGET
