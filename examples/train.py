"""Train a small model from WebDataset shards in S3, and keep its checkpoint there.

Set AWS_ENDPOINT_URL, AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, then run one of:

    python examples/train.py
    torchrun --nproc-per-node 2 examples/train.py

Needs torch, webdataset and s3fs.
"""

import argparse
import os
import sys

import s3fs
import torch
import torch.distributed as dist
import torch.distributed.checkpoint as dcp
import webdataset as wds
from torch import nn
from torch.distributed.checkpoint.state_dict import get_state_dict, set_state_dict
from torch.utils.data import DataLoader

SHARDS = 8
SAMPLES_PER_SHARD = 256
FEATURES = 64
CLASSES = 4

# Lets WebDataset open s3:// addresses.
wds.gopen_schemes["s3"] = lambda url, mode, *_, **__: s3fs.S3FileSystem().open(url, mode)


def upload_shards(bucket: str, shards: list[str]) -> None:
    """Make up a data set: noisy points around one centre for each class."""
    s3 = s3fs.S3FileSystem()
    s3.makedirs(bucket, exist_ok=True)
    centres = torch.randn(CLASSES, FEATURES)
    for number, shard in enumerate(shards):
        with s3.open(shard, "wb") as file, wds.TarWriter(file) as tar:
            for index in range(SAMPLES_PER_SHARD):
                point = centres[index % CLASSES] + torch.randn(FEATURES)
                tar.write({"__key__": f"{number}-{index}", "npy": point.numpy(), "cls": index % CLASSES})


def new_model() -> tuple[nn.Module, torch.optim.Optimizer]:
    model: nn.Module = nn.Sequential(nn.Linear(FEATURES, 256), nn.ReLU(), nn.Linear(256, CLASSES))
    if dist.is_initialized():
        model = nn.parallel.DistributedDataParallel(model)
    return model, torch.optim.AdamW(model.parameters())


def train(model: nn.Module, optimizer: torch.optim.Optimizer, shards: list[str]) -> float:
    """Run one epoch, and return the last loss."""
    dataset = wds.WebDataset(shards, shardshuffle=False, nodesplitter=wds.split_by_node)
    loader = DataLoader(dataset.shuffle(500).decode().to_tuple("npy", "cls"), batch_size=32, num_workers=2)
    for points, labels in loader:
        loss = nn.functional.cross_entropy(model(points), labels)
        optimizer.zero_grad()
        torch.autograd.backward(loss)
        optimizer.step()
    return loss.item()


def save(model: nn.Module, optimizer: torch.optim.Optimizer, checkpoint: str) -> None:
    weights, moments = get_state_dict(model, optimizer)
    dcp.save({"model": weights, "optimizer": moments}, checkpoint_id=checkpoint)


def load(checkpoint: str) -> nn.Module:
    model, optimizer = new_model()
    weights, moments = get_state_dict(model, optimizer)
    dcp.load({"model": weights, "optimizer": moments}, checkpoint_id=checkpoint)
    set_state_dict(model, optimizer, model_state_dict=weights, optim_state_dict=moments)
    return model


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--bucket", default="training")
    bucket = parser.parse_args().bucket
    if "AWS_ENDPOINT_URL" not in os.environ:
        sys.exit("set AWS_ENDPOINT_URL to your server's address")
    shards = [f"s3://{bucket}/data/shard-{number:03}.tar" for number in range(SHARDS)]
    checkpoint = f"s3://{bucket}/run/epoch-1"

    if "RANK" in os.environ:  # set by torchrun
        dist.init_process_group("gloo")
    rank = dist.get_rank() if dist.is_initialized() else 0
    if rank == 0:
        upload_shards(bucket, shards)
    if dist.is_initialized():
        dist.barrier()

    model, optimizer = new_model()
    loss = train(model, optimizer, shards)
    save(model, optimizer, checkpoint)
    torch.testing.assert_close(load(checkpoint).state_dict(), model.state_dict(), rtol=0, atol=0)
    print(f"rank {rank}: loss {loss:.3f}; {checkpoint} loads back the same weights")

    if dist.is_initialized():
        dist.destroy_process_group()


if __name__ == "__main__":
    main()
