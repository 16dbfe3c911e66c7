"""ENGINE BUCKET SOURCE TARGET [ALGORITHM]: uploads a folder and downloads it again.

A program of its own, because botocore decides whether to use the CRT when it is imported.
Prints whether it had the CRT, and the payload modes that botocore's own uploads used.
"""

import json
import os
import sys
from pathlib import Path

import boto3
import botocore.compat
import botocore.session
from boto3.s3.transfer import TransferConfig, create_transfer_manager
from botocore.config import Config

ENDPOINT = os.environ["AWS_ENDPOINT_URL"]


def classic_manager(modes):
    def note_mode(request, **_):
        mode = request.headers["x-amz-content-sha256"]
        if request.method == "PUT":
            modes.add("HASHED" if len(mode) == 64 else mode.decode())

    client = boto3.client("s3", endpoint_url=ENDPOINT, config=Config(retries={"total_max_attempts": 1}))
    client.meta.events.register("before-send", note_mode)
    return create_transfer_manager(client, TransferConfig(preferred_transfer_client="classic"))


def crt_manager():
    """What preferred_transfer_client="crt" builds, except that boto3's ignores the client's endpoint and CA bundle."""
    from s3transfer import crt

    session = botocore.session.Session()
    client = crt.create_s3_crt_client(
        "us-east-1",
        crt.BotocoreCRTCredentialsWrapper(session.get_credentials()).to_crt_credentials_provider(),
        target_throughput=100_000_000,
        use_ssl=ENDPOINT.startswith("https"),
        verify=os.environ.get("AWS_CA_BUNDLE"),
    )
    serializer = crt.BotocoreCRTRequestSerializer(session, {"region_name": "us-east-1", "endpoint_url": ENDPOINT})
    return crt.CRTTransferManager(client, serializer)


def main(engine, bucket, source, target, algorithm=None):
    modes = set()
    with crt_manager() if engine == "crt" else classic_manager(modes) as manager:
        for path in filter(Path.is_file, Path(source).rglob("*")):
            key = str(path.relative_to(source))
            manager.upload(str(path), bucket, key, {"ChecksumAlgorithm": algorithm} if algorithm else {}).result()
            Path(target, key).parent.mkdir(parents=True, exist_ok=True)
            manager.download(bucket, key, str(Path(target, key)), {"ChecksumMode": "ENABLED"}).result()
    print(json.dumps({"has_crt": botocore.compat.HAS_CRT, "modes": sorted(modes)}))


if __name__ == "__main__":
    main(*sys.argv[1:])
