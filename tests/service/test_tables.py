import numpy as np
import pytest
from numpy.testing import assert_array_equal

from memory_service.errors import Unusable
from memory_service.tables import read_table


@pytest.fixture
def read(tmp_path):
    def through_a_file(text, encoding="utf-8"):
        (tmp_path / "table.csv").write_bytes(text.encode(encoding))
        return read_table(tmp_path / "table.csv")

    return through_a_file


@pytest.mark.parametrize(
    "text",
    [
        "id,a,b\n007,1.5,-2\ny,3e2,\n",
        "\ufeffid,a,b\r\n007,1.5,-2\r\n\r\ny,300,NA\r\n,,\r\n",
        "id;a;b\n007;1,5;-2\ny;300;\n",
        "id\ta\tb\n007\t1.5\t-2\ny\t300\tnan",
        '"ID", "a", "b"\n"007", "1.5", -2\ny, 300, null\n',
        "a,id,b,\n1.5,007,\u22122,\n300,y,,\n",
        ",a,b\n007,1.5,-2\ny,300,\n",
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(read, text):
    table = read(text)
    assert (table.ids, table.columns) == (["007", "y"], ["a", "b"])
    assert_array_equal(table.values, [[1.5, -2], [300, np.nan]])


def test_the_header_and_the_ids_may_be_left_out(read):
    table = read("1,2\n3,4\n")
    assert (table.values.tolist(), table.ids, table.columns) == ([[1, 2], [3, 4]], None, None)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("a,b\n", "no rows"),
        ("1,2,x3\n4,5,6\n", "both numbers and text on line 1"),
        ("0,1,2\n4,5,6\n", "may be a header or a vector"),
        ("a,b\n1,2\n3\n", "1 cells on line 3"),
        ("a,b\n1,2\n3,4 kg\n", "'4 kg' on line 3"),
        ("a;b\n1,5;2\n1.234;4\n", "'1.234' on line 3"),
    ],
)
def test_a_table_that_is_unclear_names_the_line(read, text, message):
    with pytest.raises(Unusable, match=message):
        read(text)


@pytest.mark.parametrize(
    "text", ["id,400,410,420\na,1.5,2,3", "0,1,2\n1.5,2,3", ",0,1,2\n0,1.5,2,3"]
)
def test_a_header_of_numbers_is_no_vector(read, text):
    assert read(text).values.tolist() == [[1.5, 2, 3]]


def test_other_encodings_are_refused(read):
    with pytest.raises(Unusable, match="UTF-8"):
        read("a,b\n1,2\n", "utf-16")
