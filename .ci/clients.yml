# The clients that tests/clients drives, and the Python linters.
#   micromamba create -y -n cairn-clients -f .ci/clients.yml
# Without the lower bounds, the solver trades s3fs down to a release from 2020 to get the newest botocore.
channels:
  - conda-forge
dependencies:
  - python=3.12
  - awscli>=2.34
  - awscrt>=0.31
  - boto3>=1.43
  - pyarrow>=24
  - pytorch-cpu>=2.10
  - rclone>=1.73
  - s3fs>=2026.9
  - s5cmd>=2.3
  - webdataset>=1.0
  - mypy>=1.20
  - pytest>=9
  - ruff>=0.16
