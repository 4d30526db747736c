#include "base/text.hpp"

#include "support/check.hpp"

using namespace foldspan;

TEST_CASE("printable text cannot steer a terminal") {
    CHECK(printable("caf\xC3\xA9 \xF0\x9F\x98\x80") == "caf\xC3\xA9 \xF0\x9F\x98\x80");
    CHECK(printable("\x1b[2J\r\n") == "\\x1b[2J\\x0d\\x0a");
    CHECK(printable("\xC2\x9B") == "\\u009b");
    CHECK(printable(std::string{'\xE2', '\x80', '\xAE'}) == "\\u202e");
    CHECK(printable(printable("\x07\xFF")) == printable("\x07\xFF"));
}

TEST_CASE("overlong, surrogate and cut UTF-8 is spelled as bytes") {
    CHECK(printable("\xC0\x80") == "\\xc0\\x80");
    CHECK(printable("\xED\xA0\x80") == "\\xed\\xa0\\x80");
    CHECK(printable("a\xE2\x82") == "a\\xe2\\x82");
}

TEST_CASE("long texts and lists are cut short") {
    CHECK(in_quotes(std::string(500, 'x')) == "'" + std::string(77, 'x') + "...'");
    CHECK(listed({"a"}) == "a");
    CHECK(listed({"a", "b", "c"}) == "a, b and c");
    CHECK(listed({"a", "b", "c", "d"}, 2) == "a, b and 2 more");
}

TEST_CASE("an unknown name gets the nearest one and the valid ones") {
    CHECK_ERROR(throw_unknown("model", "rigde", {"pls", "ridge"}),
                "unknown model 'rigde'. Did you mean 'ridge'? Valid: pls and ridge.");
    CHECK(did_you_mean("svm", {"pls", "ridge"}).empty());
}

TEST_CASE("only a close name is suggested") {
    CHECK(did_you_mean("--permutatoins", {"--predictions", "--permutations"}) == " Did you mean '--permutations'?");
    CHECK(did_you_mean("Y", {"x", "y"}) == " Did you mean 'y'?");
    CHECK(did_you_mean("y", {"x"}).empty());
    CHECK(did_you_mean("--cv", {"--id", "--csv-file"}).empty());
    CHECK(did_you_mean("--jobs", {"--json"}).empty());
    CHECK(did_you_mean("tree", {"ridge", "forest"}).empty());
}

TEST_CASE("a number must be finite and the whole text") {
    CHECK(to_number("+1.5e3") == 1500.0);
    for (const char* text : {"", "1x", " 1", "+-1", "nan", "inf", "1e999"}) {
        CHECK_MESSAGE(!to_number(text), text);
    }
}
