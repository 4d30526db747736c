#include "base/parallel.hpp"
#include "cli/command.hpp"
#include "cli/flags/fit_flags.hpp"
#include "cli/flags/save_flags.hpp"
#include "cli/signals.hpp"

namespace foldspan::cli {
namespace {

class FitCommand : public Command {
public:
    [[nodiscard]] CommandHelp help() const override {
        return {"fit", "Fit one model to all rows, and save it",
                "  foldspan fit oils.csv --target origin --group sample --model 'snv | plsda' --save oils.json\n"
                "  foldspan fit meat.csv --target fat --model pls --save fat.json --coefficients fat.csv\n"};
    }

    void declare(Flags& flags) override {
        fit_.declare(flags);
        flags.heading("Output");
        save_.declare(flags, "the model");
    }

    ExitStatus run() override {
        fit_.check("fit");
        if (!save_.given()) {
            throw Error("fit needs --save FILE, the file to write the model to.");
        }
        const StopOnSignal signals;
        save_.open(fit_.inputs());
        with_threads(fit_.threads(), [&] {
            const FitInputs inputs = fit_.read(signals.token());
            save_.check({inputs.model});
            save_.write(fit(inputs.file.data(), inputs.model, inputs.options));
        });
        return ExitStatus::done;
    }

private:
    FitFlags fit_;
    SaveFlags save_;
};

}  // namespace

std::unique_ptr<Command> fit_command() { return std::make_unique<FitCommand>(); }

}  // namespace foldspan::cli
