#include "python/bindings.hpp"

#include <foldspan/version.hpp>

namespace foldspan::python {
namespace {

/// An option as a keyword, with its value as Python writes it.
std::string spell_keyword(std::string_view option, std::optional<std::string_view> value) {
    const auto last_word = [](std::string_view name) { return std::string(name.substr(name.rfind(':') + 1)); };
    static const std::map<std::string, std::string> renamed{
        {"test_share", "holdout"}, {"on_predictions", "predictions"}, {"group", "groups"}};
    const auto other = renamed.find(last_word(option));
    std::string keyword = option == "read_matching::labels" ? "test_labels"
                          : other != renamed.end()          ? other->second
                                                            : last_word(option);
    if (!value) {
        return keyword;
    }
    if (value == "true" || value == "false") {
        return keyword + (value == "true" ? "=True" : "=False");
    }
    const bool is_bare = value->find_first_not_of("0123456789.-") == std::string_view::npos;
    return keyword + "=" + (is_bare ? std::string(*value) : "'" + last_word(*value) + "'");
}

std::string with_keywords(std::string_view text) { return spell_options(text, spell_keyword); }

void translate(const std::exception_ptr& thrown, void* error_type) {
    try {
        std::rethrow_exception(thrown);
    } catch (const SystemError& error) {
        PyErr_SetString(PyExc_OSError, error.what());
    } catch (const Error& error) {
        PyErr_SetString(static_cast<PyObject*>(error_type), with_keywords(error.what()).c_str());
    }
}

void bind(nb::module_& module) {
    // Like the module, the type lives until the process ends.
    PyObject* error = PyErr_NewExceptionWithDoc(
        "_native.Error", "Bad input. The message names the cause and the remedy.", PyExc_ValueError, nullptr);
    module.attr("Error") = nb::handle(error);
    nb::register_exception_translator(translate, error);
    module.attr("version") = std::string(version);
    module.def("with_keywords", with_keywords);
    module.def("spell_options", [](std::string_view text, const nb::callable& spell) {
        return spell_options(text,
                             [&](auto option, auto value) { return nb::cast<std::string>(spell(option, value)); });
    });
    bind_data(module);
    bind_plans(module);
    bind_models(module);
    bind_results(module);
    bind_runs(module);
}

}  // namespace
}  // namespace foldspan::python

NB_MODULE(_native, module) { foldspan::python::bind(module); }
