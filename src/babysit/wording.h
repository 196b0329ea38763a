// What the babysitter says to people and to the fixer. Text from outside is always set apart as text.
#pragma once

#include "babysit/task.h"

namespace tg::babysit {

// The first line of each context sums it up.
std::string failure_context(const Task &task, const Ci &ci);
std::string conflict_context(const Task &task, std::string_view files);
std::string red_main_context(const Task &task, const std::string &commit, const Ci &ci);
std::string fixer_prompt(const Task &task);

// Adds the summary of the task's context, if it has one.
std::string with_cause(const std::string &detail, const Task &task);
std::string describe_edits(const Strings &before, const Strings &after);
// "merge #7 at 1a2b…"
std::string describe_action(const Action &action, const Task &task);
std::string parking_advice(std::string_view reason);

forge::Proposal proposal_for(const Task &task);
std::string parking_comment(const Task &task);
std::string closing_comment(const Task &task);

} // namespace tg::babysit
