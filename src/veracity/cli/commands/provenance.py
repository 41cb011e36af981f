"""`veracity provenance`"""

from pathlib import Path
from typing import Annotated

from veracity.cli import jobs
from veracity.cli.jobs import OutFolder, argument, option
from veracity.cli.options import Dates, Text
from veracity.cli.terminal import working


def provenance(
    records: Annotated[str, argument("RECORDS", "object, attribute if any, value, path.")],
    out: OutFolder = None,
    trust: Annotated[Text, option("FILE", "Starting trust: agent, trust.")] = None,
    default_trust: Annotated[float, option("0..1", "Starting trust of all others.")] = 0.7,
    tolerance: Annotated[
        float | None, option("GAP", "Numbers closer than this support each other.")
    ] = None,
    rules: Annotated[Path | None, option("FILE", "Rules that make records conflict.")] = None,
    dates: Dates = None,
) -> None:
    """Score records, sources and intermediaries by the paths the records took."""
    from veracity.provenance import trace

    with working():
        found = trace(
            records,
            trust=trust,
            default_trust=default_trust,
            tolerance=tolerance,
            rules=rules,
            dates=dates,
        )
        written = jobs.write_folder(out, records=found.records, agents=found.agents)
    doubtful = found.records.sort("confidence", maintain_order=True)
    jobs.show_first("Records, least confident first:", doubtful)
    jobs.show_first("\nAgents, most trusted first:", found.agents)
    jobs.say_written(*written)
