#!/bin/sh
# Builds paper.pdf. The captures are synthetic; in your own paper they come from nsys.
set -eu
cd "$(dirname "$0")"
if [ ! -d captures ]; then
  mkdir captures
  nsysq demo --steps 30 -o captures/slow-loader.sqlite
  nsysq demo --steps 30 --load 1ms --seed 1 -o captures/fast-loader.sqlite
  for batch in 8 16 32 64 128; do
    nsysq demo --batch "$batch" --load 1ms -o "captures/bs$batch.sqlite"
  done
fi
nsysq paper paper.toml
# The second pass resolves the references.
pdflatex -interaction=batchmode -halt-on-error paper.tex
pdflatex -interaction=batchmode -halt-on-error paper.tex
