#include "results/tap.h"

#include <algorithm>

#include <fmt/core.h>

namespace tg {
namespace {

constexpr size_t deepest_subtest = 32;

std::string name_of(const TapPoint &point, size_t position) {
    return point.name.empty() ? fmt::format("#{}", point.number.value_or(position + 1)) : point.name;
}

void put_beneath(std::string_view parent, std::vector<Subtest> &subtests) {
    for (Subtest &subtest : subtests)
        subtest.name = fmt::format("{}/{}", parent.substr(0, longest_parent_name), subtest.name);
}

// The file in prove's "t/basic.t ...... ", or nothing.
std::string_view prove_file(std::string_view line) {
    const std::string_view file = consume_word(line);
    const std::string_view dots = consume_word(line);
    const bool fits = dots.size() >= 2 && dots.find_first_not_of('.') == not_found && contains(file, ".");
    return fits && (line.empty() || line.starts_with("skipped: ")) ? file : std::string_view();
}

} // namespace

TapReader::Entry *TapReader::latest() {
    return levels_.back().entries.empty() ? nullptr : &levels_.back().entries.back();
}

void TapReader::keep_detail() {
    if (Entry *entry = latest(); entry != nullptr && !detail_.empty())
        entry->detail = join_details(entry->detail, detail_.take());
    detail_.clear();
}

TapReader::Level *TapReader::level_at(size_t indent) {
    if (indent > levels_.back().indent) {
        if (levels_.size() == deepest_subtest)
            return nullptr;
        levels_.push_back({indent});
    }
    const auto level = std::ranges::find(levels_, indent, &Level::indent);
    return level != levels_.end() ? &*level : nullptr;
}

void TapReader::adopt_subtests(Entry &parent, size_t indent) {
    bool whole = true;
    bool planned = false;
    for (; levels_.back().indent > indent; levels_.pop_back()) {
        Level &level = levels_.back();
        planned = level.plan.has_value();
        whole = whole && level.plan == level.entries.size();
        for (size_t i = 0; i < level.entries.size(); ++i) {
            Entry &entry = level.entries[i];
            const std::string name = name_of(entry.point, i);
            put_beneath(name, entry.subtests);
            parent.subtests.push_back(
                {name, entry.point.outcome, entry.point.seconds, std::move(entry.detail)});
            std::ranges::move(entry.subtests, std::back_inserter(parent.subtests));
        }
    }
    const auto failed = [](const Subtest &subtest) { return is_failure(subtest.outcome); };
    if (parent.point.outcome == TG_OUTCOME_PASS && planned && std::ranges::any_of(parent.subtests, failed))
        builder_.add_problem(Problem::Kind::outside_test, package_,
                             "a subtest failed under a test that passed");
    // Subtests that stopped early cannot account for their parent's failure.
    if (!whole || !is_failure(parent.point.outcome))
        std::erase_if(parent.subtests, [&](const Subtest &subtest) { return !planned || failed(subtest); });
}

bool TapReader::read_yaml(std::string_view text, size_t indent) {
    if (!yaml_indent_) {
        if (after_point_ && indent > 0 && text == "---")
            yaml_indent_ = indent;
        return yaml_indent_.has_value();
    }
    if ((indent < *yaml_indent_ && !text.empty()) || (indent == *yaml_indent_ && text == "...")) {
        yaml_indent_.reset();
        return text == "...";
    }
    Entry *entry = latest();
    if (entry == nullptr)
        return true;
    if (indent == *yaml_indent_ && consume(text, "duration_ms: ")) {
        entry->point.seconds = parse_seconds(text) / 1000;
    } else if (is_failure(entry->point.outcome)) {
        if (text == "failureType: 'testTimeoutFailure'")
            entry->point.outcome = TG_OUTCOME_TIMEOUT;
        detail_.append(std::string(indent - std::min(indent, *yaml_indent_), ' '));
        detail_.append_line(text);
    }
    return true;
}

bool TapReader::read_point(std::string_view text, size_t indent) {
    auto point = parse_tap_point(text);
    if (!point)
        return false;
    const Level &top = levels_.front();
    const bool is_full = top.plan && (closed_plan_ || top.entries.size() >= *top.plan);
    // Many programs say "ok", prove among them.
    if (indent == 0 && !point->number && !is_failure(point->outcome) &&
        (is_full || (numbered_ && (text == "ok" || !top.plan))))
        return false;
    keep_detail();
    const bool starts_stream = indent == 0 && point->number == 1U && !top.entries.empty();
    if (starts_stream && std::exchange(plan_may_lead_, false)) {
        levels_.front().entries.clear();
        closed_plan_ = false;
    } else if (starts_stream && (is_full || (!top.plan && !declared_))) {
        // Its subtests have been read already.
        std::vector<Level> beneath(std::make_move_iterator(levels_.begin() + 1),
                                   std::make_move_iterator(levels_.end()));
        levels_.resize(1);
        close_stream();
        std::ranges::move(beneath, std::back_inserter(levels_));
    }
    if (levels_.size() == 1 && levels_.front().entries.empty())
        saw_other_text_ = in_other_text_;
    in_other_text_ = in_other_text_ && !point->number;
    Entry entry{std::move(*point)};
    adopt_subtests(entry, indent);
    numbered_ = numbered_ || (indent == 0 && entry.point.number);
    if (Level *level = level_at(indent))
        level->entries.push_back(std::move(entry));
    return true;
}

void TapReader::read_plan(size_t count, size_t indent) {
    keep_detail();
    const Level &top = levels_.front();
    const bool follows_noise = !is_believable() && (!numbered_ || in_other_text_);
    if (indent == 0 && (top.plan || (follows_noise && saw_other_text_ && top.entries.size() != count)))
        close_stream();
    plan_may_lead_ = indent == 0 && follows_noise && !levels_.front().entries.empty();
    in_other_text_ = false;
    if (Level *level = level_at(indent)) {
        level->plan = count;
        closed_plan_ = closed_plan_ || (indent == 0 && !level->entries.empty());
    }
}

bool TapReader::read_harness(std::string_view line) {
    if (const std::string_view file = prove_file(line); !file.empty()) {
        close_stream();
        package_ = file;
        stream_failed_ = false;
    } else if (line.starts_with("Dubious, test returned ")) {
        close_stream();
        if (!stream_failed_) {
            builder_.recognise(Dialect::other);
            builder_.add_problem(Problem::Kind::outside_test, package_,
                                 "the test program failed, but no test in it did");
        }
        saw_failure_ = true;
    } else if (line.starts_with("Files=") && contains(line, ", Tests=")) {
        close_stream();
        package_ = default_package_;
        after_summary_ = true;
    } else if (line == "Result: FAIL" && after_summary_ && !saw_failure_) {
        builder_.recognise(Dialect::other);
        builder_.add_problem(Problem::Kind::outside_test, package_,
                             "the run failed, but none of its tests did");
    } else {
        return false;
    }
    return true;
}

bool TapReader::read(std::string_view line) {
    std::string_view text = line;
    const size_t indent = consume_blanks(text);
    if (read_yaml(text, indent))
        return true;
    if (text.empty())
        return false;
    after_point_ = read_point(text, indent);
    if (after_point_)
        return true;
    if (const auto plan = parse_tap_plan(text)) {
        read_plan(*plan, indent);
    } else if (line.starts_with("TAP version ")) {
        close_stream();
        declared_ = true;
    } else if (text.starts_with("Bail out!") || text.starts_with("Bailout called.")) {
        builder_.recognise(Dialect::other);
        builder_.add_problem(Problem::Kind::incomplete, package_, "the test program bailed out",
                             join_details(text));
        bailed_out_ = true;
    } else if (text == "}" && levels_.size() > 1) {
        keep_detail();
        const auto level = std::ranges::find(levels_, indent, &Level::indent);
        if (level != levels_.end() && !level->entries.empty() && level->entries.back().point.opens_block)
            adopt_subtests(level->entries.back(), indent);
    } else if (!read_harness(line)) {
        if (const Entry *entry = latest(); entry != nullptr && is_failure(entry->point.outcome))
            detail_.append_line(line);
        in_other_text_ = in_other_text_ || !text.starts_with('#');
        return false;
    }
    return true;
}

// With no plan, points are told from other text by counting up from one.
bool TapReader::is_believable() const {
    const Level &top = levels_.front();
    if (top.plan || declared_ || bailed_out_)
        return true;
    const auto is_numbered_failure = [](const Entry &entry) {
        return entry.point.number && is_failure(entry.point.outcome);
    };
    if (std::ranges::any_of(top.entries, is_numbered_failure))
        return true;
    return !top.entries.empty() && top.entries[0].point.number == 1U &&
           (!saw_other_text_ || package_ != default_package_ ||
            (top.entries.size() > 1 && top.entries[1].point.number == 2U));
}

void TapReader::check_plan() {
    const Level &top = levels_.front();
    std::vector<size_t> numbers;
    for (const Entry &entry : top.entries)
        numbers.push_back(entry.point.number.value_or(numbers.size() + 1));
    std::ranges::sort(numbers);
    std::string message;
    if (!top.plan)
        message = "the stream has no plan, so it may have stopped early";
    else if (*top.plan != numbers.size())
        message = fmt::format("the plan is for {}, but {} ran", count_of(*top.plan, "test"), numbers.size());
    else if (!numbers.empty() && (numbers.front() != 1 || numbers.back() != numbers.size() ||
                                  std::ranges::adjacent_find(numbers) != numbers.end()))
        message = "the tests' numbers do not match the plan";
    else if (levels_.size() > 1 && levels_[1].plan)
        message = "subtests come without their parent's result";
    if (message.empty() || bailed_out_)
        return;
    builder_.add_problem(Problem::Kind::incomplete, package_, message);
    stream_failed_ = true;
}

void TapReader::close_stream() {
    keep_detail();
    if (is_believable()) {
        builder_.recognise(Dialect::other);
        check_plan();
        std::vector<Entry> &entries = levels_.front().entries;
        for (size_t i = 0; i < entries.size(); ++i) {
            Entry &entry = entries[i];
            // Points are told apart by number, and many share a description.
            std::string name = name_of(entry.point, i);
            if (const size_t occurrence = ++occurrences_[package_ + '\n' + name]; occurrence > 1)
                name += fmt::format(" ({})", occurrence);
            put_beneath(name, entry.subtests);
            stream_failed_ = stream_failed_ || is_failure(entry.point.outcome);
            builder_.add_attempt(package_, name,
                                 {.outcome = entry.point.outcome,
                                  .seconds = entry.point.seconds,
                                  .detail = std::move(entry.detail),
                                  .subtests = std::move(entry.subtests)});
        }
    }
    saw_failure_ = saw_failure_ || stream_failed_ || bailed_out_;
    levels_.assign(1, {});
    declared_ = closed_plan_ = plan_may_lead_ = numbered_ = bailed_out_ = false;
}

} // namespace tg
