// Good or bad radar returns from the ionosphere.
#include "screening.hpp"

int main(int argc, char** argv) {
  return example::main(argc, argv,
                       {{.name = "ionosphere",
                         .description = "Judges radar returns by 34 measurements.",
                         .data = "ionosphere.csv",
                         .epochs = 150,
                         .features = 34,
                         .outputs = 1,
                         .meaning = example::Outputs::probability,
                         .train = screening::train<34>}});
}
