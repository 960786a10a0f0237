#!/bin/bash
# Turns each export in a list into Parquet, one per array task. From a folder that all nodes share:
#
#   find captures -name '*.sqlite' | sort > exports.txt
#   sbatch --array=1-$(wc -l < exports.txt) export.sbatch exports.txt tables
#
# A task that failed can be run again: it replaces its own files and no others.
#SBATCH --job-name=nsysq-export
#SBATCH --cpus-per-task=2
#SBATCH --mem=4G
#SBATCH --time=00:30:00
set -euo pipefail

export_file=$(sed -n "${SLURM_ARRAY_TASK_ID}p" "$1")
nsysq export --format parquet -o "$2" -- "$export_file"
