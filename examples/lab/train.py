"""Fits a line on all ranks together, a few steps in each run, with a checkpoint between runs."""

import argparse
import gc
import os
from pathlib import Path

import torch
# PyTorch would import this later by itself, and it keeps any process group that exists by then.
import torch.distributed.nn

CHECKPOINT = Path("checkpoints/model.pt")


def train(steps: int, steps_per_run: int) -> None:
    rank, ranks = torch.distributed.get_rank(), torch.distributed.get_world_size()
    torch.manual_seed(rank)
    inputs = torch.randn(256, 4)
    targets = inputs @ torch.tensor([[1.0], [-2.0], [3.0], [0.5]])
    line = torch.nn.Linear(4, 1)
    done = 0
    if CHECKPOINT.exists():
        done, weights = torch.load(CHECKPOINT)
        line.load_state_dict(weights)
        if rank == 0:
            print(f"run {os.environ.get('SLURM_RESTART_COUNT', 0)} resumes after step {done}")

    model = torch.nn.parallel.DistributedDataParallel(line)
    optimizer = torch.optim.SGD(model.parameters(), lr=0.1)
    last = min(done + steps_per_run, steps)
    for step in range(done + 1, last + 1):
        optimizer.zero_grad()
        loss = torch.nn.functional.mse_loss(model(inputs), targets)
        loss.backward()
        optimizer.step()
        if rank == 0:
            print(f"step {step} on {ranks} ranks: loss {loss.item():.4f}")

    if rank == 0:
        torch.save((last, line.state_dict()), CHECKPOINT)
        if last == steps:
            CHECKPOINT.with_name("done").touch()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, required=True)
    parser.add_argument("--steps-per-run", type=int, required=True)
    options = parser.parse_args()

    torch.distributed.init_process_group("gloo")
    train(options.steps, options.steps_per_run)
    # Free the model first. While anything holds the group, its threads run on, and one of them can
    # abort the process as Python exits.
    gc.collect()
    torch.distributed.destroy_process_group()


if __name__ == "__main__":
    main()
