// The two passes of long short-term memory.
#pragma once

#include <cstddef>
#include <string_view>

#include "tautnn/ops/recurrence.hpp"

namespace tautnn {

/// One level and direction of an `LSTM`. The gates are input, forget, cell and output.
template <std::size_t In, std::size_t Hidden, std::size_t Level, class... Options>
struct LSTMLevel
    : detail::Cell<LSTMLevel<In, Hidden, Level, Options...>, In, Hidden, 4, 2, Level, Options...> {
  using Base = detail::Cell<LSTMLevel, In, Hidden, 4, 2, Level, Options...>;
  static constexpr std::string_view name = "LSTM";

  template <class S>
  using Carried = typename Base::template CarriedIfTimed<S, PerRow<Hidden>, PerRow<Hidden>>;
  /// The gates, and the hidden and cell states before each step.
  template <class>
  using Saved = Scratch<PerRow<4 * Hidden>, PerRow<Hidden>, PerRow<Hidden>>;
  /// After the state, the gates or their gradients, and room for one step.
  template <class S, class Part = typename Base::template LocalState<S>>
  using Temporary = Scratch<Part, Part, PerRow<4 * Hidden>, PerSample<1, 4 * Hidden>>;

  template <class Pass, class Y, class Bias = NoBias>
  static constexpr void run(Pass pass, auto x, Y y, auto weight_ih, auto weight_hh,
                            Bias bias_ih = {}, Bias bias_hh = {}) {
    auto h = Base::template state_part<0>(pass), c = Base::template state_part<1>(pass);
    auto all_gates = get<(Pass::saves ? 0 : 2)>(pass.saved_or_temporary());
    auto sums = pass.at_step(get<3>(pass.temporary()), 0);
    auto [sum_i, sum_f, sum_g, sum_o] = Base::split(sums);
    pass.assign(all_gates, Base::plus(Base::plus(matmul(x, weight_ih), bias_ih), bias_hh));
    for (std::size_t t = 0; t < Base::steps(pass); ++t) {
      auto [i, f, g, o] = Base::split(Base::at(pass, all_gates, t));
      auto output = Base::at(pass, y, t);
      pass.assign(sums, matmul(h, weight_hh) + Base::at(pass, all_gates, t));

      if constexpr (Pass::saves) {
        pass.assign_all(assignment(Base::at(pass, get<1>(pass.saved()), t), h),
                        assignment(Base::at(pass, get<2>(pass.saved()), t), c));
      }
      // In the order in which they are needed: the output gate can wait for the cell.
      pass.assign_all(assignment(f, detail::gate(sum_f)), assignment(i, detail::gate(sum_i)),
                      assignment(g, detail::squash(sum_g)),
                      assignment(c, multiply_add(i, g, f * c)));
      pass.assign_all(assignment(o, detail::gate(sum_o)), assignment(h, o * detail::squash(c)),
                      assignment(ops::columns<0, Hidden>(output), h));
      if constexpr (Y::Columns::value > Hidden)
        pass.assign(ops::columns<Hidden, Hidden>(output), c);
    }
  }

  template <class Y, class Bias = NoBias>
  static constexpr auto run_backward(auto pass, auto x, Y y, auto weight_ih, auto weight_hh,
                                     Bias bias_ih = {}, Bias bias_hh = {}) {
    const auto all_gates = get<0>(pass.saved());
    const auto all_h = get<1>(pass.saved()), all_c = get<2>(pass.saved());
    const auto gradients = get<2>(pass.temporary());
    const auto spare = pass.at_step(get<3>(pass.temporary()), 0);
    const auto [dh, dc, squashed, total] = Base::split(spare);
    pass.assign(spare, 0);
    for (std::size_t t = Base::steps(pass); t-- > 0;) {
      const auto [i, f, g, o] = Base::split(Base::at(pass, all_gates, t));
      const auto [di, df, dg, d_out] = Base::split(Base::at(pass, gradients, t));
      const auto c = Base::at(pass, all_c, t);
      const auto dy = Base::at(pass, y.grad(), t);
      if constexpr (Y::Columns::value > Hidden)
        pass.assign(dc, dc + ops::columns<Hidden, Hidden>(dy));
      pass.assign_all(assignment(squashed, detail::squash(f * c + i * g)),
                      assignment(total, dh + ops::columns<0, Hidden>(dy)),
                      assignment(dc, dc + detail::through<Tanh>(total * o, squashed)),
                      assignment(di, detail::through<Sigmoid>(dc * g, i)),
                      assignment(df, detail::through<Sigmoid>(dc * c, f)),
                      assignment(dg, detail::through<Tanh>(dc * i, g)),
                      assignment(d_out, detail::through<Sigmoid>(total * squashed, o)),
                      assignment(dc, dc * f));
      pass.assign(dh, matmul(Base::at(pass, gradients, t), transpose(weight_hh)));
    }
    Base::product_backward(pass, x, weight_ih, bias_ih, gradients);
    Base::product_backward(pass, all_h, weight_hh, bias_hh, gradients);
    pass.assign(x.grad(), matmul(gradients, transpose(weight_ih)));
    return detail::pack(dh, dc);
  }
};

}  // namespace tautnn
