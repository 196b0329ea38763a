// Nearly all of a large JUnit file is cases with no children and no escapes. expat takes longer over them
// than all our other work together, so they are read here, and anything else is left to it.
#pragma once

#include <span>

#include "results/xml_stream.h"

namespace tg {

constexpr std::string_view case_start = "<testcase ";

// Gives `handler` the plain cases at the start of `text`, and returns the bytes that they took.
// It overwrites those bytes, and adds their line breaks to `lines`.
size_t read_plain_cases(std::span<char> text, XmlStream::Handler &handler, size_t &lines);

} // namespace tg
