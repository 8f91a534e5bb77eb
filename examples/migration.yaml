profiles:
  - name: old
    pbs: {flavor: pro}
  - name: new
    queues: {long: batch}
    slurm: {account: physics}
