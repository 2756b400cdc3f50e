// Thyroid disease. The data carries almost no signal, which the report's baseline shows.
#include "screening.hpp"

int main(int argc, char** argv) {
  return example::main(
      argc, argv,
      {{.name = "thyroid",
        .description = "Screens for thyroid disease by 26 measurements. Get the data from\n"
                       "https://raw.githubusercontent.com/StatsGary/Data/main/thyroid_raw.csv",
        .data = "",
        .epochs = 100,
        .features = 26,
        .outputs = 1,
        .meaning = example::Outputs::probability,
        .train = screening::train<26>,
        .offers_balance = true}});
}
