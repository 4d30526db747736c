#pragma once

#include <foldspan/step.hpp>
#include <foldspan/tuning.hpp>

#include <filesystem>
#include <limits>
#include <map>
#include <string_view>

namespace foldspan {

/// A setting that a spec may give to a model or a step, as one value or as several to be tuned.
struct Parameter {
    enum class Kind {
        number,
        count,      ///< A whole number, 0 or more.
        odd_count,  ///< Likewise; a range takes only its odd numbers.
        flag,       ///< false or true.
        word,       ///< One of `words`.
    };
    /// Which values win a tie in tuning. Flags and words count upwards from false and from the first word.
    enum class Simpler { lower, higher, lower_except_zero };

    std::string name{};
    Kind kind = Kind::number;
    /// The default as a spec would give it, so a list or a range tunes by default. If empty, it must be given.
    std::string default_value{};
    /// The bounds, both allowed. A choice at a bound does not count as lying on the edge of its grid.
    double least = -std::numeric_limits<double>::infinity();
    double most = std::numeric_limits<double>::infinity();
    Simpler simpler = Simpler::lower;
    std::vector<std::string> words{};
};

/// One value for each parameter. Asking for an undeclared one, or for a value that cannot be read as that kind,
/// throws Error.
class FOLDSPAN_API Arguments {
public:
    /// By name, each as a spec would give it.
    explicit Arguments(std::map<std::string, std::string> values) : values_(std::move(values)) {}

    [[nodiscard]] bool has(const std::string& name) const { return values_.contains(name); }
    [[nodiscard]] double number(const std::string& name) const;
    [[nodiscard]] std::size_t count(const std::string& name) const;
    [[nodiscard]] bool flag(const std::string& name) const;
    [[nodiscard]] const std::string& word(const std::string& name) const;

private:
    std::map<std::string, std::string> values_;
};

/// A name that specs may use.
struct RegisteredName {
    std::string name{};
    bool is_model = false;  ///< Otherwise it is a step.
    std::vector<Parameter> parameters{};
    std::string meaning{};  ///< A few words on a built-in one.
};

struct RegistryEntry;

/// The names that specs may use. It starts with the built-in models and steps.
class FOLDSPAN_API Registry {
public:
    Registry();

    /// These throw Error if a spec could not spell the name or a parameter, or if an earlier call has taken
    /// the name. A built-in model or step of that name gives way.
    void add_model(const std::string& name, std::vector<Parameter> parameters,
                   std::function<Model(const Arguments&)> make);
    void add_step(const std::string& name, std::vector<Parameter> parameters,
                  std::function<Step(const Arguments&)> make);

    /// Lets FittedModel::load() read the models of make_savable_model(). Throws Error if the name is taken.
    void add_loader(Loader loader);

    /// Adds what a shared library registers (see plugin.hpp). The library stays loaded until the process ends.
    /// Throws Error, before any of its code runs, if it was built against another version.
    void load_plugin(const std::filesystem::path& library);

    /// How parse() tunes the lists and ranges of a spec. Throws Error for fewer than 2 folds.
    void set_tuning(const TuningOptions& options);

    /// The model that a spec such as "smooth=snv | plsda(components=1..15)" describes. Its name is the one in
    /// front, else the spec. Throws Error, which says what would be valid.
    [[nodiscard]] Model parse(std::string_view spec) const;

    /// The built-in names in alphabetical order, then the others as they were added.
    [[nodiscard]] std::vector<RegisteredName> entries() const;

private:
    friend class FittedModel;

    void add(RegistryEntry entry);

    std::vector<std::shared_ptr<const RegistryEntry>> entries_;
    std::vector<Loader> loaders_;
    TuningOptions tuning_;
};

/// The model that a spec of built-in steps and models describes.
FOLDSPAN_API Model parse_model(std::string_view spec);

}  // namespace foldspan
