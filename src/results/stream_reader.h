// Turns one stream's bytes into clean lines and XML documents, for the readers of each format.
#pragma once

#include "results/junit_reader.h"
#include "results/line_router.h"
#include "results/transcoder.h"

namespace tg {

class StreamReader {
public:
    // `file` is the stream's path, if it has one.
    StreamReader(ReportBuilder &builder, const ReadSettings &settings, const Path &file = {})
        : builder_(builder), package_(settings.package), router_(builder, settings, file) {}

    void feed(std::string_view bytes);
    void finish();

    // Why an XML document was past a limit, if one was.
    const std::string &refusal() const { return refusal_; }

private:
    struct Document {
        Document(ReportBuilder &builder, const std::string &package) : junit(builder, package), xml(junit) {}
        JunitReader junit;
        XmlStream xml;
        bool by_lines = false; // each line has a time or a colour to lose
    };

    void read_head();
    void decode(std::string_view bytes);
    void split(std::string_view text);
    void hold(std::string_view part);
    bool read_line(std::string_view raw);
    std::string_view clean(std::string_view line);
    bool starts_document(std::string_view line) const;
    bool open_raw_document();
    void settle_document();

    ReportBuilder &builder_;
    std::string package_;
    LineRouter router_;
    std::optional<Document> document_;
    std::optional<Transcoder> transcoder_;
    std::string head_; // the first bytes, until there are enough to see the encoding
    bool past_head_ = false;
    std::string line_; // so far
    std::string plain_line_;
    std::string refusal_;
    bool at_start_ = true;
    bool stamped_ = false;      // the lines now being read each start with a time
    bool line_is_text_ = false; // it has been tried as XML
    bool abandoned_ = false;    // after damaged XML, nothing can be told from the text inside it
};

} // namespace tg
