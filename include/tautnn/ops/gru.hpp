// The two passes of the gated recurrent unit.
#pragma once

#include <cstddef>
#include <string_view>
#include <type_traits>

#include "tautnn/ops/recurrence.hpp"

namespace tautnn {

/// One level and direction of a `GRU`. The gates are reset, update and new.
template <std::size_t In, std::size_t Hidden, std::size_t Level, class... Options>
struct GRULevel
    : detail::Cell<GRULevel<In, Hidden, Level, Options...>, In, Hidden, 3, 1, Level, Options...> {
  using Base = detail::Cell<GRULevel, In, Hidden, 3, 1, Level, Options...>;
  static constexpr std::string_view name = "GRU";

  template <class S>
  using Carried = typename Base::template CarriedIfTimed<S, PerRow<Hidden>>;
  /// The gates, the hidden state's share of them, and that state before each step. With
  /// ResetBefore, the state after its reset takes the place of the new gate's share.
  template <class>
  using Saved = Scratch<PerRow<3 * Hidden>, PerRow<3 * Hidden>, PerRow<Hidden>>;
  /// After the state, the gates and one step's share. Going backward, the gradients of the shares,
  /// of the state and of the new gate.
  template <class S>
  using Temporary = Scratch<typename Base::template LocalState<S>, PerRow<3 * Hidden>,
                            PerSample<1, 3 * Hidden>, PerRow<Hidden>>;

  template <class Pass, class Bias = NoBias>
  static TAUTNN_INLINE constexpr void run(Pass pass, auto x, auto y, auto weight_ih, auto weight_hh,
                                          Bias bias_ih = {}, Bias bias_hh = {}) {
    auto h = Base::template state_part<0>(pass);
    auto all_gates = get<(Pass::saves ? 0 : 1)>(pass.saved_or_temporary());
    pass.assign(all_gates, Base::plus(matmul(x, weight_ih), bias_ih));
    // To a GPU, the bias after each step's product could be a launch of its own.
    constexpr bool bias_first = Pass::saves && Base::has_bias && !Base::resets_before &&
                                !std::is_pointer_v<decltype(h.data)>;
    if constexpr (bias_first) pass.assign(get<1>(pass.saved()), bias_hh);
    for (std::size_t t = 0; t < Base::steps(pass); ++t) {
      auto [r, z, n] = Base::split(Base::at(pass, all_gates, t));
      auto share = share_at(pass, t);

      auto [share_r, share_z, share_n] = Base::split(share);
      if constexpr (Base::resets_before) {
        pass.assign(of_gates(share), Base::plus(matmul(h, of_gates(weight_hh)), of_gates(bias_hh)));
        save_and_assign(pass, h, t, assignment(r, detail::gate(r + share_r)),
                        assignment(share_n, r * h));
        // The reset gate is done with its share, which leaves room for this product.
        pass.assign(share_r, Base::plus(matmul(share_n, of_new(weight_hh)), of_new(bias_hh)));
        pass.assign_all(
            assignment(z, detail::gate(z + share_z)), assignment(n, detail::squash(n + share_r)),
            assignment(h, multiply_add(1 - z, n, z * h)), assignment(Base::at(pass, y, t), h));
      } else {
        if constexpr (bias_first)
          pass.assign(ops::destination(share, std::true_type{}), matmul(h, weight_hh));
        else
          pass.assign(share, Base::plus(matmul(h, weight_hh), bias_hh));
        save_and_assign(pass, h, t, assignment(r, detail::gate(r + share_r)),
                        assignment(z, detail::gate(z + share_z)),
                        assignment(n, detail::squash(n + r * share_n)),
                        assignment(h, multiply_add(1 - z, n, z * h)),
                        assignment(Base::at(pass, y, t), h));
      }
    }
  }

  template <class Bias = NoBias>
  static constexpr auto run_backward(auto pass, auto x, auto y, auto weight_ih, auto weight_hh,
                                     Bias bias_ih = {}, Bias bias_hh = {}) {
    const auto all_gates = get<0>(pass.saved());
    const auto all_shares = get<1>(pass.saved());
    const auto all_previous = get<2>(pass.saved());
    const auto [state, gradients, spare, new_gradients] = pass.temporary();
    const auto dh = pass.at_step(ops::reshaped<Hidden>(spare), 0);
    pass.assign(dh, 0);
    for (std::size_t t = Base::steps(pass); t-- > 0;) {
      const auto [r, z, n] = Base::split(Base::at(pass, all_gates, t));
      const auto previous = Base::at(pass, all_previous, t);
      const auto d_shares = Base::at(pass, gradients, t);
      const auto [dr, dz, d_share_n] = Base::split(d_shares);
      const auto total = assignment(dh, dh + Base::at(pass, y.grad(), t));
      const auto update = assignment(dz, detail::through<Sigmoid>(dh * (previous - n), z));
      const auto new_gate = detail::through<Tanh>(dh * (1 - z), n);
      if constexpr (Base::resets_before) {
        pass.assign_all(total, assignment(d_share_n, new_gate), update);
        // First `dr` holds the gradient of the state after its reset.
        pass.assign(dr, matmul(d_share_n, transpose(of_new(weight_hh))));
        pass.assign_all(assignment(dh, dh * z + dr * r),
                        assignment(dr, detail::through<Sigmoid>(dr * previous, r)));
        pass.assign(ops::destination(dh, std::true_type{}),
                    matmul(of_gates(d_shares), transpose(of_gates(weight_hh))));
      } else {
        const auto share_n = of_new(Base::at(pass, all_shares, t));
        const auto dn = Base::at(pass, new_gradients, t);
        pass.assign_all(total, assignment(dn, new_gate), update,
                        assignment(dr, detail::through<Sigmoid>(dn * share_n, r)),
                        assignment(d_share_n, dn * r), assignment(dh, dh * z));
        pass.assign(ops::destination(dh, std::true_type{}), matmul(d_shares, transpose(weight_hh)));
      }
    }
    if constexpr (Base::resets_before) {
      pass.assign(of_gates(weight_hh.grad()), matmul(transpose(all_previous), of_gates(gradients)));
      pass.assign(of_new(weight_hh.grad()),
                  matmul(transpose(of_new(all_shares)), of_new(gradients)));
      if constexpr (Base::has_bias) pass.column_sums(bias_hh.grad(), gradients);
    } else {
      Base::product_backward(pass, all_previous, weight_hh, bias_hh, gradients);
      // The input's product has the same gradients, but for the new gate.
      pass.assign(of_new(gradients), new_gradients);
    }
    Base::product_backward(pass, x, weight_ih, bias_ih, gradients);
    pass.assign(x.grad(), matmul(gradients, transpose(weight_ih)));
    return detail::pack(dh);
  }

 private:
  /// The columns of the reset and update gates, and those of the new gate.
  static TAUTNN_INLINE constexpr auto of_gates(const auto& m) {
    return ops::columns<0, 2 * Hidden>(m);
  }
  static TAUTNN_INLINE constexpr auto of_new(const auto& m) {
    return ops::columns<2 * Hidden, Hidden>(m);
  }
  static TAUTNN_INLINE constexpr NoBias of_gates(NoBias) { return {}; }
  static TAUTNN_INLINE constexpr NoBias of_new(NoBias) { return {}; }

  /// The assignments, in one loop with saving the state before them.
  template <class Pass>
  static TAUTNN_INLINE constexpr void save_and_assign(const Pass& pass, [[maybe_unused]] auto h,
                                                      [[maybe_unused]] std::size_t t,
                                                      auto... assignments) {
    if constexpr (Pass::saves)
      pass.assign_all(assignment(Base::at(pass, get<2>(pass.saved()), t), h), assignments...);
    else
      pass.assign_all(assignments...);
  }

  template <class Pass>
  static TAUTNN_INLINE constexpr auto share_at(const Pass& pass, [[maybe_unused]] std::size_t t) {
    if constexpr (Pass::saves)
      return Base::at(pass, get<1>(pass.saved()), t);
    else
      return pass.at_step(get<2>(pass.temporary()), 0);
  }
};

}  // namespace tautnn
