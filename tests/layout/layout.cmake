foldspan_add_test(layout tests/layout/check.sh)
