"""Runs Jupyter's own kernel tests, and fails if any is skipped."""

import sys
import unittest

import jupyter_kernel_test


class Conformance(jupyter_kernel_test.KernelTests):
    kernel_name = "rddsh"
    language_name = "go"
    file_extension = ".go"

    code_hello_world = 'fmt.Println("hello, world")'
    code_stderr = 'fmt.Fprintln(os.Stderr, "oops")'
    completion_samples = [{"text": "strings.HasPre", "matches": ["HasPrefix"]}]
    code_inspect_sample = "strings.Fields"
    complete_code_samples = ["1 + 1", "func f() {\n}", ":help"]
    incomplete_code_samples = ["func f() {", "sc.Range(0, 3).", "s := `raw"]
    invalid_code_samples = ["x := := 1"]
    code_page_something = ":help"
    code_generate_error = 'panic("oops")'
    code_execute_result = [
        {"code": "6 * 7", "result": "42"},
        {"code": 'viz.Table(map[string]int{"a": 1})', "mime": "text/html"},
        {"code": 'viz.Bar(map[string]int{"a": 1})', "mime": "image/svg+xml"},
    ]
    code_display_data = [{"code": "sc.Range(0, 3).Show()", "mime": "text/html"}]
    code_history_pattern = "6 ? 7*"
    supported_history_operations = ("tail", "range", "search")
    code_clear_output = ":clear"


class Welcome(jupyter_kernel_test.IopubWelcomeTests):
    kernel_name = "rddsh"
    support_iopub_welcome = True


result = unittest.main(exit=False, verbosity=2).result
sys.exit(not result.wasSuccessful() or bool(result.skipped) or result.testsRun != 13)
