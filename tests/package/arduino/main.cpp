// Runs the example sketch once, after what Arduino.h declares that could clash with the library.
#include <cstdint>
#include <cstdio>

namespace arduino {

class Stream {
 public:
  void begin(unsigned long) {}
  int available() { return 1; }
  bool find(char) { return true; }
  float parseFloat() {
    float value = 0;
    return std::scanf("%f", &value) == 1 ? value : 0;
  }
  void println(double value) { std::printf("%.2f\n", value); }
};

}  // namespace arduino

using namespace arduino;
using arduino::Stream;
using byte = std::uint8_t;
using word = std::uint16_t;
Stream Serial;

#define min(a, b) ((a) < (b) ? (a) : (b))
#define max(a, b) ((a) > (b) ? (a) : (b))
#define abs(x) ((x) > 0 ? (x) : -(x))
#define round(x) ((long)((x) + 0.5))
#define sq(x) ((x) * (x))
#define bit(b) (1UL << (b))
#define word(...) makeWord(__VA_ARGS__)
#define F(text) (text)
#define PI 3.14159
#define B0 0

#include "Diabetes.ino"

// Both meanings are still there.
static_assert(sizeof(Stream) == 1 && sq(3) == 9);
using OurStream = tautnn::Stream<tautnn::CausalConv1d<1, 2, 3>>;

int main() {
  setup();
  loop();
}
