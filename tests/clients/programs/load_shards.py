"""URL...: streams WebDataset shards through four workers, and prints each sample's key, MD5 and worker."""

import hashlib
import json
import sys

import s3fs
import webdataset as wds
from torch.utils.data import DataLoader, get_worker_info

wds.gopen_schemes["s3"] = lambda url, mode, *_, **__: s3fs.S3FileSystem().open(url, mode, block_size=1 << 20)


def describe(sample):
    return sample["__key__"], hashlib.md5(sample["bin"]).hexdigest(), get_worker_info().id


if __name__ == "__main__":
    loader = DataLoader(wds.WebDataset(sys.argv[1:], shardshuffle=False).map(describe), batch_size=None, num_workers=4)
    next(iter(loader))  # abandons four streams, as a job does when it stops early
    print(json.dumps(list(loader)))
