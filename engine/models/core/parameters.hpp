#pragma once

#include "models/core/fitted.hpp"

#include <foldspan/spec.hpp>

#include <limits>
#include <map>
#include <string>
#include <variant>

namespace foldspan::models {

inline constexpr double unbounded = std::numeric_limits<double>::infinity();

/// All that is known of a parameter, stated once. The checks, the identity, the help and the methods paragraph read it.
struct Declaration : Parameter {
    /// The member of an options struct that holds the value. It gives the kind and the default too.
    using Field = std::variant<std::monostate, std::size_t*, double*, bool*>;

    /// For a methods paragraph, with a star for the value. One that begins with a space continues the model's meaning.
    std::string phrase{};
    /// What stands for the phrase at a value, or beside another parameter of that name. An empty one says nothing.
    std::map<std::string, std::string> special{};
    bool excludes_least = false;
    bool excludes_most = false;
    bool is_optional = false;
    bool takes_auto = false;
    std::pair<std::string, std::string> other_default{};
    std::string replaced{};
    std::string condition{};
    std::string further{};
    Field field{};

    Declaration& within(double low, double high = unbounded) { return set(least, low).set(most, high); }
    Declaration& above(double low) { return set(least, low).set(excludes_least, true); }
    Declaration& below(double high) { return set(most, high).set(excludes_most, true); }
    Declaration& simplest(Simpler end) { return set(simpler, end); }
    Declaration& worded(const std::string& when, std::string text) { return set(special[when], std::move(text)); }
    /// An identity leaves it out at its default. A parameter that is added to a released model must be optional.
    Declaration& optional() { return set(is_optional, true); }
    /// A count may be the word auto, which its field holds as `automatic`.
    Declaration& or_auto() { return set(takes_auto, true); }
    /// The default in a spec that gives the parameter `other`.
    Declaration& beside(std::string other, std::string value) {
        return set(other_default, {std::move(other), std::move(value)});
    }
    /// It may be given in place of `other`, but not beside it.
    Declaration& instead_of(std::string other) { return set(replaced, std::move(other)); }
    /// It has a meaning only with a setting of an earlier parameter, such as "kernel=rbf".
    Declaration& only_with(std::string setting) { return set(condition, std::move(setting)); }

    /// Values beyond the default grid, which tuning tries where the best one lies at that end.
    Declaration& going_on(std::string values) { return set(further, std::move(values)); }
    /// Binds it to a value that C++ gave, and leaves the default as it is.
    Declaration& in(Field value) { return set(field, value); }

    /// The bounds of a spec's values. Whole numbers stay far inside what a double and a size_t hold exactly.
    [[nodiscard]] double lowest() const { return kind == Kind::number ? least : std::max(least, 0.0); }
    [[nodiscard]] double highest() const { return kind == Kind::number ? most : std::min(most, 2e9); }
    [[nodiscard]] bool allows(double value) const;
    /// Throws Error, which says what is valid.
    [[noreturn]] void refuse(std::string_view value, std::string_view prefix = {}) const;

private:
    template <class Value>
    Declaration& set(Value& member, Value value) {
        member = std::move(value);
        return *this;
    }
};

using Declarations = std::vector<Declaration>;

// An empty default means that the parameter must be given.
Declaration number_parameter(std::string name, std::string default_value, std::string phrase);
/// A whole number from 1.
Declaration count_parameter(std::string name, std::string default_value, std::string phrase);
/// The first word is the default.
Declaration word_parameter(std::string name, std::vector<std::string> words, std::string phrase);
/// A count from 1, a number or a flag.
Declaration parameter(std::string name, Declaration::Field field, std::string phrase);

Declaration balance_parameter(Declaration::Field field = {});
/// Asks for a softmax around the whole pipeline, so the model itself never reads it.
Declaration probability_parameter();

/// One value for each parameter, as a spec's model or step gets them.
struct Chosen : Arguments {
    SpecTree tree;  ///< The name with those values, less `probability`.
};

/// The name with the values of the parameters that have fields. Throws Error for one that is out of range.
/// An optional one is left out if `defaults` has its value.
SpecTree checked_tree(std::string name, const Declarations& declarations, const Declarations& defaults = {});

/// Sets the fields to what a spec gave.
void assign(const Declarations& declarations, const Arguments& given);

/// For a descriptor: what `declare` says of default options, without the fields.
template <class Options>
Declarations declared(Declarations (*declare)(Options&)) {
    Options defaults{};
    Declarations declarations = declare(defaults);
    for (Declaration& declaration : declarations) {
        declaration.field = {};
    }
    return declarations;
}

template <class Options>
SpecTree checked_tree(std::string name, Declarations (*declare)(Options&), Options options) {
    return checked_tree(std::move(name), declare(options), declared(declare));
}

template <class Options>
Options options_from(Declarations (*declare)(Options&), const Arguments& given) {
    Options options{};
    assign(declare(options), given);
    return options;
}

struct Descriptor;

/// What a saved model or step has to fit, and the way to load its children.
struct Loading {
    std::span<const Descriptor> descriptors;
    std::size_t columns = 0;  ///< Of its input.
    std::size_t outputs = 0;  ///< The columns that a model writes.
    CpuLevel cpu = default_cpu_level();
    std::span<const Loader> loaders{};  ///< For callers' own models.

    /// These throw Error for an operator that is unknown, newer or damaged.
    [[nodiscard]] std::unique_ptr<Fitted> model(const Operator& saved) const;
    [[nodiscard]] std::unique_ptr<FittedStep> step(const Operator& saved) const;
};

/// What specs, the help, reports and loading know about a model or a step. Each stands beside its code, and is listed
/// in spec/built_in.cpp.
struct Descriptor {
    std::string name;
    std::string meaning{};    ///< Continues "<name> is ".
    std::string citation{};   ///< As in "Wold et al., 2001".
    std::string reference{};  ///< The full entry for that citation.
    Declarations parameters{};

    /// With one of these two, a spec may use the name.
    std::function<Model(const Chosen&)> make_model{};
    std::function<Step(const Chosen&)> make_step{};
    std::unique_ptr<Fitted> (*load_model)(const Operator&, const Loading&) = nullptr;
    std::unique_ptr<FittedStep> (*load_step)(const Operator&, const Loading&) = nullptr;
    std::uint32_t version = 1;  ///< The newest of its operators that it loads.

    /// Raise this when a change corrects what it computes. Stored work of another revision is then computed again.
    std::uint32_t revision = 0;

    /// For a step whose output, with this parameter at k, is the first k columns of its output at any larger value.
    /// Tuning then fits the step once.
    std::string nested_in{};
    /// For a model that is meant to predict the same for every row.
    bool ignores_features = false;
    /// Which of the models that tie is named as the simplest: 0 for a constant, 1 if linear, 2 for any other.
    int flexibility = 1;
    /// For a model whose fit to classes is one of their probabilities, so that log loss is the natural aim of tuning.
    bool is_logistic = false;
    /// For a model that is built to fit its training rows far better than new ones.
    bool interpolates = false;
};

// The models that a caller makes from functions.

/// Throws Error unless it has a name and a function.
void check_loader(const Loader& loader);

/// Whether the fits of a learner that wraps no others can be saved.
bool is_savable(const Learner& learner);

/// Whether the learner is a caller's own class, whose prepare() may read all the features as doubles.
bool may_prepare_on_doubles(const Learner& learner);

bool is_own(const Operator& saved);
/// Throws Error if its loader is not at hand, or refuses the numbers.
std::unique_ptr<Fitted> load_own(const Operator& saved, const Loading& loading);

}  // namespace foldspan::models
