#include <fcntl.h>

#include "base/file.h"
#include "cli/remote/status_text.h"
#include "metadata/backup.h"

namespace cairn::cli {
namespace {

namespace fs = std::filesystem;

Result<void> show_status(const Remote& remote) {
  const json::value status = CAIRN_TRY_SYNC(remote.call("GET", "status"));
  remote.print(status, status_text(status));
  return {};
}

Result<void> scrub(const Remote& remote) {
  const json::value begun = CAIRN_TRY_SYNC(remote.call("POST", remote.deep ? "scrub?deep" : "scrub"));
  if (!remote.wait) {
    remote.print(begun, "The scrub has begun; `cairn status` shows how it goes.\n");
    return {};
  }
  const uint64_t count = number_at(begun, "/finished_count_when_done");
  const json::value status = CAIRN_TRY_SYNC(remote.watch_status(
      [&](const json::value& now) {
        return number_at(now, "/scrub/finished_count") >= count && !now.at_pointer("/scrub/running").as_bool();
      },
      [](const json::value& now) { return "checked " + size_text(number_at(now, "/scrub/checked_bytes")); }));

  std::string text = fmt::format("Checked {}.\n", size_text(number_at(status, "/scrub/checked_bytes")));
  const json::array& findings = status.at_pointer("/scrub/findings").as_array();
  for (const json::value& finding : findings) text += fmt::format("found     {}\n", text_at(finding, ""));
  remote.print(status, text + lost_objects_text(status));
  if (findings.empty() && status.at("lost_objects").as_array().empty()) return {};
  return fail(Errc::corrupt, "the scrub found faults that it could not mend; `cairn status` says what to do");
}

// The server may have another working folder.
std::string as_given_to_server(const std::string& name) {
  return fs::exists(name) ? fs::absolute(name).string() : name;
}

Result<void> add_drive(const Remote& remote) {
  const json::value added = CAIRN_TRY_SYNC(remote.call("POST", "drives/add", as_given_to_server(remote.argument)));
  remote.print(added, fmt::format("Added {}. Data moves onto it in the background.\n", text_at(added, "/added")));
  return {};
}

const json::value* drive_in(const json::value& status, std::string_view id) {
  for (const json::value& drive : status.at("drives").as_array()) {
    if (text_at(drive, "/id") == id) return &drive;
  }
  return nullptr;
}

Result<void> drain_drive(const Remote& remote) {
  const json::value begun = CAIRN_TRY_SYNC(remote.call("POST", "drives/drain", as_given_to_server(remote.argument)));
  const std::string_view id = text_at(begun, "/id");
  if (remote.wait) {
    CAIRN_TRY_SYNC(remote.watch_status([&](const json::value& now) { return drive_in(now, id) == nullptr; },
                                       [&](const json::value& now) {
                                         return size_text(number_at(*drive_in(now, id), "/stored_bytes")) +
                                                " left to move";
                                       }));
  }
  remote.print(
      begun,
      fmt::format(fmt::runtime(remote.wait ? "{} is drained, and can be taken out.\n"
                                           : "{} is draining; it is done when `cairn status` no longer lists it.\n"),
                  remote.argument));
  return {};
}

Result<metadata::BackupSummary> download_backup(const Remote& remote, const fs::path& path) {
  const File file = CAIRN_TRY_SYNC(File::open(path, O_WRONLY | O_CREAT | O_EXCL));
  uint64_t size_bytes = 0;
  CAIRN_TRY_SYNC(wire::call_endpoint(remote.endpoint, "GET", "/-/admin/metadata/backup", [&](std::string_view bytes) {
    return file.write_at(std::exchange(size_bytes, size_bytes + bytes.size()), bytes_of(bytes));
  }));
  CAIRN_TRY_SYNC(file.sync());
  return metadata::verify_backup(path);
}

// An earlier backup of that name is replaced only by a whole one.
Result<void> back_up(const Remote& remote) {
  const fs::path path = fs::absolute(remote.argument);
  const fs::path draft = path.string() + ".partial";
  std::error_code error;
  fs::remove(draft, error);
  const Result<metadata::BackupSummary> summary = download_backup(remote, draft);
  if (summary) fs::rename(draft, path, error);
  std::error_code ignored;
  fs::remove(draft, ignored);
  if (!summary) return std::unexpected(summary.error());
  if (error) return fail_with_errno(error.value(), "cannot write " + path.string());
  CAIRN_TRY_SYNC(sync_folder(path.parent_path()));
  remote.print(json::object{{"file", path.string()}, {"rows", summary->rows}},
               fmt::format("Wrote {} rows to {}. It holds the users' secret keys.\n", summary->rows, path.string()));
  return {};
}

Result<void> accept(const Remote& remote) {
  remote.print(CAIRN_TRY_SYNC(remote.call("POST", "metadata/accept")),
               "Accepted. What the metadata does not know will be freed.\n");
  return {};
}

constexpr auto kStorageCommands = std::to_array<RemoteCommand>({
    {nullptr, "status", "Show capacity, drives, and what is wrong and why", "cairn status --json", show_status},
    {nullptr, "scrub", "Read every block, and mend the bad ones", "cairn scrub --deep --wait", scrub, nullptr, true,
     true},
    {"drive", "add", "Add an empty folder of the server's machine as a drive", "cairn drive add /mnt/nvme6", add_drive,
     "PATH"},
    {"drive", "drain", "Move everything off a drive, named by its path or id", "cairn drive drain /mnt/nvme2 --wait",
     drain_drive, "NAME", true},
    {"metadata", "backup", "Save a snapshot of the metadata, while serving", "cairn metadata backup monday.backup",
     back_up, "FILE"},
    {"metadata", "accept", "After a restore, give up for good what the backup does not know", "cairn metadata accept",
     accept},
});

}  // namespace

void add_storage_commands(CLI::App& app, Action& chosen) {
  for (const RemoteCommand& command : kStorageCommands) add_remote_command(app, command, chosen);
}

}  // namespace cairn::cli
