"""`veracity argue`"""

from typing import Annotated

from veracity.cli import jobs
from veracity.cli.jobs import OutFolder, argument, option
from veracity.cli.terminal import working
from veracity.display import counted
from veracity.errors import LimitError


def argue(
    statements: Annotated[str, argument("STATEMENTS", "agent, statement; perhaps belief, name.")],
    trust: Annotated[str, argument("EDGES", "Who trusts whom: source, target, perhaps weight.")],
    agent: Annotated[str, option("NAME", "Whose conclusions to draw.")],
    out: OutFolder = None,
    combine: Annotated[str, option("min|product", "Trust along a path.")] = "min",
) -> None:
    """Weigh the arguments of a trust network, and say which conclusions stand."""
    from veracity import logic
    from veracity.read.headers import listed
    from veracity.write import atomic_file

    notes = []
    with working():
        debate = logic.argue(statements, trust, agent=agent, combine=combine)
        names = ("conclusions", "arguments", "attacks", "agents")
        written = jobs.write_folder(out, **{name: getattr(debate, name) for name in names})
        if out:
            picture = out / "arguments.svg"
            try:
                with atomic_file(picture) as draft:
                    draft.write_text(debate.svg(), encoding="utf-8")
                written.append(picture)
            except LimitError as error:
                picture.unlink(missing_ok=True)  # It would be that of an earlier run.
                notes.append(str(error))
    if len(unheard := debate.agents.filter(trust=0)["agent"]):
        notes.append(f"no path of trust leads to {listed(unheard)}, who went unheard.")
    drawn = counted(len(debate.conclusions), "conclusion")
    jobs.show_first(f"Weighed {drawn} for {agent}:", debate.conclusions)
    jobs.say_notes(notes)
    jobs.say_written(*written)
