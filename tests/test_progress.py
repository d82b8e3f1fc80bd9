import sys

from implicit_bias import progress


def lines_over(seconds, monkeypatch, capsys):
    now = 0
    monkeypatch.setattr("tqdm.std.time", lambda: now)
    with progress.bar(total=1000, miniters=1) as bar:
        for _ in range(seconds):
            now += 1
            bar.update()
        return capsys.readouterr().err.count("/1000")


def test_a_file_gets_a_line_a_minute(monkeypatch, capsys):
    assert lines_over(150, monkeypatch, capsys) == 2


def test_a_terminal_gets_every_second_after_the_first_few(monkeypatch, capsys):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    assert lines_over(10, monkeypatch, capsys) == 8
