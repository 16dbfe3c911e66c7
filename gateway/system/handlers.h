// cairn's own endpoints, under /-/. Bodies are JSON, and errors are S3's.
#pragma once

#include "gateway/call.h"

namespace cairn::gateway {

// monitoring.cpp
Task<Result<void>> report_health(Call& call);
Task<Result<void>> report_readiness(Call& call);
Task<Result<void>> report_metrics(Call& call);

// status.cpp
Task<Result<void>> report_status(Call& call);

// storage_admin.cpp
Task<Result<void>> start_scrub(Call& call);
Task<Result<void>> add_drive(Call& call);
Task<Result<void>> drain_drive(Call& call);
Task<Result<void>> back_up_metadata(Call& call);
Task<Result<void>> accept_restored_metadata(Call& call);

// user_admin.cpp
Task<Result<void>> add_user(Call& call);
Task<Result<void>> list_users(Call& call);
Task<Result<void>> remove_user(Call& call);

}  // namespace cairn::gateway
