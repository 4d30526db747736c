#include "base/file.hpp"
#include "python/bindings.hpp"
#include "request/options.hpp"

#include <foldspan/version.hpp>

namespace foldspan::python {
namespace {

using request::with_keywords;

/// Each option of the request's command that is a keyword, and whether it describes a file.
std::map<std::string, bool> keywords_of(Request& request) {
    std::map<std::string, bool> keywords;
    for (const request::Option& option : request::options_of(request)) {
        if (!option.is(request::no_keyword)) {
            keywords[option.name] = option.is(request::of_file);
        }
    }
    return keywords;
}

void bind_request(nb::module_& module) {
    using enum request::Command;
    nb::enum_<request::Command>(module, "Command")
        .value("run", run)
        .value("splits", splits)
        .value("score", score)
        .value("compare", compare)
        .value("fit", fit)
        .value("merge", merge)
        .value("read", read)
        .value("read_new", read_new);
    nb::class_<request::Entry>(module, "Entry")
        .def(nb::init<std::string, std::vector<std::string>>())
        .def_ro("key", &request::Entry::key)
        .def_ro("items", &request::Entry::items);
    nb::class_<Request>(module, "Request")
        .def(nb::init<request::Command>())
        .def("set", &Request::set)
        .def("has", &Request::has)
        .def_prop_ro("threads", [](const Request& request) { return request::run_options(request).threads; })
        .def_prop_ro("cpu_level", [](const Request& request) { return to_string(request.options.cpu_level); })
        .def_prop_ro("keywords", keywords_of);
}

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
    module.def("with_flags", request::with_flags);
    module.def("refuse_to_replace_data", refuse_to_replace_data);
    module.def("write_file", [](const std::filesystem::path& path, const nb::bytes& bytes) {
        const std::string_view content(bytes.c_str(), bytes.size());
        const nb::gil_scoped_release released;
        OutputFile file(path);
        file.stream() << content;
        file.commit();
    });
    nb::class_<Control>(module, "Control")
        .def(nb::init<>())
        .def("stop", [](Control& control) { control.stop.request_stop(); })
        .def("report",
             [](Control& control, std::size_t done, std::size_t total) {
                 control.total = total;
                 control.done = done;
                 Context{.stop = control.stop.get_token()}.throw_if_stopped();
             })
        .def_rw("predictions", &Control::predictions, nb::arg("text").none())
        .def_prop_ro("progress",
                     [](const Control& control) { return std::pair(control.done.load(), control.total.load()); });
    bind_request(module);
    bind_data(module);
    bind_models(module);
    bind_results(module);
    bind_runs(module);
}

}  // namespace
}  // namespace foldspan::python

NB_MODULE(_native, module) { foldspan::python::bind(module); }
