// Walks one JUnit document, and tells its dialect.
#pragma once

#include "results/junit_case.h"
#include "results/xml_stream.h"

namespace tg {

class JunitReader final : public XmlStream::Handler {
public:
    JunitReader(ReportBuilder &builder, std::string package)
        : builder_(builder), package_(std::move(package)) {}

    bool accepts(std::string_view root) override { return root == "testsuites" || root == "testsuite"; }
    void open(std::string_view element, XmlStream::Attributes attributes) override;
    void text(std::string_view text) override;
    void close() override;

    // Keeps what a damaged document showed. A case that was still open counts only if it had failed.
    void abandon();

private:
    enum class Kind { suite, test, suite_failure, text, other };

    void open_suite(std::string_view element, XmlStream::Attributes attributes);
    void open_case(XmlStream::Attributes attributes);
    Kind open_in_case(std::string_view element, XmlStream::Attributes attributes);
    Kind open_in_suite(std::string_view element, XmlStream::Attributes attributes);
    Kind collect(std::string &destination, bool may_hold_cases = false);
    void close_suite();

    ReportBuilder &builder_;
    std::string package_;
    std::vector<Kind> path_;
    std::vector<JunitSuite> suites_;
    std::vector<JunitCase> cases_;
    bool root_is_meson_like_ = false;
    bool root_is_ctest_like_ = false;
    bool recognised_ = false;
    bool saw_cases_ = false;
    bool claims_tests_ = false;
    Detail text_;
    std::string *destination_ = nullptr; // of the text being collected
    std::string suite_failure_;
};

} // namespace tg
