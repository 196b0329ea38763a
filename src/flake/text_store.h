#pragma once

#include <memory>
#include <memory_resource>
#include <string_view>

namespace tg {

// Owns many small texts. Views of them survive a move of the store.
class TextStore {
public:
    // Neighbouring rows repeat most of their text, so a `likely` one that is already kept is shared.
    std::string_view keep(std::string_view text, std::string_view likely = {}) {
        if (text == likely)
            return likely;
        if (text.empty())
            return {};
        auto *copy = static_cast<char *>(memory_->allocate(text.size(), 1));
        return {copy, text.copy(copy, text.size())};
    }

private:
    std::unique_ptr<std::pmr::monotonic_buffer_resource> memory_ =
        std::make_unique<std::pmr::monotonic_buffer_resource>(std::pmr::new_delete_resource());
};

} // namespace tg
