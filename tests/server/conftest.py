import uuid

import boto3
import pytest
from botocore.config import Config


@pytest.fixture(scope="session")
def boto_session():
    return boto3.Session()


@pytest.fixture
def boto(boto_session, server):
    """A boto3 client, for tests that want an SDK's own reading of the replies."""
    keys = server.root.keys
    return boto_session.client(
        "s3",
        endpoint_url=server.url,
        aws_access_key_id=keys.access,
        aws_secret_access_key=keys.secret,
        config=Config(retries={"total_max_attempts": 1}),
    )


@pytest.fixture
def stranger(server):
    """A second user, with no rights to root's buckets."""
    return server.add_user(f"user-{uuid.uuid4().hex[:8]}")
