#pragma once

#include <foldspan/export.hpp>

#include <stdexcept>

namespace foldspan {

/// Bad input or usage. The message is for the user: it names the place, the cause and the remedy.
class FOLDSPAN_API Error : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// The machine let the work down, as with a full disk; the input may be fine.
class FOLDSPAN_API SystemError : public Error {
public:
    using Error::Error;
};

/// The caller's stop token was triggered. Finished work is in the checkpoint, if there is one.
class FOLDSPAN_API Stopped : public Error {
public:
    Stopped() : Error("stopped on request") {}
};

}  // namespace foldspan
