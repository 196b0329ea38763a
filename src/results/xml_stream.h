// Reads one XML document out of a longer stream, and bears with the bytes that runners wrongly put in it.
#pragma once

#include <exception>
#include <memory>
#include <string>
#include <string_view>

struct XML_ParserStruct;

namespace tg {

class XmlStream {
public:
    // Names and values in turn, then NULL.
    using Attributes = const char *const *;

    class Handler {
    public:
        // Says whether a document with this root is wanted.
        virtual bool accepts(std::string_view root) = 0;
        virtual void open(std::string_view element, Attributes attributes) = 0;
        virtual void text(std::string_view text) = 0;
        virtual void close() = 0;

    protected:
        ~Handler() = default;
    };

    enum class State {
        reading,
        ended,   // rest() is what followed the root
        foreign, // not a wanted document: rest() is all that was fed
        damaged,
        refused, // past a limit
    };

    explicit XmlStream(Handler &handler);

    // Takes bytes from the front of `bytes`, until they run out or the state changes.
    void feed(std::string_view &bytes);
    void finish();

    State state() const { return state_; }
    std::string take_rest() { return std::move(rest_); }
    // Why the state is damaged or refused.
    const std::string &fault() const { return fault_; }

private:
    template <typename Body>
    static void dispatch(void *self, Body body) noexcept;
    void on_open(const char *element, Attributes attributes);
    void on_close();
    void stop(State state, std::string fault = {});
    size_t unfinished() const;
    bool parse_pieces(bool last);
    void parse_block(bool last);

    Handler &handler_;
    std::unique_ptr<XML_ParserStruct, void (*)(XML_ParserStruct *)> parser_;
    State state_ = State::reading;
    // Blocks start small, so that a short document takes little of what follows it.
    std::string block_;
    size_t block_size_ = 256;
    size_t parsed_ = 0;
    size_t depth_ = 0;
    size_t bypassed_lines_ = 0;
    bool in_cdata_ = false;
    bool saw_root_ = false;
    std::string rest_;
    std::string fault_;
    std::exception_ptr exception_;
};

} // namespace tg
