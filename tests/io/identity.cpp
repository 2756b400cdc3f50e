// What files call each layer, and which networks share a signature. Every compiler must agree.
#include "tautnn/weights/identity.hpp"

#include <concepts>

#include "own_layers.hpp"
#include "samples/own_layers_v2.hpp"

using namespace stored;
using detail::identity;
using detail::is_identified;

namespace {

template <class L>
constexpr std::uint64_t signature = detail::signature<Sequential<Shape<2>, L>>;

template <char Last>
struct Wordy : Times<Wordy<Last>> {
  static constexpr auto label() {
    detail::Text text;
    for (int i = 0; i < 200; ++i) text << '-';
    return text << Last;
  }
};

template <template <int> class>
struct OfTemplate : Times<OfTemplate<Scale>> {};

template <detail::Literal Name>
struct OfText : Times<OfText<Name>> {
  static constexpr auto label() { return layer_label("Text", Name.view()); }
};

template <int Factor>
  requires(Factor > 0)
struct Positive : Times<Positive<Factor>> {};

template <std::floating_point T, int Factor, class... Options>
struct Real : Times<Real<T, Factor, Options...>> {};

struct Private : Times<Private> {};

static_assert(identity<Private> == "Private" && is_identified<Private>);
static_assert(identity<Scale<-2>> == "Scale<-2>");
static_assert(identity<Real<float, 2, NoBias>> == "Real<float, 2, NoBias>");
static_assert(identity<Real<float, 2>> == "Real<float, 2>");
static_assert(identity<Mixed<3>> == "Mixed<3, void, 0.5>");
static_assert(identity<Mixed<3, float, 0.1, NoBias, KaimingNormal, Stride<2>>> ==
              "Mixed<3, float, 0.1, NoBias, Stride<2, 2>>");
static_assert(identity<OfTypes<>> == "OfTypes<>");
static_assert(identity<OfTypes<std::int32_t, std::size_t, std::int8_t, const char, Private>> ==
              "OfTypes<int, unsigned, int8, char, Private>");
static_assert(identity<OfTypes<std::integral_constant<std::size_t, 4>, ELU<>, Rounding>> ==
              "OfTypes<integral_constant<unsigned, 4>, ELU<1>, Rounding>");
static_assert(identity<OfValues<Rounding::up, true, '\xFF', Settings{3}, Kernel{3, 5}>> ==
              "OfValues<1, 1, 255, {3, 0}, {3, 5}>");
static_assert(identity<OfTypes<std::array<float, 3>, std::index_sequence<1, 2>>> ==
              "OfTypes<array<float, 3>, integer_sequence<unsigned, 1, 2>>");
#ifndef __CUDACC__
static_assert(identity<Positive<2>> == "Positive<2>");
static_assert(identity<OfText<"ab">> == "Text(ab)<{97, 98, 0}>");
#endif

// Python's struct.pack(">d", 1e-13).hex() gives these bits.
static_assert(identity<Labelled<1e-13>> == "Norm(0)<#3d3c25c268497682>");
static_assert(identity<LayerNorm<2, 1e-13>> == "LayerNorm(2, 0){#3d3c25c268497682}");
static_assert(identity<BatchNorm1d<2, 1e-3, 1.0 / 3>> == "BatchNorm1d(2, 0.001)");
static_assert(identity<Conv1d<1, 2, 3, KaimingNormal, Dilation<2>>> ==
              "Conv1d(1, 2, 3, dilation 2)");

static_assert(identity<Outer<2>::Inner> == "Inner<?>" && !is_identified<Outer<2>::Inner>);
static_assert(identity<OfTemplate<Scale>> == "OfTemplate<?>" && !is_identified<OfTemplate<Scale>>);
static_assert(identity<OfTypes<int*>> == "OfTypes<?>" && !is_identified<OfTypes<int*>>);

static_assert(signature<Scale<2>> != signature<Scale<100>>);
static_assert(signature<OfTypes<ReLU>> != signature<OfTypes<Tanh>>);
static_assert(signature<OfTypes<Scale<2>>> != signature<OfTypes<Scale<3>>>);
static_assert(signature<Labelled<1e-13>> != signature<Labelled<1e-14>>);
static_assert(signature<BatchNorm1d<2, 1e-13>> != signature<BatchNorm1d<2, 1e-14>>);
static_assert(signature<Wordy<'a'>> != signature<Wordy<'b'>>);

namespace audio {
struct Private : Times<Private> {};
struct Narrow {
  struct Config {};
};
struct Wide {
  struct Config {};
};
namespace {
struct Hidden : Times<Hidden> {};
}  // namespace
inline namespace v1 {
struct Versioned : Times<Versioned> {};
}  // namespace v1

[[maybe_unused]] auto local() {
  struct Local : Times<Local> {};
  return Local{};
}
}  // namespace audio

template <class L>
constexpr std::string_view qualified = identity<L, detail::AsQualifiedLayer>;

static_assert(qualified<Private> == "Private" && qualified<audio::Private> == "audio::Private");
static_assert(qualified<audio::Hidden> == "audio::Hidden");
static_assert(qualified<decltype(audio::local())> == "Local");
static_assert(qualified<OfTypes<audio::Wide::Config, std::ratio<2>, ReLU>> ==
              "stored::OfTypes<audio::Wide::Config, ratio<2, 1>, ReLU>");
static_assert(!detail::has_own_layers<Residual<Linear<2, 2>>>());
static_assert(qualified<Labelled<0.5>> == "Norm(0.5)<0.5>");
static_assert(qualified<audio::Versioned> ==
              (detail::lists_inline_namespaces ? "audio::v1::Versioned" : "audio::Versioned"));
static_assert(!detail::has_signature<Sequential<Shape<2>, Private>, 2>(signature<audio::Private>));
static_assert(signature<OfTypes<audio::Wide::Config>> != signature<OfTypes<audio::Narrow::Config>>);

// A compiler that cannot list a layer's arguments and one that can take each other's headers.
using Scaled = Sequential<Shape<2>, Scale<2>>;
using Unlisted = Sequential<Shape<2>, OfTemplate<Scale>>;
static_assert(detail::has_signature<Scaled, 2>(signature<Scale<2>> >> 32 << 32));
static_assert(detail::has_signature<Unlisted, 2>(signature<OfTemplate<Scale>> + 7));
static_assert(!detail::has_signature<Unlisted, 2>(signature<Scale<2>>));
static_assert(!detail::has_signature<Scaled, 2>(signature<Scale<100>>));
// So do two that spell qualified names differently.
static_assert(detail::has_signature<Scaled, 2>(signature<Scale<2>> ^ 0xFFFF));
static_assert(!detail::has_signature<Scaled, 2>(signature<Scale<2>> ^ 0x10001));

// 5 * (-2 * (3 * -1 + 1)), with a header that g++ exported.
static_assert(View<OwnLayers>{own_layers_v2}(std::array{-1.0F})[0] == 20);

}  // namespace
