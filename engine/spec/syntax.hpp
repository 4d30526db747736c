#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace foldspan::spec {

/// One value, or a range of them.
struct ValueText {
    std::string first;
    std::optional<std::string> last;
    std::optional<std::string> count{};  ///< Of a geometric range.
};

struct SettingText {
    std::string name;
    std::vector<ValueText> values;  ///< Never empty.
};

/// A step, a model or a choice of steps, as typed.
struct StageText {
    std::string name;  ///< Empty for a choice.
    std::vector<SettingText> settings;
    std::vector<StageText> options{};
};

struct SpecText {
    std::string name;               ///< The one in front, else the whole spec.
    std::vector<StageText> stages;  ///< Never empty.
};

/// Splits a spec into its parts, and knows no names. Throws Error, which says what was expected and where.
///
///     spec    = [name "="] {(stage | choice) "|"} stage
///     choice  = "[" stage {"," stage} "]"
///     stage   = word ["(" [setting {"," setting}] ")"]
///     setting = word "=" values
///     values  = value | "[" value {"," value} "]"
///     value   = word [".." word] | "geom(" word "," word "," word ")"
SpecText read_spec(std::string_view spec);

/// Reads the `values` of the grammar above.
std::vector<ValueText> read_values(std::string_view text);

/// Whether a spec can spell `text` as the name of a model, a step or a parameter.
bool is_spec_name(std::string_view text);

}  // namespace foldspan::spec
