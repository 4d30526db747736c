#pragma once

#include "cli/commands/run.hpp"
#include "cli/study_file.hpp"

namespace foldspan::cli {

/// `foldspan study`: one `run` for each data set of a file. The MPI program derives from it.
class StudyCommand : public Command {
public:
    [[nodiscard]] CommandHelp help() const override;
    void declare(Flags& flags) override;
    void check_given(const std::vector<std::string>& flags) const override { given_ = flags; }
    ExitStatus run() override;

protected:
    /// A command without any flags yet, for the data set at `index`.
    [[nodiscard]] virtual std::unique_ptr<RunCommand> new_run(std::size_t index) const;
    /// Reads the file, and gives each data set's run its flags. Throws Error, which names the line.
    std::vector<std::unique_ptr<RunCommand>> read_runs();

private:
    /// Calls `work` for each data set, and reports those for which it throws Error. Returns the reports.
    std::vector<std::string> for_each_run(const std::function<void(RunCommand&, const StudyData&)>& work) const;
    ExitStatus forecast_all(const std::stop_token& stop) const;
    ExitStatus run_shards(const std::stop_token& stop) const;
    ExitStatus run_all(const std::stop_token& stop);

    std::string path_;
    OutputFlags output_;
    std::string checkpoint_;
    std::string shard_;
    bool dry_run_ = false;
    std::vector<std::pair<std::string, std::string>> machine_;  ///< Flags and their values, for every run.
    mutable std::vector<std::string> given_;

    std::optional<StudyFile> file_;
    std::vector<std::unique_ptr<RunCommand>> runs_;
};

}  // namespace foldspan::cli
