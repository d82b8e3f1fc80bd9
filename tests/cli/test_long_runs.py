import io

from tqdm import tqdm

from implicit_bias.cli.progress import Progress

STEPS = tqdm.format_meter(10, 100, 5.0, unit="step") + "\r"
INTERVALS = tqdm.format_meter(10, None, 5.0, prefix="log10_t = 3", unit=" intervals") + "\r"
LINES = ["[Sat Jan  2 17:00:00 2027]\n", "localrule descend:\n", STEPS, INTERVALS]


def test_a_terminal_shows_stages_and_bars():
    terminal = io.StringIO()
    terminal.isatty = lambda: True
    progress = Progress(terminal)
    for line in LINES:
        progress.show(line)
    assert terminal.getvalue().split("\x1b[K") == ["", "descending ...\n", STEPS, INTERVALS]


def test_a_file_gets_a_line_a_minute():
    file, now = io.StringIO(), 0
    progress = Progress(file, clock=lambda: now)
    for _ in range(150):
        now += 1
        progress.show(STEPS)
    assert file.getvalue().splitlines() == [STEPS.strip()] * 2
