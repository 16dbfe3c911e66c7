#include "base/result.h"

#include <cerrno>
#include <system_error>

namespace cairn {

std::unexpected<Error> fail_with_errno(int number, std::string_view action) {
  Errc code = Errc::io;
  if (number == ENOENT) code = Errc::absent;
  if (number == ENOSPC || number == EDQUOT) code = Errc::no_space;
  return fail(code, "{}: {}", action, std::generic_category().message(number));
}

}  // namespace cairn
