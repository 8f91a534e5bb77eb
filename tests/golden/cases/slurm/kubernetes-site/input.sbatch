#!/bin/bash
#SBATCH -J fit --gres=gpu:a100:2 -c 4
python fit.py
