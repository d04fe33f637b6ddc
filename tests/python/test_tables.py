"""Every line of a table is data, or the header, or is named in a note. tests/cpp has the property test."""

import gzip
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from support import close_pairs, error, run, value, value_and_notes

pytestmark = pytest.mark.sanitize
POINTS = np.array([[0.5, 0, 0], [1, 1.25, 0], [3, 0, 1], [0, 2, 2.5]])
EDGES = [0, 2, 3, 9]


def entropy(*weights):
    return pytest.approx(stats.entropy(weights), rel=1e-12)


def saved(text, column="", name="a.csv"):
    Path(name).write_bytes(text.encode())
    return f"{name}:{column}" if column else name


def strings_in(*arguments):
    """The strings as they were read, and the notes."""
    Path("one.txt").write_text("?\n?\n")
    done = run("compute", "jaro", arguments[0], "one.txt", *arguments[1:], "--out=m.csv", "--force")
    return list(pd.read_csv("m.csv", keep_default_na=False, dtype=str).iloc[:, 0]), done.stderr


@pytest.mark.parametrize(
    "text, column, options, note",
    [
        ('name,n\n"Bob" Smith,3\nAnn,5\n"Cy" Young,9\n', "n", [], ""),
        ('name\tn\n5" nail\t3\n"two\nlines, one cell"\t5\n7" nail\t9\n', "n", [], ""),
        ("shop,n\n#N/A,3\n#REF!,5\nmain,9\n", "n", [], ""),
        ("tag,n\n#alpha,3\nbeta,5\n#gamma,9\n", "n", ["--comments=no"], ""),
        ("tag,n\na,3\n#old,4\nb,5\nc,9\n", "n", ["--comments=yes"], "skipped 1 comment, at line 3"),
        ("tag,n\na,3\n\n,\nb,5\nc,9\n", "n", [], "skipped 2 empty rows, from line 3"),
        ("Harvest\nAll farms\n\nfarm,n\na,3\nb,5\nc,9\n", "2", [], "skipped lines 1 to 3"),
        ("farm,n,area\n,t,ha\na,3,1\nb,5,1\nc,9,2\n", "n", [], "skipped line 2"),
        ("7,7\n1,3\n4,5\n4,9\n", "2", ["--skip=1"], ""),
        ("town,2019,2020\na,3,1\nb,5,8\nc,9,2\n", "2", ["--header=yes"], ""),
        ("town,2019,2020\na,3,1\nb,5,8\nc,9,2\n", "2019", [], ""),
        ("a,3,4\nb,5,8\nc,9,2\n", "2", ["--header=no"], ""),
        ("id,2019\n1,3\n2,5\n3,9\n", "2", [], "is read as the header"),
        ("a,,3\nb,NA,5\nc,7,9\n", "3", [], ""),
        ('"m" "n"\n"1" 0.5 3\n"2" 1 5\n"3" 2 9\n', "n", [], ""),
        ("m\tn\ngene1\t1\t3\ngene2\t1\t5\ngene3\t2\t9\n", "n", [], "the rows' names"),
        ("m;n;\n1;3;\n1;5;\n2;9;\n", "n", [], ""),
        ("m;n\n1;7;3\n2;7;5\n3;7;9\n", "3", ["--header=yes"], "the rows' names"),
        ("# n\n3\n5\n9\n", "", ["--header=yes"], ""),
        ('"a;b",3\n"c;d",5\n"e;f",9\n', "2", [], ""),
        ("Plot 1,3\nPlot 2,5\nPlot 4,9\n", "2", [], "give --decimal comma"),
        ("Plot 1,3\nOld plot 2,5\nPlot 4,9\n", "2", [], "give --decimal comma"),
        (",n\n0,3\n1,5\n2,9\n", "", [], "the rows' names"),
        ("3\n3.0\n5.0\n9.0\n", "", ["--header=yes"], ""),
        ("word,n\na,3\nb,5\nc,9\n", "", [], "column 'word' is left out"),
        ("north,18-24,3\nnorth,25-34,5\nsouth,65+,9\n", "", [], "column 2 is left out"),
        ("n,n\nName,3\nall,5\nTotal Recall,9\n", "2", [], ""),
        ("a\t3\nb\t5,0\n\t9,0\n", "2", [], ""),
        ('3 a b\n5 c d\n9,0 "e, f" g\n', "1", [], ""),
        ("farm n\nAnn 3,0\nBob 5,0\nCy 9,0\n", "2", [], ""),
    ],
)
def test_the_rows_are_read_and_other_lines_are_named(text, column, options, note):
    got, notes = value_and_notes("entropy", saved(text, column), *options)
    assert got == entropy(3, 5, 9) and (note in notes if note else notes == "")


@pytest.mark.parametrize(
    "text, column, words",
    [
        (
            "tag,n\na,3\n#alpha,5\nb,9\n",
            "n",
            "line 3: this could be a comment or a row; say which with --comments",
        ),
        ("n\n3\n#DIV/0!\n9\n", "n", "line 3, column 'n': '#DIV/0!'"),
        ("a,\nb,\nc,3\nd,5\n", "2", "line 1, column 2: the cell is empty"),
        ("town,2019,2020\na,3,1\nb,5,8\n", "2", "--header"),
        ("town,2000,2010\na,3,1\nb,5,8\n", "2", "--header"),
        ("3\n3.0\n5.0\n9.0\n", "", "line 1: this could be data, or the count"),
        ("n,site\n3,a\n5,b\n", "", "has 2 columns"),
        ("mass,n\n12kg,3\n15kg,5\n", "", "has 2 columns"),
        ("m;n\n1;0,5\n2;1.5\n", "n", "line 3: the point in '1.5'"),
        (",0,1,2\n0,0.5,2.5,1\n1,3,4,8\n", "2", "--header"),
        ("town;n\na;1.500\nb;250\nc;12.000\n", "n", "line 2: the point in '1.500'"),
        ('name\tn\n"Bob\t3\nAnn\t5\nCy"\t9\n', "n", "--quotes"),
        ('name,n\nAnn,5\n"Bob,3\nCy,9\n', "n", "line 3: a quote is never closed"),
        ("m,n\n1,3\n5\n2,9\n", "n", "line 3: the row has 1 cell where the table has 2"),
        ("m,n\n1,3\n1,5,7\n2,9\n", "m", "line 3: the row has 3 cells where the table has 2"),
        ("a 1 3\nb 1 5\nc 1 9\nd 2\n", "2", "line 4: the row has 2 cells where the table has 3"),
        ("m n\n4\n1 3\n1 5\n2 9\n", "n", "line 2: the count is 4, but 3 rows follow"),
    ],
)
def test_a_refusal_names_the_line_or_the_option(text, column, words):
    assert words in error("compute", "entropy", saved(text, column))


def test_points_that_may_separate_thousands():
    table = saved("town;n\na;1.500\nb;250\nc;12.000\n", "n")
    assert value("entropy", table, "--decimal=comma") == entropy(1500, 250, 12000)
    assert value("entropy", table, "--decimal=point") == entropy(1.5, 250, 12)
    got, notes = value_and_notes("entropy", saved("1.500\n250\n12.000\n"))
    assert got == entropy(1.5, 250, 12) and "--decimal comma" in notes


def test_gaps_are_left_to_the_nan_option():
    assert value("entropy", saved("a,\nb,3\nc,#N/A\nd,5\ne,NA\n", "2"), "--nan=omit") == entropy(3, 5)


@pytest.mark.parametrize("width, repeats", [(1, 1), (1, 300), (2, 300)])
def test_a_row_of_gaps_keeps_its_place(width, repeats):
    for name, cells in (("p.csv", ["1", "", "3", "4"]), ("q.csv", ["2", "9", "", "1"])):
        saved("".join(",".join([cell] * width) + "\n" for cell in cells * repeats), name=name)
    found = value("kl", "p.csv:1", "q.csv:1", "--nan=omit")
    assert found == pytest.approx(stats.entropy([1, 4], [2, 1]))


def test_units_in_the_headings_of_points():
    rows = "".join(f"{x},{y},{z / 1000}\n" for x, y, z in POINTS)
    table = saved("x [nm],y (nm),z [um]\n" + rows)
    assert value("pair-counts", table, "--edges=0,2,3,9") == close_pairs(POINTS, EDGES)
    table = saved("ra [rad],dec [rad]\n0,0\n0.1,0\n", "1,2")
    assert value("pair-counts", table, "--sky", "--edges=0,5,6") == [0, 1]


@pytest.mark.parametrize(
    "text, column, options, wanted, note",
    [
        ('name,n\n"Bob" Smith,3\n"Lee, Ann",5\n', "name", [], ['"Bob" Smith', "Lee, Ann"], ""),
        ("Ann,\nBob,\nCy,31\n", "1", [], ["Ann", "Bob", "Cy"], ""),
        ("Ann,Oslo\nBob,Rome\n", "1", [], ["Ann", "Bob"], "--header yes"),
        ("name,city\nAnn,Oslo\nBob,Rome\n", "1", [], ["Ann", "Bob"], "--header no"),
        ("name\nAnn\nBob\n", "", [], ["name", "Ann", "Bob"], "--header yes"),
        ("name\nAnn\nBob\n", "", ["--header=yes"], ["Ann", "Bob"], ""),
        ("name,mass\n(text),(kg)\nAnn,60\nBob,70\n", "name", [], ["Ann", "Bob"], "skipped line 2"),
        ("name,mass\ntext,kg\nAnn,60\nBob,70\n", "name", [], ["text", "Ann", "Bob"], "if it holds units"),
        ('"name","n"\n"Ann",1\nNA,2\n"NA",3\n', "name", [], ["Ann", "", "NA"], "read as missing"),
        ("name,n\nAnn,1\nNA,2\nNan,3\n", "name", [], ["Ann", "", "Nan"], "1 string, NA, is read as missing"),
        ("name,n\nAnn,1\nNA,2\n#N/A,3\n", "name", ["--missing=none"], ["Ann", "NA", "#N/A"], ""),
        ("name,n\nunknown,1\nNA,2\n", "name", ["--missing=unknown,?"], ["", "NA"], ""),
        ('Ann\nNULL\n"NULL"\n', "", ["--header=no"], ["Ann", "", "NULL"], "read as missing"),
        ("name,n\nAnn,1\nname,n\nBob,2\n", "name", [], ["Ann", "name", "Bob"], "the header comes again"),
        ("Ann,SW1A\nBob,10001\nCy,94110\n", "1", [], ["Bob", "Cy"], "--header no"),
        ("2\nAnn\nBob\n", "", ["--header=no"], ["2", "Ann", "Bob"], ""),
    ],
)
def test_strings(text, column, options, wanted, note):
    got, notes = strings_in(saved(text, column), *options)
    assert got == wanted and (note in notes if note else notes == "")


def test_a_plain_list_is_literal():
    assert strings_in(saved("2\nNA\n#N/A\n", name="a.txt"), "--missing=NA") == (["2", "NA", "#N/A"], "")


def test_missing_names_do_not_match_each_other():
    table = saved('"","name"\n"1","Ann"\n"2",NA\n"3",NA\n"4","Ann"\n', "name")
    assert value("jaro", table, "--min-score=0.9") == [[0, 3, 1]]


def test_a_string_metric_takes_one_column():
    assert "takes one from each input" in error("compute", "jaro", saved("a,b\nAnn,Bob\n", "a,b"))
    assert "has 2 columns; choose one" in error("compute", "jaro", "a.csv")


@pytest.mark.parametrize(
    "heading, row",
    [
        ("x,y,z,\n", "{},{},{},\n"),
        ("#id(0) mass(1) x(2) y(3) z(4)\n#Omega_M = 0.3\n1\n#tree 7\n", "7 1e12 {} {} {}\n"),
        ("4\n", "{} {} {}\n"),
    ],
)
def test_tables_of_points(heading, row):
    table = saved(heading + "".join(row.format(*point) for point in POINTS), name="a.dat")
    assert value("pair-counts", table, "--edges=0,2,3,9") == close_pairs(POINTS, EDGES)


@pytest.mark.parametrize(
    "text, words", [("", "is empty"), ("x,y,z\n", "has no points"), ("1,2,3\n4,5\n6,7,8\n", "line 2")]
)
def test_what_is_wrong_with_a_table_of_points(text, words):
    assert words in error("compute", "pair-counts", saved(text), "--edges=0,1")


@pytest.mark.parametrize("delimiter, ending", [(",", "\n"), (";", "\r\n"), (" ", "\n"), ("\t", "\r")])
def test_a_long_table_with_a_few_unusual_rows(rng, delimiter, ending):
    weights = rng.random(30_000)
    lines = [f"p{k}{delimiter}{weight}{delimiter}7" for k, weight in enumerate(weights)]
    lines[9000] = f'"a{delimiter}1{delimiter}b"{delimiter} {weights[9000]}{delimiter}7'
    lines.insert(20_000, "# checked")
    got, notes = value_and_notes("entropy", saved(ending.join(lines), "2"))
    assert got == entropy(*weights) and "1 comment, at line 20001" in notes
    lines[25_000] = f"short{delimiter}0.5"
    assert "line 25001: the row has 2 cells" in error("compute", "entropy", saved(ending.join(lines), "2"))


@pytest.mark.parametrize("delimiter, mark, quote", [(",", ".", '"'), (";", ",", ""), (",", ",", '"')])
def test_a_long_table_with_quotes_or_decimal_commas(rng, delimiter, mark, quote):
    weights = rng.random(30_000)
    cells = [
        f"{weight:.{40 if k % 9000 == 8999 else 17}f}".replace(".", mark) for k, weight in enumerate(weights)
    ]
    text = f"k{delimiter}p\n" + "".join(f"a{delimiter}{quote}{cell}{quote}\n" for cell in cells)
    assert value("entropy", saved(text, "p")) == entropy(*weights)


def test_a_long_line_of_stray_quotes():
    table = saved("name,n\n" + '"a,"a " b,' * 20_000, "name")
    assert "line 2: the row has 40000 cells" in error("compute", "jaro", table, "--delimiter=comma")


def test_a_mark_that_the_first_rows_do_not_show():
    rows = "k;n\n" + "a;1\n" * 300
    assert value("entropy", saved(rows + "b;2,5\n" * 9, "n")) == entropy(*[1] * 300, *[2.5] * 9)
    assert "line 302: the point in '2.500'" in error("compute", "entropy", saved(rows + "b;2.500\n" * 9, "n"))
    _, notes = value_and_notes("entropy", saved((rows + "b;2.500\n" * 9).replace(";", ","), "n"))
    assert "9 numbers, from line 302" in notes


def test_gzip():
    packed = gzip.compress(b"id,n\n" + b"a,3\nb,5\n" * 5000)
    Path("a.csv.gz").write_bytes(packed)
    assert value("entropy", "a.csv.gz:n") == entropy(*[3, 5] * 5000)
    Path("a.csv.gz").write_bytes(packed[:-12])
    assert "cut short" in error("compute", "entropy", "a.csv.gz:n")


@pytest.mark.parametrize("start", [b"ORC\x11\x04\x00\x00", b"caf\xe9\n"])
def test_a_file_that_cannot_be_read_gets_the_list_of_formats(start):
    Path("a.dat").write_bytes(start)
    assert "Metrikos reads HDF5" in error("compute", "entropy", "a.dat")
