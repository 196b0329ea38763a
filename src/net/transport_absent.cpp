// Stands in for transport.cpp in a build without libcurl.
#include "base/error.h"
#include "net/transport.h"

namespace tg::net {
namespace {

[[noreturn]] void unsupported() {
    fail(TG_ERROR_UNSUPPORTED, "this build of truegreen lacks the feature 'network'");
}

} // namespace

struct Transport::State {};

Origin origin_of(const std::string &) {
    unsupported();
}

Transport::Transport() {
    unsupported();
}

Transport::~Transport() = default;

void Transport::start(Ticket, const Request &, const Server *) {
    unsupported();
}

void Transport::abandon(Ticket) {
    unsupported();
}

std::vector<Attempt> Transport::pump(Duration) {
    unsupported();
}

} // namespace tg::net
