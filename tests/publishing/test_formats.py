import csv
import io
import json
from datetime import date
from decimal import Decimal

import pytest

from ideation_space_eval.publishing.formats import as_csv, as_json, as_latex, as_markdown, as_table


def cells(text):
    return list(csv.reader(io.StringIO(text, newline="")))


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\t=1", "\r=1", " =1", "-A(1)", "-A1"])
def test_csv_holds_no_live_formula(text):
    assert cells(as_csv([text], [[text]])) == [[f"'{text}"]] * 2


def test_csv_leaves_numbers_ids_and_prose_as_they_are():
    row = [-0.1234567890123, "-bdp_8Itjwp", "0704.0010", 'a, "b"\nc', "x\r=1", None]
    assert cells(as_csv("abcdef", [row]))[1:] == [["-0.1234567890123", *row[1:-1], ""]]


def test_latex_escapes_every_special_character():
    lines = as_latex(["a_b", "n"], [[r"\input{x} & 5% $#~^<|>", 1], ["[1]\n*", 2]]).splitlines()
    assert lines[2] == r"a\_b & n \\"
    assert lines[4] == (
        r"\textbackslash{}input\{x\} \& 5\% \$\#\textasciitilde{}\textasciicircum{}"
        r"\textless{}\textbar{}\textgreater{} & 1 \\"
    )
    assert lines[5] == r"{[}1] * & 2 \\"


def test_markdown_keeps_markup_as_text_and_a_row_on_one_line():
    last = as_markdown(["t"], [["a|b\n<i>*$x$* [l](u)"]]).splitlines()[2:]
    assert last == [r"| a\|b \<i\>\*\$x\$\* \[l\](u) |"]


def test_a_table_sends_no_control_character_to_the_terminal_and_hides_no_small_number():
    assert as_table(["t", "cost"], [["a\x1b[2Jb", 0.00002]]).splitlines()[2] == "a [2Jb  2e-05"


def test_json_is_valid_and_loses_no_column():
    text = as_json(["a", "a", "b", "c"], [["=1", [float("nan")], date(2024, 1, 2), Decimal("0.5")]])
    assert json.loads(text) == [{"a": "=1", "a:1": [None], "b": "2024-01-02", "c": 0.5}]
