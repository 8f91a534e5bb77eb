name: train
queue: gpu
