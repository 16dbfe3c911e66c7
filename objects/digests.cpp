#include "objects/digests.h"

#include "base/byte_source.h"

namespace cairn::objects {

Digests::Digests(HashPools& pools, std::optional<ChecksumAlgorithm> chosen, std::optional<std::string> required_sha256)
    : chosen_(chosen), required_sha256_(std::move(required_sha256)), md5_(pools.md5) {
  if (required_sha256_ || chosen == ChecksumAlgorithm::sha256) sha256_.emplace(pools.sha256);
  if (chosen && chosen != ChecksumAlgorithm::crc64nvme && chosen != ChecksumAlgorithm::sha256) other_.emplace(*chosen);
}

Task<> Digests::update(Slice piece) {
  size_bytes_ += piece.size();
  crc64_.update(piece.bytes);
  if (other_) other_->update(piece.bytes);
  if (sha256_) co_await sha256_->update(piece);
  co_await md5_.update(std::move(piece));
}

Task<Result<record::Content>> Digests::finish() {
  record::Content content;
  content.set_size(size_bytes_);
  content.set_md5(co_await md5_.finish());
  content.set_crc64nvme(crc64_.finish());
  std::string sha256;
  if (sha256_) sha256 = co_await sha256_->finish();
  if (required_sha256_ && required_sha256_ != sha256) co_return sha256_mismatch();

  if (chosen_ == ChecksumAlgorithm::crc64nvme) set_checksum(content, {*chosen_, content.crc64nvme()});
  if (chosen_ == ChecksumAlgorithm::sha256) set_checksum(content, {*chosen_, std::move(sha256)});
  if (other_) set_checksum(content, {*chosen_, other_->finish()});
  co_return content;
}

}  // namespace cairn::objects
