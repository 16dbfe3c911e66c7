#include "objects/digests.h"

namespace cairn::objects {

Digests::Digests(Md5Pool& pool, std::optional<ChecksumAlgorithm> chosen) : md5_(pool), algorithm_(chosen) {
  if (chosen && chosen != ChecksumAlgorithm::crc64nvme) chosen_.emplace(*chosen);
}

Task<> Digests::update(Slice piece) {
  size_bytes_ += piece.size();
  crc64_.update(piece.bytes);
  if (chosen_) chosen_->update(piece.bytes);
  return md5_.update(std::move(piece));
}

Task<record::Content> Digests::finish() {
  record::Content content;
  content.set_size(size_bytes_);
  content.set_md5(co_await md5_.finish());
  content.set_crc64nvme(crc64_.finish());
  if (algorithm_) set_checksum(content, {*algorithm_, chosen_ ? chosen_->finish() : content.crc64nvme()});
  co_return content;
}

}  // namespace cairn::objects
