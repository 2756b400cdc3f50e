// Long short-term memory.
#pragma once

#include <cstddef>

#include "tautnn/layers/recurrent.hpp"

namespace tautnn {

/// One level of an `LSTM`. The gates are input, forget, cell and output.
template <std::size_t In, std::size_t Hidden, std::size_t Level>
struct LSTMLevel : detail::Recurrent<LSTMLevel<In, Hidden, Level>, In, Hidden, 4, Level> {
  using Base = detail::Recurrent<LSTMLevel, In, Hidden, 4, Level>;

  template <class>
  using Carried = Scratch<PerRow<Hidden>, PerRow<Hidden>>;
  /// The gates, and the hidden and cell states before each step.
  template <class>
  using Saved = Scratch<PerRow<4 * Hidden>, PerRow<Hidden>, PerRow<Hidden>>;
  template <class>
  using Temporary = Scratch<PerRow<4 * Hidden>, PerRow<4 * Hidden>>;

  static constexpr auto label() { return layer_label("LSTM", In, Hidden); }

  template <class Pass>
  static constexpr void forward(Pass pass, auto x, auto y, auto weight_ih, auto weight_hh,
                                auto bias_ih, auto bias_hh) {
    auto [h, c] = pass.carried();
    auto all_gates = get<0>(pass.saved_or_temporary());
    auto sums = pass.at_step(get<1>(pass.temporary()), 0);
    auto [sum_i, sum_f, sum_g, sum_o] = Base::split(sums);
    pass.assign(all_gates, matmul(x, weight_ih) + bias_ih + bias_hh);
    for (std::size_t t = 0; t < pass.steps; ++t) {
      auto [i, f, g, o] = Base::split(pass.at_step(all_gates, t));
      pass.assign(sums, matmul(h, weight_hh) + pass.at_step(all_gates, t));

      if constexpr (Pass::saves) {
        pass.assign_all(assignment(pass.at_step(get<1>(pass.saved()), t), h),
                        assignment(pass.at_step(get<2>(pass.saved()), t), c));
      }
      // In the order in which they are needed: the output gate can wait for the cell.
      pass.assign_all(assignment(f, detail::gate(sum_f)), assignment(i, detail::gate(sum_i)),
                      assignment(g, detail::squash(sum_g)),
                      assignment(c, multiply_add(i, g, f * c)));
      pass.assign_all(assignment(o, detail::gate(sum_o)), assignment(h, o * detail::squash(c)),
                      assignment(pass.at_step(y, t), h));
    }
  }

  static constexpr void backward(auto pass, auto x, auto y, auto weight_ih, auto weight_hh,
                                 auto bias_ih, auto bias_hh) {
    const auto [all_gates, all_h, all_c] = pass.saved();
    const auto [gradients, spare] = pass.temporary();
    const auto [dh, dc, squashed, total] = Base::split(pass.at_step(spare, 0));
    pass.assign(pass.at_step(spare, 0), 0);
    for (std::size_t t = pass.steps; t-- > 0;) {
      const auto [i, f, g, o] = Base::split(pass.at_step(all_gates, t));
      const auto [di, df, dg, d_out] = Base::split(pass.at_step(gradients, t));
      const auto c = pass.at_step(all_c, t);
      pass.assign_all(assignment(squashed, detail::squash(f * c + i * g)),
                      assignment(total, dh + pass.at_step(y.grad(), t)),
                      assignment(dc, dc + detail::through<Tanh>(total * o, squashed)),
                      assignment(di, detail::through<Sigmoid>(dc * g, i)),
                      assignment(df, detail::through<Sigmoid>(dc * c, f)),
                      assignment(dg, detail::through<Tanh>(dc * i, g)),
                      assignment(d_out, detail::through<Sigmoid>(total * squashed, o)),
                      assignment(dc, dc * f));
      pass.assign(dh, matmul(pass.at_step(gradients, t), transpose(weight_hh)));
    }
    Base::product_backward(pass, x, weight_ih, bias_ih, gradients);
    Base::product_backward(pass, all_h, weight_hh, bias_hh, gradients);
    pass.assign(x.grad(), matmul(gradients, transpose(weight_ih)));
  }
};

/// `nn.LSTM(In, Hidden, num_layers=Levels, batch_first=True)`: TimeSeries<In> to
/// TimeSeries<Hidden>.
template <std::size_t In, std::size_t Hidden, std::size_t Levels = 1>
struct LSTM : detail::Stack<LSTMLevel, In, Hidden, Levels> {};

}  // namespace tautnn
