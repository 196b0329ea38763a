// The HTTP client, against servers on loopback that answer from a script.
#include <algorithm>
#include <arpa/inet.h>
#include <csetjmp>
#include <cstdarg>
#include <mutex>
#include <thread>

#include "base/error.h"
#include "base/text.h"
#include "net/client.h"

extern "C" {
#include <cmocka.h>
}
#undef fail

namespace {

using namespace tg;
using namespace std::chrono_literals;

constexpr net::Retries quickly{.attempts = 3, .first_wait = 1ms, .longest_wait = 5s};

std::string answer(int status, std::string_view headers = "", std::string_view body = "") {
    return fmt::format("HTTP/1.1 {} X\r\nConnection: close\r\nContent-Length: {}\r\n{}\r\n{}", status,
                       body.size(), headers, body);
}

// Gives one answer to each connection; the last answer repeats.
class Script {
public:
    explicit Script(Strings answers) : listener_(socket(AF_INET, SOCK_STREAM, 0)) {
        sockaddr_in address{AF_INET, 0, {htonl(INADDR_LOOPBACK)}, {}};
        socklen_t size = sizeof address;
        auto *generic = reinterpret_cast<sockaddr *>(&address);
        if (bind(listener_.get(), generic, size) != 0 || listen(listener_.get(), 64) != 0 ||
            getsockname(listener_.get(), generic, &size) != 0)
            fail_errno("listen on", "loopback");
        url = fmt::format("http://127.0.0.1:{}", ntohs(address.sin_port));
        thread_ = std::jthread([this, answers = std::move(answers)] { serve(answers); });
    }
    ~Script() { shutdown(listener_.get(), SHUT_RDWR); }

    Strings requests() {
        const std::scoped_lock lock(mutex_);
        return requests_;
    }

    std::string url;

private:
    void serve(const Strings &answers) {
        for (size_t served = 0; const Fd peer{accept(listener_.get(), nullptr, nullptr)}; ++served) {
            std::string request(4096, '\0');
            request.resize(std::max<ssize_t>(recv(peer.get(), request.data(), request.size(), 0), 0));
            const std::scoped_lock lock(mutex_);
            requests_.push_back(request);
            const std::string &bytes = answers[std::min(served, answers.size() - 1)];
            send(peer.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
        }
    }

    Fd listener_;
    std::mutex mutex_;
    Strings requests_;
    std::jthread thread_;
};

std::string error_of(net::Client &client, const net::Request &request) {
    try {
        client.send(request);
    } catch (const Error &error) {
        return error.what();
    }
    return "no error";
}

void overload_is_retried_after_the_stated_time(void **) {
    Script server({answer(429, "Retry-After: 1\r\n"), answer(200, "ETag: x\r\n", "done")});
    net::Client client({server.url}, nullptr, quickly);
    const Instant start = now();
    const net::Response response = client.send({.method = "POST", .url = server.url});
    assert_true(response.body == "done" && response.header("etag") == "x");
    assert_true(now() - start >= 1s);
}

void a_long_wait_is_left_to_the_caller(void **) {
    Script server({answer(429, "Retry-After: 600\r\n")});
    assert_int_equal(net::Client({server.url}, nullptr, quickly).send({.url = server.url}).status, 429);
    assert_int_equal(server.requests().size(), 1);
}

void only_repeatable_requests_are_sent_twice(void **) {
    Script server({answer(503)});
    net::Client client({server.url}, nullptr, quickly);
    assert_int_equal(client.send({.method = "POST", .url = server.url}).status, 503);
    assert_int_equal(server.requests().size(), 1);
    assert_int_equal(client.send({.method = "PUT", .url = server.url, .repeatable = true}).status, 503);
    assert_int_equal(server.requests().size(), 4);
}

void credentials_stay_with_their_server(void **) {
    Script storage({answer(200, "", "artifact")});
    Script server({answer(302, "Location: /moved\r\n"), answer(307, "Location: " + storage.url + "/a\r\n")});
    net::Client client({server.url, {{"PRIVATE-TOKEN", "secret"}}}, nullptr, quickly);
    assert_true(client.send({.url = server.url, .headers = {{"X-Key", "secret"}}}).body == "artifact");
    assert_true(contains(server.requests().at(1), "PRIVATE-TOKEN: secret"));
    assert_true(client.send({.url = storage.url}).ok());
    assert_true(contains(error_of(client, {.method = "PUT", .url = server.url}), "another host"));
    assert_int_equal(storage.requests().size(), 2);
    assert_false(contains(join(storage.requests(), ""), "secret"));
}

void bad_answers_are_errors_without_secrets(void **) {
    Script server({answer(200, "", "0123456789"), answer(302, "Location: /\r\n")});
    net::Client client({server.url}, nullptr, quickly);
    const std::string error = error_of(client, {.url = server.url + "/?key=secret", .body_limit = 9});
    assert_true(contains(error, "over 9 bytes") && !contains(error, "secret"));
    assert_true(contains(error_of(client, {.url = server.url}), "one too many"));
    assert_true(
        contains(error_of(client, {.url = server.url, .headers = {{"A", "b\r\nC: d"}}}), "line break"));
    assert_true(net::displayed_url("https://a:b@c/d@e?f") == "https://c/d@e");
}

void a_sink_gets_only_one_successful_body(void **) {
    const std::string whole = answer(200, "", "abcdef");
    Script server({answer(503, "", "busy"), whole.substr(0, whole.size() - 3)});
    net::Client client({server.url}, nullptr, quickly);
    std::string received;
    const auto sink = [&](std::string_view bytes) { received += bytes; };
    assert_true(contains(error_of(client, {.url = server.url, .on_body = sink}), "no answer from"));
    assert_string_equal(received.c_str(), "abc");
}

void a_batch_is_answered_and_can_be_cancelled(void **) {
    Script server({answer(204)});
    Cancel cancel;
    net::Client client({server.url}, &cancel, quickly);
    const std::vector<net::Response> responses = client.send_all({20, {.url = server.url}}, 4);
    assert_int_equal(std::ranges::count(responses, 204, &net::Response::status), 20);
    cancel.request(0);
    assert_true(error_of(client, {.url = server.url}) == "cancelled");
}

} // namespace

int main() {
    const CMUnitTest tests[] = {
        cmocka_unit_test(overload_is_retried_after_the_stated_time),
        cmocka_unit_test(a_long_wait_is_left_to_the_caller),
        cmocka_unit_test(only_repeatable_requests_are_sent_twice),
        cmocka_unit_test(credentials_stay_with_their_server),
        cmocka_unit_test(bad_answers_are_errors_without_secrets),
        cmocka_unit_test(a_sink_gets_only_one_successful_body),
        cmocka_unit_test(a_batch_is_answered_and_can_be_cancelled),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
