from collections import Counter
from pathlib import Path

from implicit_bias.measure.claims.record import never_decided, read_claims
from implicit_bias.measure.claims.table import described


def main(outputs: list[Path], claims: str, evidence: list[str], complete: bool = False) -> None:
    """The evidence is an input, so it is on disk before this job can fail."""
    verdicts = read_claims(claims)
    if failed := [described(claim) for claim in verdicts if claim.passed is False]:
        raise ValueError("\n  ".join([f"{len(failed)} of the claims in {claims} failed:", *failed]))
    if complete and (ids := never_decided(verdicts)):
        advice = "If you have changed the datasets, list them under `select`"
        raise ValueError(f"no dataset decides {', '.join(ids)}; see {claims}. {advice}")
    counts = Counter(claim.status for claim in verdicts)
    outputs[0].write_text("".join(f"{status}: {count}\n" for status, count in counts.items()))
