import pytest

from companion.cli.script import read_script
from companion.core.errors import InputError

CLEAN = '{"at": "2027-03-01T18:00:00+00:00", "say": "hi"}\n'


def read(tmp_path, text):
    (tmp_path / "script").write_bytes(text.encode())
    return read_script(tmp_path / "script")


@pytest.mark.parametrize(
    "text",
    [
        '\ufeff\r\n{"At": "2027-03-01 18:00", "SAY": "hi"}\r\n\r\n',
        '{"say": "hi", "at": "2027-03-01t18:00:00.000z"}',
    ],
)
def test_a_script_as_people_type_it_reads_like_a_clean_one(tmp_path, text):
    assert read(tmp_path, text) == read(tmp_path, CLEAN)


@pytest.mark.parametrize(
    ("second_line", "cause"),
    [
        ("say hi", "malformed"),
        ('{"say": "hi"}', "missing required field `at`"),
        ('{"at": "1/3/2027"}', "not a time"),
        ('{"at": "2027-03-01T17:00Z"}', "earlier"),
        ('{"at": "2027-03-02", "sya": "hi"}', "sya"),
        ('{"at": "2027-03-02", "set": {"pace": "slow"}}', "pace"),
        ('{"at": 253402300799}', "year"),
        (r'{"at": "2027-03-02", "two\nlines": 1}', "two lines"),
        (f'{{"at": "{"9" * 999}"}}', '"9{39}…" is not a time'),
    ],
)
def test_a_bad_line_is_named(tmp_path, second_line, cause):
    with pytest.raises(InputError, match=f"line 2: .*{cause}"):
        read(tmp_path, CLEAN + second_line)
