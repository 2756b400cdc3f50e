// Trains on any table. Its subcommands show regression, and binary, multiclass and multilabel
// classification, with a network made for ten features.
#include "network.hpp"

int main(int argc, char** argv) {
  using example::Outputs;
  // Name, description, data, epochs, features, outputs, their meaning, and the function to run.
  return example::main(
      argc, argv,
      {{"regression", "Predicts a number.", "regression.csv", 100, 10, 1, Outputs::numbers,
        tabular::regression},
       {"binary", "Predicts one of two classes.", "binary.csv", 100, 10, 2, Outputs::class_scores,
        tabular::binary},
       {"multiclass", "Predicts one of three classes.", "multiclass.csv", 100, 10, 3,
        Outputs::class_scores, tabular::multiclass},
       {"multilabel", "Predicts three independent labels, which are the last three columns.",
        "multilabel.csv", 50, 10, 3, Outputs::label_logits, tabular::multilabel},
       {"", "Trains on any CSV file, or scores one. The subcommands take ten numeric features.", "",
        300, 0, 0, Outputs::numbers, tabular::any_table}});
}
