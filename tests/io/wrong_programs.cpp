// Exported weights with a network that they do not belong to. Each case is one short error.
#include "networks.hpp"
#include "own_layers.hpp"
#include "samples/nested_v1.hpp"

using namespace tautnn;

#if defined(EXPORTED_OTHER_SIZES)
// expect: exported from another architecture
constexpr View<Sequential<Linear<3, 2>>> net{nested_v1};
#elif defined(EXPORTED_OTHER_ACTIVATION)
// expect: exported from another architecture
constexpr View<Sequential<stored::Nested, ReLU>> net{nested_v1};
#elif defined(EXPORTED_OTHER_PRECISION)
// expect: exported in another precision
constexpr View<stored::Nested, double> net{nested_v1};
#elif defined(EXPORTED_LATER_VERSION)
// expect: exported by a later release
constexpr ExportedWeights<3, 0, float, 1> later{};
constexpr View<stored::Nested> net{later};
#elif defined(EXPORTED_WITHOUT_LABEL)
// expect: give it a label()
constexpr View<stored::Nested> net{nested_v1};
void export_it() {
  detail::expect_identified_layers<Sequential<Shape<1>, stored::Outer<2>::Inner>>();
}
#else
constexpr View<Sequential<stored::Nested, Dropout<>>> net{nested_v1};
#endif

[[maybe_unused]] constexpr auto prediction = net(decltype(net)::Sample{});
