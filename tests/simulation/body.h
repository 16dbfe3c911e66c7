// The bytes that an object should have, as views of noise that is never copied.
#pragma once

#include <string_view>
#include <vector>

namespace cairn::simulation {

class Body {
 public:
  Body() = default;
  explicit Body(std::string_view bytes) : runs_{bytes} {}

  size_t size() const;
  Body part(size_t offset, size_t length) const;
  bool starts_with(std::string_view bytes) const;

  void append(const Body& more) { runs_.insert(runs_.end(), more.runs_.begin(), more.runs_.end()); }

 private:
  std::vector<std::string_view> runs_;
};

}  // namespace cairn::simulation
