from workflow import cache
from workflow.captions import Described, in_words, literal
from workflow.hooks import RUN_JOB, RUN_JOB_ON_ANY_DEVICE
from workflow.workers import RUNNER

DATASET = "data/datasets/{dataset}.npz"
PREDICTION = "data/theory/{dataset}.npz"
RUN = "data/runs/{dataset}.npz"


def any_of(names):
    """A wildcard's constraint. With no names it matches nothing."""
    return "|".join(names) or "(?!)"


wildcard_constraints:
    dataset=any_of(CONFIG.datasets),


def job(script, *, settings=None, **inputs):
    """As `cache.job`. A script that draws runs in the config's style, unless it has its own."""

    def styled(wildcards):
        own = settings(wildcards) if callable(settings) else settings or {}
        return {"style": CONFIG.style.model_dump(exclude={"panels"})} | own

    return cache.job(script, settings=styled if script.startswith("draw_") else settings, **inputs)


def figure(stem, caption, category, subcategory=None):
    """A figure's files, the CSV last. The report shows one with workflow/report/CAPTION.rst."""
    files = {format: f"figures/{stem}.{format}" for format in CONFIG.style.formats}
    shown = min(files, key=["png", "svg", "pdf"].index)
    files[shown] = report(
        files[shown],
        caption=f"../report/{caption}.rst",
        category=category,
        subcategory=subcategory,
        labels={"figure": stem.rpartition("/")[2]},
    )
    return [*files.values(), f"figures/{stem}.csv"]


def unless_selected(files):
    """`select` leaves out of the default build all that does not belong to its datasets."""
    return files if CONFIG.select is None else []
