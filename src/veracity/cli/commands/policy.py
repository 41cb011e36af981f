"""`veracity policy`: screen the records that come in, and release the rows that go out."""

from pathlib import Path
from typing import Annotated

from veracity.cli import jobs
from veracity.cli.jobs import OutFile, argument, option
from veracity.cli.options import Dates, Text
from veracity.cli.terminal import say, show_table, working
from veracity.display import counted
from veracity.errors import OptionError

Policies = Annotated[Path, argument("POLICIES", "A text file of policies.")]


def screen(
    records: Annotated[str, argument("RECORDS", "Any table.")],
    policies: Policies,
    out: OutFile = None,
    passed: Annotated[
        Path | None, option("FILE", "Also write the records that are not rejected, unchanged.")
    ] = None,
    trust: Annotated[
        Text, option("FILE", "source, trust; lets policies use a source's trust.")
    ] = None,
    dates: Dates = None,
) -> None:
    """Accept, flag or reject each record, and say why."""
    from veracity import provenance

    jobs.check_files(out, passed)
    with working():
        decided = provenance.screen(records, policies, trust=trust, dates=dates)
        jobs.write({out: decided})
        if passed:
            kept = decided.filter(decided["decision"] != "reject")
            jobs.write({passed: kept.drop("decision", "reason")})
    say(f"Screened {counted(len(decided), 'record')}:")
    counts = decided.group_by("decision", "reason").len("records").sort("decision", "reason")
    show_table(counts.columns, counts.iter_rows())
    jobs.say_written(out, passed)


def release(
    result: Annotated[
        str, argument("RESULT", "A folder that fuse wrote, or a table with a confidence.")
    ],
    policies: Policies,
    out: OutFile = None,
    user: Annotated[Text, option("NAME", "Who asks.")] = None,
    purpose: Annotated[Text, option("NAME", "What the rows are for.")] = None,
    share: Annotated[
        float | None, option("0..1", "Quote the checks that would release this share.")
    ] = None,
    costs: Annotated[Text, option("FILE", "The cost of a check, by object or attribute.")] = None,
    checks: Annotated[Path | None, option("FILE", "Write the quoted checks here.")] = None,
    dates: Dates = None,
) -> None:
    """Release only the rows that are confident enough for a purpose."""
    from veracity import provenance

    if (costs or checks) and share is None:
        raise OptionError("--costs and --checks go with --share. Add one, as in --share 0.9")
    jobs.check_files(out, checks)
    with working():
        found = provenance.release(
            result, policies, user=user, purpose=purpose, share=share, costs=costs, dates=dates
        )
        jobs.write({out: found.rows, checks: found.checks})
    say(f"Released {counted(len(found.rows), 'row')}; withheld {found.withheld:,}")
    for policy in found.policies:
        say(f"  by {policy}")
    if not found.policies:
        say("  no policy covers this user and purpose")
    if share is not None:
        short = "" if found.share_after >= share else ", and no check can release more"
        jobs.show_first(
            f"\nChecking {counted(len(found.checks), 'row')} costs {found.cost:,.10g} "
            f"and brings the share released to {found.share_after:.0%}{short}",
            found.checks.drop("value"),
        )
    jobs.say_written(out, checks)
