#include "results/transcoder.h"

#include <cerrno>
#include <cstdint>
#include <iconv.h>

namespace tg {
namespace {

iconv_t open_converter(const std::string &encoding) {
    iconv_t converter = iconv_open("UTF-8", encoding.c_str());
    return reinterpret_cast<intptr_t>(converter) == -1 ? nullptr : converter;
}

} // namespace

Transcoder::Transcoder(const std::string &encoding)
    : converter_(open_converter(encoding), iconv_close), unit_(encoding == "UTF-16" ? 2 : 1) {}

std::string Transcoder::convert(std::string_view bytes) {
    unfinished_ += bytes;
    std::string text;
    char *in = unfinished_.data();
    size_t in_left = unfinished_.size();
    while (in_left > 0) {
        char buffer[4096];
        char *out = buffer;
        size_t out_left = sizeof buffer;
        const bool stopped =
            iconv(converter_.get(), &in, &in_left, &out, &out_left) == static_cast<size_t>(-1);
        const int cause = stopped ? errno : 0;
        text.append(buffer, out);
        if (cause == EINVAL || (cause == EILSEQ && in_left < unit_))
            break;
        if (cause == EILSEQ) {
            text += "\xef\xbf\xbd";
            in += unit_;
            in_left -= unit_;
        }
    }
    unfinished_.erase(0, unfinished_.size() - in_left);
    return text;
}

} // namespace tg
