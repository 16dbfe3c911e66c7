// The server's Prometheus metrics. Safe to use from any thread.
#pragma once

#include <prometheus/counter.h>
#include <prometheus/gauge.h>
#include <prometheus/histogram.h>
#include <prometheus/labels.h>

#include <memory>
#include <string>

namespace cairn {

// Each call finds or makes one series, which lives as long as this does. Hot paths keep the reference.
class Metrics {
 public:
  Metrics();
  ~Metrics();

  prometheus::Counter& counter(const std::string& name, const std::string& help, const prometheus::Labels& labels = {});
  prometheus::Gauge& gauge(const std::string& name, const std::string& help, const prometheus::Labels& labels = {});
  prometheus::Histogram& seconds(const std::string& name, const std::string& help, const prometheus::Labels& labels);

  // In Prometheus's text format.
  std::string render() const;

 private:
  std::unique_ptr<prometheus::Registry> registry_;
};

}  // namespace cairn
