#!/bin/sh
# Prints this task's share of the integral of 4 / (1 + x^2) from 0 to 1.
awk -v task="$SLURM_PROCID" -v tasks="$SLURM_NTASKS" -v steps=10000 'BEGIN {
  for (i = task; i < steps; i += tasks) {
    x = (i + 0.5) / steps
    sum += 4 / (1 + x * x)
  }
  printf "%.12f\n", sum / steps
}'
