// The fuzz targets. Each takes any bytes, and ends the process if a property of its parser does not hold for them.
#pragma once

#include <filesystem>
#include <string_view>

#include "base/check.h"

namespace cairn::fuzz {

// settings.cpp
void aws_file(std::string_view input);
void settings(std::string_view input);
void units(std::string_view input);

// stored.cpp
void label(std::string_view input);
void version_id(std::string_view input);

// streams.cpp
void aws_chunked(std::string_view input);
void claims(std::string_view input);
void http(std::string_view input);

// syntax.cpp
void byte_range(std::string_view input);
void encodings(std::string_view input);
void times(std::string_view input);
void uri(std::string_view input);
void xml(std::string_view input);

// Writes a file in a folder that is removed when the process ends, and returns its path.
std::filesystem::path scratch_file(std::string_view name, std::string_view content);

}  // namespace cairn::fuzz
