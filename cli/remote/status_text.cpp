#include "cli/remote/status_text.h"

#include <fmt/format.h>

namespace cairn::cli {
namespace {

std::string size_at(const json::value& object, std::string_view pointer) {
  return size_text(number_at(object, pointer));
}

std::string summary_text(const json::value& status) {
  const auto losses = status.at("losses_survivable").to_number<int>();
  std::string text = fmt::format("health    {}\n", status.at("healthy").as_bool() ? "healthy" : "needs attention");
  text += fmt::format("survives  {}\n", losses < 0 ? "nothing more: some data cannot be read"
                                                   : fmt::format("the loss of {} more drive(s)", losses));
  text += fmt::format("space     {} stored at {}; {} free of {}\n", size_at(status, "/stored_bytes"),
                      text_at(status, "/code"), size_at(status, "/free_bytes"), size_at(status, "/capacity_bytes"));
  text += fmt::format("metadata  {} of {} copies\n", number_at(status, "/metadata_copies/sound"),
                      number_at(status, "/metadata_copies/wanted"));
  text +=
      fmt::format("repair    {}; {} to rebuild in {} segment(s); {} rebuilt and {} block(s) mended since the start\n",
                  status.at_pointer("/repair/moving").as_bool() ? "at work" : "idle",
                  size_at(status, "/repair/bytes_waiting"), number_at(status, "/repair/segments_waiting"),
                  size_at(status, "/repair/rebuilt_bytes"), number_at(status, "/repair/mended_blocks"));
  if (status.at_pointer("/scrub/running").as_bool()) {
    return text + fmt::format("scrub     running; {} checked\n", size_at(status, "/scrub/checked_bytes"));
  }
  const json::value& finished = status.at_pointer("/scrub/last_finished");
  return text + fmt::format("scrub     {}\n",
                            finished.is_null() ? "none yet" : fmt::format("last finished {}", text_at(finished, "")));
}

std::string drives_text(const json::value& status) {
  constexpr std::string_view kLine = "{:<16}  {:<8}  {:>10}  {:>10}  {}\n";
  std::string text = fmt::format(kLine, "ID", "STATE", "STORED", "FREE", "DRIVE");
  for (const json::value& drive : status.at("drives").as_array()) {
    text += fmt::format(kLine, text_at(drive, "/id"), text_at(drive, "/state"), size_at(drive, "/stored_bytes"),
                        size_at(drive, "/free_bytes"), text_at(drive, "/name"));
  }
  return text;
}

}  // namespace

std::string status_text(const json::value& status) {
  std::string text = summary_text(status) + "\n" + drives_text(status);
  for (const json::value& problem : status.at("problems").as_array()) {
    text += fmt::format("\nproblem   {}\n  remedy  {}\n", text_at(problem, "/cause"), text_at(problem, "/remedy"));
  }
  return text + lost_objects_text(status);
}

std::string lost_objects_text(const json::value& status) {
  constexpr size_t kMostShown = 100;
  const json::array& lost = status.at("lost_objects").as_array();
  std::string text;
  for (size_t i = 0; i < std::min(lost.size(), kMostShown); ++i) {
    // A key may hold what a terminal would obey.
    text +=
        fmt::format("lost      {:?}", fmt::format("s3://{}/{}", text_at(lost[i], "/bucket"), text_at(lost[i], "/key")));
    for (const std::string_view detail : {"version", "upload"}) {
      if (lost[i].as_object().contains(detail)) text += fmt::format(" {} {}", detail, text_at(lost[i].at(detail), ""));
    }
    text += '\n';
  }
  if (lost.size() > kMostShown)
    text += fmt::format("lost      and {} more, which --json lists\n", lost.size() - kMostShown);
  return text;
}

}  // namespace cairn::cli
