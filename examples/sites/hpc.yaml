profiles:
  - name: hpc
    cluster_files: [hpc-scontrol.txt]
    gpu_models:
      a100: {type: a100}
    paths:
      /scratch: scratch
    modules:
      - {load: [pytorch, cuda], image: example.com/pytorch:2.5}
    slurm:
      account: research
      qos: normal
      partition: gpu
      options: {time: "04:00:00", hint: nomultithread}
      interruptible: {qos: preemptible, requeue: true}
      gpu_option: gpus-per-node
      memory_option: mem
      container_runtime: apptainer
      container_flags: [--bind, /etc/pki]
      setup: [module load apptainer]
      claims: {scratch: /scratch, datasets: /data/shared}
