from workflow.cache import job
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


def figure(stem, caption, category, subcategory=None):
    """A figure's files, the PDF first. The report shows the PNG with workflow/report/CAPTION.rst."""
    png = report(
        f"figures/{stem}.png",
        caption=f"../report/{caption}.rst",
        category=category,
        subcategory=subcategory,
        labels={"figure": stem.rpartition("/")[2]},
    )
    return [f"figures/{stem}.pdf", png, f"figures/{stem}.csv"]


def unless_selected(files):
    """`select` leaves out of the default build all that does not belong to its datasets."""
    return files if CONFIG.select is None else []
