#!/bin/bash
#SBATCH -J fetch
fetch "$ENDPOINT" "$HF_HOME"
