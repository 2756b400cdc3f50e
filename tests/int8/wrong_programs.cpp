// Wrong uses of int8 models. Each case is one short error.
#include <tautnn/core.hpp>

#include "../io/networks.hpp"
#include "../io/samples/nested_v1.hpp"
#include "samples/stated_v3.hpp"
#include "stated.hpp"

using namespace tautnn;
using std::int8_t;

using Dense = Sequential<Linear<3, 2>>;

#if defined(INT_OTHER_NETWORK)
// expect: exported from another architecture
constexpr View<Dense, int8_t> net{stated_v3};
#elif defined(INT_FLOAT_HEADER)
// expect: exported in another precision
constexpr View<stored::Nested, int8_t> net{nested_v1};
#elif defined(INT_HEADER_IN_FLOAT)
// expect: exported in another precision
constexpr View<stored::Stated> net{stated_v3};
#elif defined(INT_LATER_VERSION)
// expect: exported by a later release
constexpr ExportedInt8Weights<4, 0, 0, Int8Target::x86, 1, 1> later{};
constexpr View<Dense, int8_t> net{later};
#elif defined(INT_TIME_SERIES)
// expect: TimeSeries cannot run in int8
auto run(View<Sequential<TimeSeries<1>, GRU<1, 2>>, int8_t> net) { return net({1}); }
#elif defined(INT_TRAINER)
// expect: an int8 model cannot be trained
void train(View<Dense, int8_t> net) {
  Trainer trainer{net, Adam{}};
  trainer.step();
}
#elif defined(INT_STREAM)
// expect: takes a float model
auto run(View<Dense, int8_t> net) {
  Stream stream{net};
  return stream({1, 2, 3});
}
#elif defined(INT_WRONG_SAMPLE)
// expect: the sample is not the std::array
auto run(View<Dense, int8_t> net) { return net(std::array<int8_t, 4>{}); }
#elif defined(INT_NO_WORKSPACE)
// expect: pass a Workspace<Net, std::int8_t>
auto run(View<Sequential<Linear<1, 20000>>, int8_t> net) { return net({1}); }
#elif defined(INT_INDICES)
// expect: indices have no Quantization
auto run(View<Sequential<Shape<2>, Embedding<300, 4>>, int8_t> net) {
  return net(std::array<int8_t, 2>{});
}
#else
[[maybe_unused]] constexpr View<stored::Stated, int8_t> net{stated_v3};
#endif
