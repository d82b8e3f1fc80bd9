import pytest

from tests.workflow.project import WHOLE, Project


@pytest.fixture
def project(tmp_path):
    """A checkout in which nothing is built yet."""
    return Project.fresh(tmp_path / "a checkout")


@pytest.fixture(scope="session")
def reference(tmp_path_factory):
    """The miniature build, made once. Tests only read it."""
    project = Project.fresh(tmp_path_factory.mktemp("reference") / "a checkout")
    project.snakemake(*WHOLE)
    return project


@pytest.fixture
def built(reference, tmp_path):
    """A copy of the miniature build."""
    return reference.copied(tmp_path / "moved here")
