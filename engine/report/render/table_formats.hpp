#pragma once

#include "report/content/table.hpp"

#include <foldspan/report.hpp>

#include <memory>

namespace foldspan::report {

/// Writes one table, a row at a time.
class TableWriter {
public:
    virtual ~TableWriter() = default;
    /// Everything above the rows.
    virtual void begin() = 0;
    virtual void write(const Row& row) = 0;
    /// Everything below the rows.
    virtual void end() = 0;
};

/// Borrows `out` and `table`, whose own rows are not written unless they are passed to write().
std::unique_ptr<TableWriter> table_writer(std::ostream& out, const Table& table, TableFormat format);

}  // namespace foldspan::report
