#!/bin/bash
#SBATCH --nodes=2,4,8 --segment=2 --consolidate-segments --spread-segments
#SBATCH --exclusive=topo --extra='rack=a&cooling>2' --resources=power:10
#SBATCH --tres-per-task=cpu=2,gres/gpu=1 --tres-bind=gres/gpu:closest
#SBATCH --gres-flags=one-task-per-sharing --oom-kill-step --mem-update=10@5
#SBATCH --stepmgr --resv-ports=2 --requeue=expedite
#SBATCH --container=/bundles/app --container-id=app --runtime=oci
#SBATCH --comment=two\ words
./solve
