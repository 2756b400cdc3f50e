#!/usr/bin/env bash
# Usage: command_line.sh FOLDER_OF_PROGRAMS
# Uses the examples as a person would: with their own files, saved models and mistakes.
set -euo pipefail
programs=$1
data=$(cd "$(dirname "$0")/../data" && pwd)
source "$(dirname "$0")/common.sh"

# refuses CAUSE PROGRAM [ARGUMENT...]
refuses() { fails_with "$1" "$programs/$2" "${@:3}"; }

for name in pima moons iris ionosphere custom tabular; do
  "$programs/$name" >output
  grep -q "Training took" output
  grep -q "A new row" output
done
for file in pima-results/{report.csv,loss.svg,roc.svg} moons-results/boundary-{training,test}.svg \
  iris-results/{pairs,confusion,accuracy}.svg regression-results/predictions.svg; do
  [[ -s $file ]]
done
"$programs/thyroid" --help | grep -q thyroid_raw.csv

# The same data as a German spreadsheet saves it gives the same report.
sed 's/,/;/g; s/\./,/g; s/$/\r/' "$data/pima.csv" >german.csv
"$programs/pima" --data german.csv --out german --save pima.safetensors >/dev/null
cmp german/report.csv pima-results/report.csv

# A saved model scores a file with labels, and one without.
"$programs/pima" --load pima.safetensors --out labelled >/dev/null
cmp labelled/report.csv pima-results/report.csv
cut -d, -f1-8 "$data/pima.csv" >unlabelled.csv
"$programs/pima" --load pima.safetensors --data unlabelled.csv --out unlabelled >/dev/null
cmp labelled/predictions.csv unlabelled/predictions.csv

# Columns are found by their saved names, and classes get theirs back.
"$programs/iris" --save iris.safetensors >/dev/null
printf 'PetalWidthCm,PetalLengthCm,Note,SepalWidthCm,SepalLengthCm\n0.2,1.4,a,3.5,5.1\n2.5,6.9,b,2.6,7.7\n' >new.csv
"$programs/iris" --load iris.safetensors --data new.csv --out new >/dev/null
[[ $(cat new/predictions.csv) == $'row,class\n1,Iris-setosa\n2,Iris-virginica' ]]
cut -d, -f2- "$data/iris.csv" >no-id.csv
"$programs/iris" --data no-id.csv --out no-id >/dev/null
cmp no-id/report.csv iris-results/report.csv

for task in regression multilabel; do
  "$programs/tabular" $task --epochs 2 --save $task.safetensors >/dev/null
  cut -d, -f1-10 "$data/$task.csv" >features.csv
  "$programs/tabular" $task --load $task.safetensors --data features.csv --out scored >/dev/null
  [[ $(wc -l <scored/predictions.csv) -eq 1001 ]]
done

cut -d, -f9- "$data/ionosphere.csv" >26-features.csv
"$programs/thyroid" --data 26-features.csv --balance --epochs 2 | grep -q baseline

sed '5s/4.6/4.o/' "$data/iris.csv" >typo.csv
head -n 60 "$data/iris.csv" >two-classes.csv
refuses "line 5, column 2" iris --data typo.csv
refuses "3 classes" iris --data two-classes.csv
refuses "moons.csv" pima --data "$data/moons.csv"
refuses "absent.csv" pima --data absent.csv
refuses "--data" thyroid
refuses "--epochs" pima --epochs -1
refuses "--epochs" pima --epochs 0
refuses "--seed" pima --seed 99999999999999999999
refuses "0.weight" pima --load iris.safetensors
refuses "overwrite" pima --data german.csv --save german.csv
