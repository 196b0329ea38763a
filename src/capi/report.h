#pragma once

#include <truegreen/report.h>

#include "results/report.h"

struct tg_report {
    tg::Report value;
};
