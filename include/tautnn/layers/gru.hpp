// The gated recurrent unit.
#pragma once

#include <cstddef>
#include <type_traits>

#include "tautnn/layers/recurrent.hpp"

namespace tautnn {

/// One level of a `GRU`. The gates are reset, update and new.
template <std::size_t In, std::size_t Hidden, std::size_t Level>
struct GRULevel : detail::Recurrent<GRULevel<In, Hidden, Level>, In, Hidden, 3, Level> {
  using Base = detail::Recurrent<GRULevel, In, Hidden, 3, Level>;

  template <class>
  using Carried = Scratch<PerRow<Hidden>>;
  /// The gates, the hidden state's share of them, and that state; or the gradients of the three.
  template <class>
  using Saved = Scratch<PerRow<3 * Hidden>, PerRow<3 * Hidden>, PerRow<Hidden>>;
  template <class S>
  using Temporary = Saved<S>;

  static constexpr auto label() { return layer_label("GRU", In, Hidden); }

  template <class Pass>
  static constexpr void forward(Pass pass, auto x, auto y, auto weight_ih, auto weight_hh,
                                auto bias_ih, auto bias_hh) {
    auto [h] = pass.carried();
    auto [all_gates, all_shares, all_previous] = pass.saved_or_temporary();
    pass.assign(all_gates, matmul(x, weight_ih) + bias_ih);
    for (std::size_t t = 0; t < pass.steps; ++t) {
      auto gates = pass.at_step(all_gates, t),
           share = pass.at_step(all_shares, Pass::saves ? t : 0);
      auto [r, z, n] = Base::split(gates);
      if constexpr (Pass::saves) pass.assign(pass.at_step(all_previous, t), h);
      pass.assign(share, matmul(h, weight_hh) + bias_hh);
      auto [share_r, share_z, share_n] = Base::split(share);
      pass.assign_all(
          assignment(r, detail::gate(r + share_r)), assignment(z, detail::gate(z + share_z)),
          assignment(n, detail::squash(n + r * share_n)),
          assignment(h, multiply_add(1 - z, n, z * h)), assignment(pass.at_step(y, t), h));
    }
  }

  static constexpr void backward(auto pass, auto x, auto y, auto weight_ih, auto weight_hh,
                                 auto bias_ih, auto bias_hh) {
    const auto [all_gates, all_shares, all_previous] = pass.saved();
    const auto [gate_gradients, share_gradients, spare] = pass.temporary();
    const auto dh = pass.at_step(spare, 0);
    pass.assign(dh, 0);
    for (std::size_t t = pass.steps; t-- > 0;) {
      const auto [r, z, n] = Base::split(pass.at_step(all_gates, t));
      const auto [dr, dz, dn] = Base::split(pass.at_step(gate_gradients, t));
      const auto [share_r, share_z, share_n] = Base::split(pass.at_step(share_gradients, t));
      pass.assign_all(
          assignment(dh, dh + pass.at_step(y.grad(), t)),
          assignment(dn, detail::through<Tanh>(dh * (1 - z), n)),
          assignment(dz, detail::through<Sigmoid>(dh * (pass.at_step(all_previous, t) - n), z)),
          assignment(dr, detail::through<Sigmoid>(
                             dn * get<2>(Base::split(pass.at_step(all_shares, t))), r)),
          assignment(share_r, dr), assignment(share_z, dz), assignment(share_n, dn * r),
          assignment(dh, dh * z));
      pass.assign(ops::destination(dh, std::true_type{}),
                  matmul(pass.at_step(share_gradients, t), transpose(weight_hh)));
    }
    Base::product_backward(pass, x, weight_ih, bias_ih, gate_gradients);
    Base::product_backward(pass, all_previous, weight_hh, bias_hh, share_gradients);
    pass.assign(x.grad(), matmul(gate_gradients, transpose(weight_ih)));
  }
};

/// `nn.GRU(In, Hidden, num_layers=Levels, batch_first=True)`: TimeSeries<In> to TimeSeries<Hidden>.
template <std::size_t In, std::size_t Hidden, std::size_t Levels = 1>
struct GRU : detail::Stack<GRULevel, In, Hidden, Levels> {};

}  // namespace tautnn
