#!/usr/bin/env bash
# Usage: any_table.sh TABULAR COMPILER
# Trains tabular on a table of words, booleans, dates and gaps, scores another, and runs the export.
set -euo pipefail
tabular=$1
compiler=$2
root=$(cd "$(dirname "$0")/../.." && pwd)
source "$(dirname "$0")/common.sh"

# refuses CAUSE [ARGUMENT...]
refuses() { fails_with "$1" "$tabular" "${@:2}"; }

# reaches METRIC LEAST [ARGUMENT...]
reaches() {
  "$tabular" "${@:3}" >output
  awk -F, -v metric="$1" -v least="$2" '$1 == metric && $2 == "" { print; ok = $3 >= least } END { exit !ok }' \
    tabular-results/report.csv
}

# The grade follows from the colour and the ripeness, and the price from the weight, colour and day.
awk 'BEGIN {
  split("red green blue", colours); print "name,colour,ripe,weight,picked,lot,grade,price"
  for (i = 0; i < 1200; ++i) {
    colour = i % 3; ripe = int(i / 3) % 2; weight = i * 37 % 101; day = 1 + i * 11 % 28; gap = i % 50 == 0
    printf "n%d,%s,%s,%s,2024-03-%02d,%d,%s,%d\n", i, colours[colour + 1], ripe ? "True" : "False",
      gap ? "" : weight, day, i * 7 % 100, !ripe ? "wait" : colour ? "sell" : "keep",
      5000 + 3 * (gap ? 50 : weight) + 100 * colour - 4 * day
  }
}' >fruit.csv

reaches accuracy 0.99 --data fruit.csv --target grade --drop name price --save grade.safetensors --export grade.hpp --name grade
grep -q "Task: classification of grade into 3 classes" output
grep -q "colour: 3 categories" output
grep -q "weight: numbers; 24 missing" output
for file in report.csv history.csv loss.svg confusion.svg roc.svg; do [[ -s tabular-results/$file ]]; done
reaches r2 0.99 --data fruit.csv --drop name --categorical lot --save price.safetensors
grep -q "Network: 128 inputs" output
# 100 classes that a categorical copy of the target gives away.
awk -F, '{ print $6 "," $6 (NR == 1 ? "s" : "") }' fruit.csv >lots.csv
reaches accuracy 0.99 --data lots.csv --categorical lot --epochs 20
grep -q "100 classes" output
head -n 600 fruit.csv >wide.csv
reaches accuracy 0.9 --data wide.csv --target grade --categorical name --epochs 5
grep -q "Network: 1024 inputs" output

printf 'picked;lot;ripe;colour;weight;grade\n15.03.2024;7;yes;red;;keep\n1.3.2024;0;no;blue;20,5;\n' >new.csv
"$tabular" --data new.csv --load grade.safetensors >/dev/null
[[ $(cat tabular-results/predictions.csv) == $'row,class\n1,keep\n2,wait' ]]
"$tabular" --data new.csv --load price.safetensors --export price.hpp >/dev/null
price=$(awk -F, 'NR == 2 { print $2 }' tabular-results/predictions.csv)
awk -v price="$price" 'BEGIN { exit !(price > 5070 && price < 5110) }'

cat >firmware.cpp <<END
#include "grade.hpp"
#include "price.hpp"

template <class Row>
bool fill(Row& row) {
  return row.set("picked", 1710460800) && row.set("ripe", true) && row.set("colour", "red");
}

int main() {
  grade_row row{grade_encoding};
  table_model_row other{table_model_encoding};
  if (!fill(row) || !row.set("lot", 7) || !fill(other) || !other.set("lot", "7")) return 1;
  if (!other.set("grade", "keep")) return 1;
  const auto scores = grade_network(row.values());
  for (const float score : scores) if (score > scores[0]) return 2;
  const float error = table_model_network(other.values())[0] - $price;
  return error * error < 0.01 && grade_class_names[0] == std::string_view{"keep"} ? 0 : 3;
}
END
"$compiler" -std=c++20 -fno-exceptions -fno-rtti -DTAUTNN_NO_SIMD -I"$root/include" firmware.cpp -o firmware
./firmware

sed 's/blue/black/' new.csv >unseen.csv
refuses 'line 3, column 4 ("colour"): unseen category "black"' --data unseen.csv --load grade.safetensors
"$tabular" --data unseen.csv --load grade.safetensors --allow-unseen >output
grep -q black output
refuses "name it in --drop" --data fruit.csv
refuses "2 to 100 classes" --data fruit.csv --target name
refuses "at most 1024 features" --data fruit.csv --categorical name
refuses "needs numbers" --data fruit.csv --target 7 --drop 1 --task regression
refuses "--data" --target grade
refuses "overwrite" --data fruit.csv --export fruit.csv
refuses "subcommand" --seed 1 binary
