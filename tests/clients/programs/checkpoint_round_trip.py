"""URL, under torchrun: saves a sharded state over an older one, and loads it sharded the other way."""

import sys

import torch
import torch.distributed as dist
import torch.distributed.checkpoint as dcp
from torch.distributed.device_mesh import init_device_mesh
from torch.distributed.tensor import Shard, distribute_tensor


def state(seed, mesh, dimension):
    torch.manual_seed(seed)
    # Each rank's half of the weights is past s3fs's 50 MiB block, so it goes up in parts.
    weights = distribute_tensor(torch.rand(7000, 4000), mesh, [Shard(dimension)], src_data_rank=None)
    return {"weights": weights, "bias": torch.rand(77), "step": seed}


def main(url):
    dist.init_process_group("gloo")
    mesh = init_device_mesh("cpu", (dist.get_world_size(),))
    dcp.save({"step": 0}, checkpoint_id=url)
    dcp.save(state(1, mesh, 0), checkpoint_id=url)
    loaded, expected = state(2, mesh, 1), state(1, mesh, 1)
    dcp.load(loaded, checkpoint_id=url)
    assert torch.equal(loaded["weights"].to_local(), expected["weights"].to_local())
    assert torch.equal(loaded["bias"], expected["bias"])
    assert loaded["step"] == 1
    print(f"rank {dist.get_rank()} loaded what was saved")
    dist.destroy_process_group()


if __name__ == "__main__":
    main(sys.argv[1])
