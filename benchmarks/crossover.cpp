// Each primitive in the kernels beside xtensor and OpenBLAS. engines/xtensor/tuned.hpp takes its
// thresholds from these tables.
#include <string>
#include <tautnn/tautnn.hpp>
#include <vector>

#include "harness.hpp"

namespace {

using namespace tautnn;
using ops::Index;

template <class Columns>
auto as_matrix(const detail::AlignedBuffer<float>& values, std::size_t rows, Columns columns) {
  return ops::matrix(values.data(), rows, columns);
}

/// Adds `work(primitives, a, b, c)` for both engines. Its result is in `c`.
template <class Work>
void compare(const std::string& table, const std::string& row, std::size_t size, Work work) {
  const auto add = [&]<class Engine>(const std::string& contender, Engine) {
    const auto with_buffers = [=](const auto& use) {
      const detail::AlignedBuffer<float> a(size), b(size), c(size);
      std::copy_n(harness::random_values(size, 1, 0.1F).begin(), size, a.data());
      std::copy_n(harness::random_values(size, 2, 0.1F).begin(), size, b.data());
      use([&] { work(ops::Primitives<Engine>{}, a, b, c); }, c.data());
    };
    std::vector<float> outputs;
    with_buffers([&](const auto& once, const float* result) {
      once();
      outputs.assign(result, result + size);
    });
    harness::add({table, row, contender, outputs, [=](benchmark::State& state) {
                    with_buffers([&](const auto& once, const float* result) {
                      benchmark::DoNotOptimize(result);
                      for ([[maybe_unused]] auto _ : state) {
                        once();
                        benchmark::ClobberMemory();
                      }
                    });
                  }});
  };
  add("Kernels", kernels::Engine<>{});
  add("xtensor", detail::XtensorEngine{});
}

struct PairwiseSum {
  auto operator()(std::size_t row, std::size_t, auto x) const { return x(row) + x(row ^ 1); }
};

/// Transposes each image of 2 by 2 rows.
struct Window {
  auto operator()(std::size_t image, std::size_t tap, auto x) const {
    return x(image * 4 + tap % 2 * 2 + tap / 2);
  }
};

template <std::size_t Width>
void compare_maps(std::size_t rows) {
  const std::string name = std::to_string(rows) + " x " + std::to_string(Width);
  constexpr Index<Width> width;
  constexpr Index<1> one;
  const auto row = [=](auto& values) { return ops::matrix(values.data(), one, width); };
  compare("Element-wise", name, rows * Width, [=](auto pass, auto& a, auto& b, auto& c) {
    pass.assign(as_matrix(c, rows, width),
                as_matrix(a, rows, width) * as_matrix(b, rows, width) + 1);
  });
  compare("Broadcast", name, rows * Width, [=](auto pass, auto& a, auto& b, auto& c) {
    pass.assign(as_matrix(c, rows, width),
                exp(as_matrix(a, rows, width) - as_matrix(b, rows, one)) * row(b));
  });
  compare("Column sums", name, rows * Width, [=](auto pass, auto& a, auto& b, auto& c) {
    pass.column_sums(row(c), square(as_matrix(a, rows, width) - row(b)));
  });
  compare("Row sums", name, rows * Width, [=](auto pass, auto& a, auto&, auto& c) {
    pass.row_sums(as_matrix(c, rows, one), square(as_matrix(a, rows, width)));
  });
  compare("Loss", name, rows * Width, [=](auto pass, auto& a, auto& b, auto& c) {
    pass.total(ops::matrix(c.data(), one, one),
               square(as_matrix(a, rows, width) - as_matrix(b, rows, width)));
  });
  compare("Several in one loop", name, rows * Width, [=](auto pass, auto& a, auto& b, auto& c) {
    const auto x = as_matrix(a, rows, width), mean = as_matrix(b, rows, width);
    pass.assign_all(assignment(mean, 0.9 * mean + 0.1 * x),
                    assignment(as_matrix(c, rows, width), mean / (sqrt(square(x)) + 1)));
  });
  compare("Gather", name, rows * Width, [=](auto pass, auto& a, auto&, auto& c) {
    pass.assign(as_matrix(c, rows, width), ops::gather(PairwiseSum{}, as_matrix(a, rows, width)));
  });
  compare("Gather in groups", name, rows * Width, [=](auto pass, auto& a, auto&, auto& c) {
    pass.assign(as_matrix(c, rows, width), ops::gather<4>(Window{}, as_matrix(a, rows, width)));
  });
}

/// Work on the one row of a layer's statistics or biases.
template <std::size_t Width>
void compare_one_row() {
  compare("One row", std::to_string(Width), Width, [](auto pass, auto& a, auto& b, auto& c) {
    const auto row = [](auto& values) {
      return ops::matrix(values.data(), Index<1>{}, Index<Width>{});
    };
    pass.assign(row(c), row(a) * row(b) + 1);
  });
}

/// The three products of training a Linear<In, Out>.
template <std::size_t In, std::size_t Out>
void compare_products(std::size_t rows) {
  const std::string name =
      std::to_string(In) + " x " + std::to_string(Out) + ", batch " + std::to_string(rows);
  const std::size_t size = std::max({In * Out, rows * In, rows * Out});
  compare("Products", name, size, [=](auto pass, auto& a, auto& b, auto& c) {
    const auto weight = [](auto& buffer) {
      return ops::matrix(buffer.data(), Index<In>{}, Index<Out>{});
    };
    const auto x = [&](auto& buffer) { return as_matrix(buffer, rows, Index<In>{}); };
    const auto y = [&](auto& buffer) { return as_matrix(buffer, rows, Index<Out>{}); };
    pass.assign(y(c), matmul(x(a), weight(b)));
    pass.assign(x(c), matmul(y(a), transpose(weight(b))));
    pass.assign(weight(c), matmul(transpose(x(a)), y(b)));
  });
}

}  // namespace

int main(int argc, char** argv) {
  compare_one_row<8>();
  compare_one_row<70>();
  compare_one_row<1000>();
  for (const std::size_t rows : {16UL, 256UL}) {
    compare_maps<8>(rows);
    compare_maps<70>(rows);
    compare_maps<256>(rows);
    compare_products<12, 8>(rows);
    compare_products<16, 16>(rows);
    compare_products<32, 16>(rows);
    compare_products<32, 32>(rows);
    compare_products<64, 64>(rows);
    compare_products<200, 70>(rows);
    compare_products<256, 128>(rows);
    compare_products<256, 256>(rows);
    compare_products<784, 256>(rows);
    compare_products<512, 512>(rows);
    compare_products<1024, 1024>(rows);
  }
  return harness::run(argc, argv);
}
