// A forge in memory that fails, lags and changes at random, and notes what must never happen to it.
#pragma once

#include <algorithm>
#include <random>
#include <set>

#include "babysit/babysitter.h"
#include "net/unavailable.h"

namespace simulation {

using namespace tg::babysit;
using namespace std::chrono_literals;
using Text = const std::string &;

struct Crash {};

class SimulatedForge : public Forge {
public:
    explicit SimulatedForge(uint32_t seed) : random_(seed) { random_.discard(3); }

    Moment now = 1000h;
    std::string violation;
    bool checks_sha = true;

    bool chance(unsigned percent) { return random_() % 100 < percent; }

    void push(Text branch) {
        tips_[branch] = commit();
        for (Pull &pull : pulls_)
            if (pull.branch == branch && pull.state == Pull::State::open) {
                pull.head = tips_[branch];
                pull.obstacle = chance(10) ? Pull::Obstacle::conflict : Pull::Obstacle::none;
            }
    }
    int64_t add_pull(Text branch, Text author) {
        const auto number = static_cast<int64_t>(pulls_.size()) + 1;
        pulls_.push_back(
            {.number = number, .author = author, .branch = branch, .base = "main", .head = tips_[branch]});
        return number;
    }
    bool is_green(Text commit) const {
        const auto found = runs_.find(commit);
        return found != runs_.end() && found->second.result == Check::State::success &&
               now >= found->second.ends;
    }

    std::string address() const override { return "forge"; }
    void watch(tg::Cancel *) override {}
    bool is_bot(Text login) override { return login == "bot"; }
    std::string default_branch() override { return "main"; }
    std::string branch_tip(Text branch) override { return falter(), tips_[branch]; }
    std::string parent_of(Text) override { return ""; }
    std::vector<tg::forge::Commit> history(Text, Text) override { return {}; }
    std::optional<std::string> file(Text, Text) override { return std::nullopt; }
    std::optional<std::vector<tg::forge::ChangedFile>> changed_files(const Pull &) override {
        return std::vector<tg::forge::ChangedFile>();
    }
    bool is_approved(const Pull &) override { return false; }
    std::optional<tg::forge::Issue> issue(const Thread &) override { return tg::forge::Issue{"title", ""}; }
    Outcome set_issue_open(const Thread &, bool) override { return falter(), Outcome{}; }
    Outcome withdraw(int64_t) override { return falter(), Outcome{}; }

    Pull pull(int64_t number) override {
        falter();
        Pull &pull = pulls_.at(number - 1);
        Pull seen = pull;
        // A person acts between the look and what follows from it.
        if (pull.state == Pull::State::open && chance(2))
            push(pull.branch);
        else if (pull.state == Pull::State::open && chance(5) && chance(5))
            pull.state = Pull::State::closed;
        return seen;
    }
    int64_t find_pull(Text branch) override {
        const auto found = std::ranges::find(pulls_, branch, &Pull::branch);
        return found != pulls_.end() && found->state == Pull::State::open ? found->number : 0;
    }
    Outcome open_pull(const tg::forge::Proposal &proposal) override {
        falter();
        const int64_t number = add_pull(proposal.branch, "bot");
        once("open " + proposal.branch);
        return {.number = number};
    }
    Outcome merge(const Pull &judged, Text) override {
        falter();
        Pull &pull = pulls_.at(judged.number - 1);
        if ((checks_sha && pull.head != judged.head) || pull.state == Pull::State::closed || chance(10))
            return {Outcome::Kind::refused};
        if (chance(5))
            return {Outcome::Kind::behind};
        if (!is_green(pull.head) || pull.author != "bot")
            violation = "merged a head that was not green, or not the bot's";
        pull.state = Pull::State::merged;
        pull.merge_commit = commit();
        once("merge " + pull.branch);
        return {chance(50) ? Outcome::Kind::done : Outcome::Kind::accepted, pull.merge_commit};
    }
    Outcome update_branch(const Pull &pull) override { return push(pull.branch), falter(), Outcome{}; }
    Checks checks(Text commit, int64_t, Text) override {
        falter();
        const Run &run = runs_.at(commit);
        // A fast check is green before the one that matters has registered.
        Checks checks{{"fast", Check::State::success}};
        if (now >= run.starts)
            checks.push_back({"tests", now >= run.ends ? run.result : Check::State::pending});
        return checks;
    }
    bool has_comment(const Thread &, std::string_view marker) override {
        falter();
        return std::ranges::any_of(effects_, [&](Text effect) { return tg::contains(effect, marker); });
    }
    Outcome comment(const Thread &, Text text) override { return falter(), once(text), Outcome{}; }

private:
    struct Run {
        Moment starts;
        Moment ends;
        Check::State result;
    };

    std::string commit() {
        std::string sha = std::to_string(runs_.size());
        const Moment starts = now + 1s * (random_() % 50);
        runs_[sha] = {starts, starts + (chance(3) ? 24h : 1s * (random_() % 30)),
                      chance(25) ? Check::State::failure : Check::State::success};
        return sha;
    }
    void falter() {
        if (chance(1))
            chance(50) ? throw Crash() : throw tg::net::Unavailable("502", 502);
    }
    // The effect has happened, but its reply may be lost.
    void once(Text effect) {
        if (!effects_.insert(effect).second)
            violation = "twice: " + effect;
        if (chance(20))
            chance(50) ? throw Crash() : throw tg::net::Unavailable("502", 502);
    }

    std::minstd_rand random_;
    std::vector<Pull> pulls_;
    std::map<std::string, std::string> tips_;
    std::map<std::string, Run> runs_;
    std::set<std::string> effects_;
};

} // namespace simulation
