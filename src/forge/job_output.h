// What CI jobs leave behind: logs and archives.
#pragma once

#include "results/report.h"

namespace tg::forge {

// Without colours, carriage returns and the time that a runner puts before each line.
std::string plain_log(std::string_view log);

// Unrecognised if the text holds no test results.
Report report_in(std::string_view text);

// The test reports among an archive's files. Nothing is written to disk.
std::vector<Report> reports_in_zip(std::string_view zip);

} // namespace tg::forge
