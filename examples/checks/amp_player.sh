#!/usr/bin/env bash
# Usage: amp_player.sh FOLDER_OF_PROGRAMS
# Compares amp_player with plain loops on every network that it has, and gives it wrong files.
set -euo pipefail
programs=$1
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
trap 'echo "line $LINENO failed"' ERR

# plays EXPECTED.wav MODEL [ARGUMENT...]
plays() {
  "$programs/amp_player" --input input.wav --out out --model "${@:2}" >output
  "$programs/amp_reference" out/processed.wav "$1"
}

# refuses CAUSE MODEL [ARGUMENT...]: it fails, with one line that holds CAUSE.
refuses() {
  if "$programs/amp_player" --out out --model "${@:2}" >/dev/null 2>error; then return 1; fi
  cat error
  [[ $(wc -l <error) -eq 1 ]] && grep -qF -- "$1" error
}

# refuses_edit CAUSE NAME SED_SCRIPT
refuses_edit() {
  sed "$3" "$2.nam" >edited.nam
  refuses "$1" edited.nam
}

"$programs/amp_reference"
for model in *.nam; do plays "${model%.nam}.wav" "$model"; done
grep -q "Real-time factor" output
grep -q "99.9th percentile" output
"$programs/amp_player" --model nano.nam | grep "WaveNet nano"

cat >both.nam <<END
{"version": "0.7.0", "architecture": "SlimmableContainer", "weights": [], "config": {"submodels": [
  {"max_value": 0.5, "model": $(cat a2lite.nam)}, {"max_value": 1.0, "model": $(cat a2full.nam)}]}}
END
plays a2full.wav both.nam
plays a2full.wav both.nam --size 0.5
plays a2lite.wav both.nam --size 0.4

sed 's/{/{"sample_rate":44100.0,/' nano.nam >slow.nam
refuses "48000 samples a second, but the model is for 44100" slow.nam --input input.wav
plays nano.wav slow.nam --ignore-rate
refuses overwrite nano.nam --input out/../out/processed.wav
refuses_edit "is not finite" nano 's/,[^,]*,0.125]/,3e38,3e38]/'
"$programs/amp_reference" out/processed.wav nano.wav

refuses "absent.nam: it cannot be opened" absent.nam
refuses "not valid JSON" input.wav
refuses_edit "not valid JSON" nano 's/]}$//'
refuses_edit '"version" should be' nano 's/0.7.0/0.8.0/'
refuses_edit '"ConvNet"' nano 's/WaveNet/ConvNet/; s/0.7.0/0.4.0/'
refuses_edit '"gated": true' nano 's/"gated":false/"gated":true/'
refuses_edit '"head"' nano 's/"head":null/"head":{"channels":8}/'
refuses_edit '"condition_size": 2' nano 's/"condition_size":1/"condition_size":2/'
refuses_edit '"ReLU"' nano 's/Tanh/ReLU/'
refuses_edit "1 to 5 channels" nano 's/"channels":4/"channels":5/'
refuses_edit "dilation 1 3 4" nano 's/\[1,2,4/[1,3,4/'
refuses_edit '"channels" should be' nano 's/"channels":4/"channels":-4/'
refuses_edit '"dilations" is missing' nano 's/"dilations":[^]]*],//'
refuses_edit "842 weights, but the file has 843" nano 's/"weights":\[/&0,/'
refuses_edit "842 weights, but the file has 841" nano 's/,0.125]/]/'
refuses_edit "fits a float" nano 's/,0.125]/,1e39]/'
refuses_edit "LeakyReLU(0.2)" a2lite 's/"negative_slope":0.01/"negative_slope":0.2/'
refuses_edit '"conv_pre_film"' a2lite 's/"active":false/"active":true/'
refuses_edit '"layer1x1"' a2lite 's/"active":true/"active":false/'
refuses_edit '"groups": 3' a2lite 's/"groups":1/"groups":3/'
refuses_edit '"bottleneck"' a2lite 's/"channels":3/&,"bottleneck":2/'
refuses_edit '"gating_mode": "blended"' a2lite 's/"none"/"blended"/'
refuses_edit "LSTM 2x33" lstm2x8 's/"hidden_size":8/"hidden_size":33/'
refuses_edit "LSTM 4x8" lstm2x8 's/"num_layers":2/"num_layers":4/'
refuses_edit "905 weights, but the file has 906" lstm2x8 's/"weights":\[/&0,/'
