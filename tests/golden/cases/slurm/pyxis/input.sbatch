#!/bin/bash
#SBATCH --container-image=nvcr.io\#nvidia/pytorch:24.01-py3
#SBATCH --container-mounts=/data:/data:ro --no-container-mount-home
#SBATCH --gpus=1 --chdir=/data
python train.py
